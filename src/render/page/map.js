// A project's parts as boxes in rows, with those that use others above them. A box opens into the
// folders and files that it holds. Boxes are elements, and arrows are painted on a canvas.

/**
 * @typedef {{file: string, part: string, language: string, lines: number}} File
 * @typedef {{name: string, path: string, files: File[], lines: number, item?: HTMLElement}} Box
 * @typedef {{from: Box, to: Box, how: string, files: Set<File>}} Link
 * @typedef {{name: string, boxes: Box[], links: Link[], around: Box[]}} Level
 */

const ROW_LENGTH = 6;
const ARROWS_PER_BOX = 2; // Until a box is selected, which shows all of its own.
const MAX_LISTED = 40;
const PURPOSES = ["web", "interface", "data", "jobs", "commands", "tests"];
const HUES = ["#3b82c4", "#3a9d6e", "#c9932b", "#c45b7c", "#6f7fd8", "#2fa3a8", "#8d8f96"];

const byId = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));
const count = (n = 0, noun = "") => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
const sum = (/** @type {number[]} */ numbers) => numbers.reduce((a, b) => a + b, 0);

/** The only way that elements are made, so that names and source stay text. */
function element(tag = "", className = "", textContent = "") {
  return Object.assign(document.createElement(tag), { className, textContent });
}

const { map, names } = JSON.parse(byId("data").textContent ?? "");
/** @type {File[]} */
const files = map.files;

// Levels

/** @returns {Box} */
function makeBox(name = "", path = "", /** @type {File[]} */ members = []) {
  return { name, path, files: members, lines: sum(members.map((file) => file.lines)) };
}

/** `around` are the boxes of the levels above, which links may lead to. @returns {Level} */
function makeLevel(name = "", /** @type {Box[]} */ boxes = [], /** @type {Box[]} */ around = []) {
  const pairs = [...around, ...boxes].flatMap((box) => box.files.map((file) => [file, box]));
  const boxOf = new Map(/** @type {[File, Box][]} */ (pairs));
  const own = new Set(boxes);
  const links = new Map();
  for (const [source, target, how] of map.links) {
    const from = boxOf.get(files[source]);
    const to = boxOf.get(files[target]);
    if (!from || !to || from === to || !(own.has(from) || own.has(to))) continue;
    const key = JSON.stringify([from.path, to.path, how]);
    if (!links.has(key)) links.set(key, { from, to, how, files: new Set() });
    links.get(key).files.add(files[source]);
  }
  const strongestFirst = [...links.values()].sort((a, b) => b.files.size - a.files.size);
  return { name, boxes, around, links: strongestFirst };
}

function wholeProject() {
  const parts = [...Map.groupBy(files, (file) => file.part)];
  const boxes = parts.map(([part, members]) => makeBox(names[part], part, members));
  return makeLevel(map.path || map.name, boxes);
}

/** The innermost folder that holds all these files. @param {File[]} members They are sorted. */
function commonFolder(members) {
  let folder = members[0].file.replace(/[^/]*$/, "");
  while (!members.at(-1)?.file.startsWith(folder)) folder = folder.replace(/[^/]*\/$/, "");
  return folder;
}

/** @param {Box} box @param {Level} level */
function insideOf(box, level) {
  const folder = commonFolder(box.files);
  const firstName = (/** @type {File} */ { file }) => file.slice(folder.length).replace(/\/.*/s, "/");
  const groups = [...Map.groupBy(box.files, firstName).values()];
  const boxes = groups.map((members) => {
    const path = members.length > 1 ? commonFolder(members) : members[0].file;
    return makeBox(path.slice(folder.length), path, members);
  });
  return makeLevel(box.name, boxes, [...level.around, ...level.boxes.filter((it) => it !== box)]);
}

// Layout

/** The links that are drawn while nothing is selected. @param {Level} level */
function strongLinks({ boxes, links }) {
  const own = new Set(boxes);
  const inner = links.filter(({ from, to }) => own.has(from) && own.has(to));
  const bySource = [...Map.groupBy(inner, (link) => link.from).values()];
  return bySource.flatMap((out) => out.filter((it, at) => at < ARROWS_PER_BOX || it.how === "http"));
}

/** Each box after those that use it. In a cycle, the one that is used least for its uses comes first.
 * @param {Level} level */
function usersFirst({ boxes, links }) {
  const left = new Map(boxes.map((box) => [box, { into: 0, out: 0 }]));
  const weigh = (/** @type {Link} */ { from, to, files }, sign = 1) => {
    const [source, target] = [left.get(from), left.get(to)];
    if (!source || !target) return;
    source.out += sign * files.size;
    target.into += sign * files.size;
  };
  for (const link of links) weigh(link);
  const alone = boxes.filter((box) => left.get(box)?.into === 0 && left.get(box)?.out === 0);
  for (const box of alone) left.delete(box);
  const bySource = Map.groupBy(links, (link) => link.from);
  const byTarget = Map.groupBy(links, (link) => link.to);
  const score = ({ into = 0, out = 0 }) => (into === 0 ? 2 + out : out / (into + out));
  const order = [];
  while (left.size > 0) {
    const [next] = [...left].reduce((a, b) => (score(b[1]) > score(a[1]) ? b : a));
    for (const link of [...(bySource.get(next) ?? []), ...(byTarget.get(next) ?? [])]) weigh(link, -1);
    left.delete(next);
    order.push(next);
  }
  return [...order, ...alone.sort((a, b) => b.lines - a.lines)];
}

/** A row ends when it is full, or before a box that it uses. Boxes stand near their users.
 * @param {Level} level @param {Link[]} strong */
function arrange(level, strong) {
  const byTarget = Map.groupBy(strong, (link) => link.to);
  const users = (/** @type {Box} */ box) => (byTarget.get(box) ?? []).map((link) => link.from);
  const shortest = level.boxes.length > 12 ? ROW_LENGTH / 2 : 1;
  /** @type {Box[][]} */
  const rows = [];
  for (const box of usersFirst(level)) {
    const row = rows.at(-1);
    const isBelow = row && row.length >= shortest && users(box).some((user) => row.includes(user));
    if (!row || row.length === ROW_LENGTH || isBelow) rows.push([box]);
    else row.push(box);
  }
  const across = new Map();
  for (const row of rows) {
    const wish = (/** @type {Box} */ box) => {
      const placed = users(box).filter((user) => across.has(user));
      return placed.length > 0 ? sum(placed.map((user) => across.get(user))) / placed.length : 0.5;
    };
    row.sort((a, b) => wish(a) - wish(b));
    row.forEach((box, at) => across.set(box, (at + 1) / (row.length + 1)));
  }
  return rows;
}

// Drawing

const trail = [wholeProject()];
/** @type {{level: Level, strong: Link[], selected?: Box}} */
const state = { level: trail[0], strong: [] };
const canvas = /** @type {HTMLCanvasElement} */ (byId("canvas"));
const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));

/** The most lines first. @param {File[]} members */
function languagesOf(members) {
  const groups = [...Map.groupBy(members, (file) => file.language)];
  const sized = groups.map(([name, own]) => ({ name, lines: sum(own.map((file) => file.lines)) }));
  return sized.sort((a, b) => b.lines - a.lines).map(({ name }) => name);
}
const languages = languagesOf(files);

/** @param {Box} box */
function boxElement(box, mostLines = 1) {
  const [language] = languagesOf(box.files);
  const bar = element("i");
  bar.style.width = `${Math.max(3, (100 * box.lines) / mostLines)}%`;
  const item = element("button", "box");
  item.style.setProperty("--hue", HUES[Math.min(languages.indexOf(language), HUES.length - 1)]);
  item.append(element("b", "", box.name), element("small", "", `${count(box.lines, "line")}, ${language}`), bar);
  item.title = box.path;
  item.onclick = () => (state.selected === box ? enter(box) : select(box));
  return (box.item = item);
}

/** @param {Link} link */
function paint({ from, to, how, files }, colour = "", alpha = 1) {
  if (!from.item?.isConnected || !to.item?.isConnected) return;
  const frame = (/** @type {HTMLElement} */ it) => ({
    x: it.offsetLeft + it.offsetWidth / 2, top: it.offsetTop, bottom: it.offsetTop + it.offsetHeight,
  });
  const [a, b] = [frame(from.item), frame(to.item)];
  // An arrow within a row leaves and arrives from below, as does one that goes up.
  const leaves = b.top >= a.top ? 1 : -1;
  const arrives = b.top > a.top ? -1 : 1;
  const lean = Math.max(-50, Math.min(50, (b.x - a.x) / 8)) + 6 * arrives;
  const start = { x: a.x + lean, y: leaves > 0 ? a.bottom : a.top };
  const end = { x: b.x - lean, y: arrives > 0 ? b.bottom : b.top };
  const reach = Math.max(30, Math.abs(end.y - start.y) / 2);
  const lineWidth = Math.min(4, 1 + Math.log2(files.size) / 2);
  Object.assign(pen, { strokeStyle: colour, fillStyle: colour, globalAlpha: alpha, lineWidth });
  pen.setLineDash(how === "http" ? [7, 5] : []);
  pen.beginPath();
  pen.moveTo(start.x, start.y);
  pen.bezierCurveTo(start.x, start.y + leaves * reach, end.x, end.y + arrives * reach, end.x, end.y + arrives * 8);
  pen.stroke();
  pen.beginPath();
  pen.moveTo(end.x, end.y);
  for (const side of [-4.5, 4.5]) pen.lineTo(end.x + side, end.y + arrives * 9);
  pen.fill();
}

function draw() {
  const { clientWidth, clientHeight } = byId("map");
  // Browsers give no canvas that is much taller.
  const scale = Math.min(devicePixelRatio, 16000 / clientHeight);
  canvas.width = clientWidth * scale;
  canvas.height = clientHeight * scale;
  pen.scale(scale, scale);
  const style = getComputedStyle(canvas);
  const colour = (name = "") => style.getPropertyValue(`--${name}`);
  const { selected, strong, level } = state;
  for (const link of selected ? level.links : strong) {
    if (!selected) paint(link, colour(link.how === "http" ? "both" : "plain"), link.how === "http" ? 0.8 : 0.4);
    else if (link.to === selected) paint(link, colour("caller"), 0.7);
    else if (link.from === selected) paint(link, colour("callee"), 0.7);
  }
}

// The side panel

/** A heading over a list, unless that is empty. @param {(Node | string)[][]} rows */
function section(title = "", rows = [], tint = "plain") {
  if (rows.length === 0) return [];
  const list = element("ul", "list");
  for (const row of rows.slice(0, MAX_LISTED)) list.appendChild(element("li")).append(...row);
  if (rows.length > MAX_LISTED) list.append(element("li", "about", `and ${rows.length - MAX_LISTED} more`));
  return [element("h3", tint, `${title} (${rows.length})`), list];
}

const place = ({ file = "", line = 0 }) => element("div", "place", `${file}:${line}`);

/** The ways in and the central types among some files. @param {(file: string) => boolean} holds */
function contents(holds, limit = Infinity) {
  const ways = map.ways_in.filter((way) => holds(way.file));
  const byKind = [...Map.groupBy(ways, (way) => way.kind)].sort((a, b) => a[1].length - b[1].length);
  const wayRow = (way) => [way.kind === "route" ? way.detail : way.qualified.replace("<module>", way.detail ?? way.file), place(way)];
  const types = map.central_types.filter((type) => holds(type.file)).slice(0, limit);
  const typeRow = (type) => [element("span", "how", count(type.files, "file")), type.qualified, place(type)];
  return [
    ...section("Central types", types.map(typeRow)),
    ...byKind.flatMap(([kind, own]) => section(`Ways in: ${kind}`, own.map(wayRow))),
  ];
}

function describeProject() {
  const listed = (label = "", values = []) => (values.length > 0 ? `${label}: ${[...new Set(values)].join(", ")}` : "");
  const tests = map.tests.map((it) => `${it.is_beside ? "beside the code in " : ""}${it.folder || "./"}`);
  const frameworks = PURPOSES.flatMap((purpose) => map.frameworks.filter((it) => it.purpose === purpose));
  const total = sum(files.map((file) => file.lines));
  const unread = map.languages.filter((it) => !it.is_read && 50 * it.lines >= total);
  const texts = [
    ...map.repositories.filter((it) => it.about).map((it) => `${it.folder}${it.folder && ": "}${it.about}`),
    listed("Languages", languages),
    listed("Frameworks", frameworks.map((it) => it.framework)),
    listed("Tests", tests.slice(0, 8)),
    listed("Not read", [...unread.map((it) => it.language), map.unread].filter(Boolean)),
  ];
  return [...texts.filter(Boolean).map((text) => element("p", "", text)), ...contents(() => true, 8)];
}

/** @param {Box} box @param {"from" | "to"} end */
function linkRows(box, end) {
  return state.level.links.filter((link) => link[end] === box).map((link) => {
    const other = end === "from" ? link.to : link.from;
    const button = element("button", "", other.name);
    button.onclick = () => goTo(other);
    const how = `${link.how === "http" ? "HTTP, " : ""}${count(link.files.size, "file")}`;
    return [element("span", "how", how), button];
  });
}

/** @param {Box} box */
function describe(box) {
  const own = new Set(box.files.map(({ file }) => file));
  const sizes = `${count(box.lines, "line")} in ${count(box.files.length, "file")}`;
  const opener = Object.assign(element("button", "", "Open"), { id: "open", onclick: () => enter(box) });
  return [
    element("div", "place", box.path),
    element("p", "about", `${sizes} of ${languagesOf(box.files).join(", ")}`),
    ...(box.files.length > 1 && state.level.boxes.includes(box) ? [opener] : []),
    ...section("Uses", linkRows(box, "from"), "callee"),
    ...section("Used by", linkRows(box, "to"), "caller"),
    ...contents((file) => own.has(file)),
  ];
}

// Moving about

/** @param {Box} [box] */
function select(box) {
  state.selected = box;
  const { boxes, links, name } = state.level;
  const users = new Set(links.filter((link) => link.to === box).map((link) => link.from));
  const used = new Set(links.filter((link) => link.from === box).map((link) => link.to));
  for (const other of boxes) {
    const tint = users.has(other) ? (used.has(other) ? "both" : "caller") : used.has(other) ? "callee" : "dim";
    other.item?.setAttribute("class", box && box !== other ? `box ${tint}` : "box");
    other.item?.setAttribute("aria-pressed", String(box === other));
  }
  const all = () => makeBox(name, "", boxes.flatMap((it) => it.files));
  byId("name").textContent = box?.name ?? name;
  byId("details").replaceChildren(...(box ? describe(box) : trail.length > 1 ? describe(all()) : describeProject()));
  byId("panel").scrollTop = 0;
  draw();
}

/** Shows the level at a depth of the trail, and forgets those below it. */
function show(depth = 0) {
  trail.length = depth + 1;
  const level = (state.level = trail[depth]);
  state.strong = strongLinks(level);
  const mostLines = level.boxes.reduce((most, box) => Math.max(most, box.lines), 1);
  byId("rows").replaceChildren();
  for (const row of arrange(level, state.strong)) {
    byId("rows").appendChild(element("div", "row")).append(...row.map((box) => boxElement(box, mostLines)));
  }
  const step = (/** @type {Level} */ { name }, at = 0) => Object.assign(element("button", "", name), { onclick: () => show(at) });
  byId("trail").replaceChildren(...trail.flatMap((it, at) => (at > 0 ? ["›", step(it, at)] : [step(it, at)])));
  const lines = count(sum(level.boxes.map((box) => box.lines)), "line");
  byId("counts").textContent = `${count(level.boxes.length, "part")}, ${lines}`;
  byId("scroller").scrollTop = 0;
  select();
}

/** @param {Box} box */
function enter(box) {
  if (box.files.length > 1) show(trail.push(insideOf(box, state.level)) - 1);
}

/** Selects a box, on whichever level of the trail it stands. @param {Box} box */
function goTo(box) {
  const depth = trail.findIndex((level) => level.boxes.includes(box));
  if (depth < trail.length - 1) show(depth);
  select(box);
  box.item?.focus();
}

document.onkeydown = ({ key }) => {
  if (key === "Escape" && state.selected) select();
  else if (key === "Escape") show(Math.max(0, trail.length - 2));
};
byId("rows").onclick = ({ target }) => target instanceof HTMLDivElement && select();
new ResizeObserver(draw).observe(byId("map"));
matchMedia("(prefers-color-scheme: dark)").onchange = draw;

document.title = `${trail[0].name} · codalog`;
byId("empty").hidden = files.length > 0;
byId("http").hidden = !map.links.some(([, , how]) => how === "http");
show();
