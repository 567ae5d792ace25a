// CODALOG names the program. Chromium is looked for on PATH.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { pathToFileURL } from "node:url";

import { chromium } from "playwright-core";

/** Writes a project and its page for the test `t`, and returns the page's address. */
export function writePage(t, files, viewArguments) {
  assert.ok(process.env.CODALOG, "set CODALOG to the path of the program");
  const folder = mkdtempSync(join(tmpdir(), "codalog-view-"));
  t.after(() => rmSync(folder, { recursive: true, force: true }));
  const [project, output] = [join(folder, "project"), join(folder, "view.html")];
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(project, name)), { recursive: true });
    writeFileSync(join(project, name), text);
  }
  const env = { ...process.env, CODALOG_CACHE_DIR: join(folder, "cache") };
  execFileSync(process.env.CODALOG, ["-C", project, "view", ...viewArguments, "--output", output], { env });
  return pathToFileURL(output).href;
}

export function launch() {
  const executablePath = (process.env.PATH ?? "")
    .split(delimiter)
    .flatMap((folder) => ["chromium", "chromium-browser"].map((name) => join(folder, name)))
    .find((path) => existsSync(path));
  assert.ok(executablePath, "chromium is not on PATH");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}
