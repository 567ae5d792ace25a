// Opens the map that `codalog view` writes without a symbol in Chromium, and clicks into it.

import assert from "node:assert/strict";
import { test } from "node:test";

import { launch, writePage } from "./support.mjs";

const ODD_FOLDER = process.platform === "win32" ? "&amp;" : "<i>&amp;";

const PROJECT = {
  "README.md": "A shop that sells only the finest &lt;i&gt; things.\n",
  "web/views.py": "from shop.cart import Cart\ndef buy(): Cart()\n",
  "web/forms.py": "from shop.cart import Cart\n",
  "shop/cart.py": "from shop.prices import total\nclass Cart: pass\n",
  "shop/prices.py": "from db.rows import save\ndef total(): save()\n",
  "db/rows.py": "def save(): pass\n\n\n",
  [`${ODD_FOLDER}/a.py`]: "x = 1\n",
};

test("the map of `codalog view`", async (t) => {
  const address = writePage(t, PROJECT, []);
  const browser = await launch();
  t.after(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 1400, height: 800 } });
  const errors = [];
  page.on("request", (request) => request.url() !== address && errors.push(request.url()));
  page.on("pageerror", (error) => errors.push(error.message));

  const box = (name) => page.locator(".box").filter({ has: page.getByText(name, { exact: true }) });
  const names = () => page.locator(".box b").allTextContents();
  const panel = () => page.locator("#panel").innerText();
  const check = (name, body) => t.test(name, () => page.goto(address).then(body));

  await check("has users above what they use, and names as text", async () => {
    assert.deepEqual((await names()).sort(), [ODD_FOLDER, "db", "shop", "web"]);
    const tops = [];
    for (const name of ["web", "shop", "db"]) tops.push((await box(name).boundingBox()).y);
    assert.ok(tops[0] < tops[1] && tops[1] < tops[2], `${tops}`);
    assert.match(await panel(), /A shop that sells/);
  });

  await check("describes a part, opens it, and leads out of it", async () => {
    await box("shop").click();
    assert.match(await panel(), /Uses \(1\)\s+1 file\s+db\s+Used by \(1\)\s+2 files\s+web[^]*shop\/cart.py:2/);
    await box("shop").click();
    assert.deepEqual(await names(), ["cart.py", "prices.py"]);
    await box("prices.py").click();
    await page.locator("#panel").getByRole("button", { name: "db" }).click();
    assert.equal(await box("db").getAttribute("aria-pressed"), "true");
  });

  await check("goes back with Escape", async () => {
    await box("web").dblclick();
    assert.equal((await names()).length, 2);
    await page.keyboard.press("Escape");
    assert.equal((await names()).length, 4);
  });

  assert.deepEqual(errors, []);
});
