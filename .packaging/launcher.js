#!/usr/bin/env node
// Runs the program that npm has installed for this platform, as if it had been started itself.

const { spawn } = require("node:child_process");
const { constants } = require("node:os");
const { optionalDependencies } = require("./package.json");

const platform = `${process.platform}-${process.arch}`;
const holder = `@codalog/${platform}`;

function fail(cause, help) {
  console.error(`error: ${cause}\nhelp: ${help}`);
  process.exit(2);
}

function findProgram() {
  if (!(holder in optionalDependencies)) {
    fail(`there is no build of codalog for ${platform}`, "build it with `cargo install`");
  }
  try {
    return require.resolve(`${holder}/bin/codalog${process.platform === "win32" ? ".exe" : ""}`);
  } catch {
    fail(
      `the package ${holder}, which has the program, is not installed`,
      "install again without --omit=optional; on a Linux without glibc, use `cargo install`",
    );
  }
}

const program = findProgram();
const child = spawn(program, process.argv.slice(2), { stdio: "inherit" });
child.on("error", (error) => fail(`cannot run ${program}: ${error.message}`, "install it again"));

// A client that stops its server signals only this process.
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
  process.on(signal, () => child.kill(signal));
}

// After a signal, the status is that which a shell would report.
child.on("exit", (status, signal) => process.exit(status ?? 128 + constants.signals[signal]));
