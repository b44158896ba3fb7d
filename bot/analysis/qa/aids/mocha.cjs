// A reporter for mocha: one line of JSON for each test.
const { appendFileSync } = require("node:fs");
const { join } = require("node:path");

const write = (value) => appendFileSync(join(__dirname, "results"), `${JSON.stringify(value)}\n`);

module.exports = function report(runner) {
  const note = (test, status, error) =>
    write({
      file: test.file ?? test.parent?.file ?? "",
      titles: test.titlePath(),
      status,
      detail: String(error?.stack ?? ""),
    });
  runner.on("pass", (test) => note(test, "passed"));
  runner.on("pending", (test) => note(test, "skipped"));
  runner.on("fail", (test, error) => note(test, test.type === "test" ? "failed" : "broken", error));
  runner.on("end", () => write({ finished: true }));
};
