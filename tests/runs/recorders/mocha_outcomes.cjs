// A Mocha reporter that appends to $RECORD how each test went, as it goes.
// Rows: `start|pass|fail|skip file TEST`.

const fs = require("fs");
const path = require("path");

// A bug that leaves every request unanswered would otherwise cost one timeout for each test.
const MAX_TIMEOUTS = 3;

const root = process.cwd();

function write(event, test) {
  const title = test.fullTitle().replace(/\s/g, " ");
  fs.appendFileSync(process.env.RECORD, `${event}\t${path.relative(root, test.file)}\t${title}\n`);
}

module.exports = function (runner) {
  let timeouts = 0;
  runner.on("test", (test) => write("start", test));
  runner.on("pass", (test) => write("pass", test));
  runner.on("pending", (test) => write("skip", test));
  runner.on("fail", (failed, error) => {
    const test = failed.type === "hook" ? failed.ctx.currentTest : failed;
    if (test?.file) write("fail", test);
    if (error.code === "ERR_MOCHA_TIMEOUT" && ++timeouts === MAX_TIMEOUTS) process.exit(1);
  });
};
