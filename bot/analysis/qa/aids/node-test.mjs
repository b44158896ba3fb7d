// A reporter for node:test: one line of JSON for each test.
import { basename } from "node:path";

const line = (value) => `${JSON.stringify(value)}\n`;

function statusOf({ skip, todo, details }, isFile) {
  const failure = details.error?.failureType;
  if (skip || todo) return "skipped";
  if (!failure) return isFile || details.type === "suite" ? null : "passed";
  if (isFile || failure === "hookFailed" || failure === "cancelledByParent") return "broken";
  if (details.type !== "suite") return "failed";
  return failure === "subtestsFailed" ? null : "broken";
}

export default async function* report(events) {
  const titles = [];
  for await (const { type, data } of events) {
    if (type === "test:start") titles.splice(data.nesting, Infinity, data.name);
    if (type !== "test:pass" && type !== "test:fail") continue;
    // A file that has no test, or that crashed, is reported as a test with the file's name.
    const isFile = data.nesting === 0 && basename(data.name) === basename(data.file ?? "");
    const status = statusOf(data, isFile);
    const error = data.details.error;
    if (status) {
      yield line({
        file: data.file?.startsWith("file:") ? decodeURI(data.file) : data.file,
        titles: isFile ? [] : [...titles.slice(0, data.nesting), data.name],
        status,
        detail: String(error?.cause?.stack ?? error?.message ?? ""),
      });
    }
  }
  yield line({ finished: true });
}
