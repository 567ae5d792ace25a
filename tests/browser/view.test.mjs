// Opens the page that `codalog view` writes in Chromium, and uses it as a person would.

import assert from "node:assert/strict";
import { test } from "node:test";

import { launch, writePage } from "./support.mjs";

const HOSTILE = `</script><img src=x onerror='window.hacked=1'><!-- /*DATA*/ /*SCRIPT*/ $& &amp;`;
const HOSTILE_FILE = process.platform === "win32" ? "&amp;.py" : "<i>&amp;.py";

const PROJECT = {
  "shop.py": `class Cart:
    def total(self):
        return round_price(1)


def round_price(price):
    return price


def log(message):
    print(message)


def checkout(label="${HOSTILE}"):
    cart = Cart()
    log("${HOSTILE}")
    log("done")
    return cart.total()


def unrelated():
    pass
`,
  [HOSTILE_FILE]: `from shop import checkout


def handle_order():
    checkout()


def handle_request():
    handle_order()
`,
};

test("the page of `codalog view`", async (t) => {
  const address = writePage(t, PROJECT, ["checkout", "--depth", "2"]);
  const browser = await launch();
  t.after(() => browser.close());

  const page = await browser.newPage({ viewport: { width: 1400, height: 800 } });
  const [requests, errors] = [[], []];
  page.on("request", (request) => request.url() !== address && requests.push(request.url()));
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  page.on("pageerror", (error) => errors.push(error.message));

  const node = (name) => page.getByRole("option", { name, exact: true });
  const press = (name) => page.getByRole("button", { name, exact: true }).click();
  const drawn = () => page.evaluate(() => new Promise((done) => requestAnimationFrame(done)));
  const texts = async (selector) => drawn().then(() => page.locator(selector).allTextContents());
  const place = async (name) => drawn().then(() => node(name).evaluate(where));
  const where = (item) => item.getBoundingClientRect().toJSON();
  const gap = async () => (await place("log")).x - (await place("checkout")).x;
  /** A step of the test, on a fresh copy of the page. */
  const check = (name, body) => t.test(name, () => page.goto(address).then(drawn).then(body));

  await check("has callers on the left and callees on the right, by depth", async () => {
    const chain = ["handle_request", "handle_order", "checkout", "Cart.total", "round_price"];
    assert.deepEqual((await texts(".node span:visible")).sort(), [...chain, "Cart", "log"].sort());
    for (let i = 1; i < chain.length; i++) {
      assert.ok((await place(chain[i - 1])).x < (await place(chain[i])).x, chain[i]);
    }
    assert.deepEqual(await texts("#legend b:visible"), ["exact", "inferred"]);
    const painted = await page.locator("canvas").evaluate((canvas) => {
      const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
      return data.some((red, i) => i % 4 === 0 && data[i + 3] > 100 && red - data[i + 2] > 100);
    });
    assert.ok(painted, "the links to callees are painted in orange");
  });

  await check("highlights matches and steps through them", async () => {
    await page.keyboard.press("/");
    await page.keyboard.type("HANDLE");
    assert.deepEqual(await texts(".match"), ["handle_order", "handle_request"]);
    for (const [key, name, status] of [
      ["Enter", "handle_order", "1 of 2"],
      ["Enter", "handle_request", "2 of 2"],
      ["Enter", "handle_order", "1 of 2"],
      ["Shift+Enter", "handle_request", "2 of 2"],
    ]) {
      await page.keyboard.press(key);
      assert.deepEqual(await texts("#matches, #name"), [status, name]);
    }
    await page.keyboard.type(".*");
    assert.deepEqual(await texts("#matches, .match"), ["0 found"]);
  });

  await check("zooms by button, wheel and key, and fits again", async () => {
    const fitted = await gap();
    await press("Zoom in");
    assert.ok((await gap()) > fitted * 1.2);
    await press("Fit");
    assert.equal(await gap(), fitted);
    await page.mouse.move(700, 200);
    await page.mouse.wheel(0, 120);
    await drawn();
    const wheeled = await gap();
    assert.ok(wheeled < fitted * 0.9);
    await page.keyboard.press("+");
    assert.ok((await gap()) > wheeled * 1.2);
  });

  await check("pans by dragging and by key", async () => {
    const before = await place("checkout");
    await page.mouse.move(before.x, before.y);
    await page.mouse.down();
    await page.mouse.move(before.x + 90, before.y + 50, { steps: 3 });
    await drawn();
    await page.mouse.up();
    const after = await place("checkout");
    // Nodes stand on whole pixels.
    assert.ok(Math.hypot(after.x - before.x - 90, after.y - before.y - 50) < 2);
    assert.ok(await page.locator("#panel").isHidden(), "a drag is not a click");
    await page.keyboard.press("ArrowRight");
    assert.ok((await place("checkout")).x < after.x);
  });

  await check("shows the source and the calls of a node on click", async () => {
    await node("Cart.total").locator("span").click();
    assert.deepEqual(await texts("#name, #details :is(.place, code, h3, button, .how)"), [
      ...["Cart.total", "shop.py:2", "def total(self)"],
      ...["Incoming (1)", "checkout", "inferred", "shop.py:18", "return cart.total()"],
      ...["Outgoing (1)", "round_price", "exact", "shop.py:3", "return round_price(1)"],
    ]);
    await press("round_price");
    assert.deepEqual(await texts("#name"), ["round_price"]);
    await page.keyboard.press("Escape");
    assert.ok(await page.locator("#panel").isHidden());
  });

  await check("keeps source and paths as text", async () => {
    await page.keyboard.press("n");
    const shown = await texts("#details :is(.place, code)");
    const lines = [`def checkout(label="${HOSTILE}")`, `log("${HOSTILE}")`, `log("done")`];
    for (const text of [...lines, `${HOSTILE_FILE}:5`]) assert.ok(shown.includes(text), text);
    assert.equal(await page.locator("img, main i").count(), 0);
    assert.equal(await page.evaluate(() => window.hacked), undefined);
  });

  await check("makes no request and logs no error", async () => {
    const policy = page.locator("meta[http-equiv=Content-Security-Policy]");
    assert.match(await policy.getAttribute("content"), /^default-src 'none';/);
    assert.deepEqual({ requests, errors }, { requests: [], errors: [] });
  });
});
