// Hooks for Mocha or Jest that append to $RECORD the named functions under the working folder that
// each test runs, by V8's call counts. Rows: `ran TEST file line name` and `test TEST`.

const fs = require("fs");
const inspector = require("inspector");
const Module = require("module");
const path = require("path");
const url = require("url");

const JEST_WRAPPER = "Object.<anonymous>";

const root = process.cwd();
const session = new inspector.Session();
session.connect();
session.post("Debugger.enable");
session.post("Profiler.enable");
session.post("Profiler.startPreciseCoverage", { callCount: true, detailed: false });

// In the text that V8 was given, for Jest puts a wrapper around a file.
const sources = new Map();
function lineAt({ scriptId }, offset) {
  if (!sources.has(scriptId)) {
    session.post("Debugger.getScriptSource", { scriptId }, (_, got) => sources.set(scriptId, got.scriptSource));
  }
  return sources.get(scriptId).slice(0, offset).split("\n").length;
}

// What has been called since the last time: taking the counts resets them.
function take() {
  let scripts;
  session.post("Profiler.takePreciseCoverage", (_, coverage) => (scripts = coverage.result));
  return scripts.flatMap((script) => {
    const file = script.url.startsWith("file:") ? path.relative(root, url.fileURLToPath(script.url)) : "..";
    if (file.startsWith("..") || file.includes("node_modules")) return [];
    return script.functions
      .filter(({ functionName, ranges }) => ranges[0].count && /^[^<]/.test(functionName) && functionName !== JEST_WRAPPER)
      .map(({ functionName, ranges }) => [file, lineAt(script, ranges[0].startOffset), functionName].join("\t"));
  });
}

let started = false;
let loading = false;
let test = "";
const ran = [];

// What a `require` inside a test runs is not the test's doing. Jest's own loader passes this by.
const load = Module.prototype.load;
Module.prototype.load = function (file) {
  if (!started || loading) return load.call(this, file);
  ran.push(...take());
  loading = true;
  try {
    return load.call(this, file);
  } finally {
    loading = false;
    take();
  }
};

function write() {
  const rows = [`test\t${test}`, ...[...ran.splice(0), ...take()].map((row) => `ran\t${test}\t${row}`)];
  if (test) fs.appendFileSync(process.env.RECORD, rows.join("\n") + "\n");
}

let count = 0; // a test has no name that a runner is given, so it goes by its number
exports.mochaHooks = {
  beforeAll() {
    take();
    started = true;
  },
  afterEach() {
    test = String(++count);
    write();
  },
  afterAll: write,
};

if (process.env.JEST_WORKER_ID) {
  for (const [name, hook] of Object.entries(exports.mochaHooks)) globalThis[name](hook);
}
