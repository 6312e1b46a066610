// Prints each failure in a JSON report of vitest, with the start of its message.
import { readFileSync } from "node:fs";
import { relative } from "node:path";

const MOST_CHARACTERS = 1000;

for (const { name, message, assertionResults } of JSON.parse(readFileSync(process.argv[2], "utf8"))
  .testResults) {
  const failures = assertionResults
    .filter(({ status }) => status === "failed")
    .map(({ fullName, failureMessages }) => `${fullName}\n${failureMessages.join("\n")}`);
  for (const text of [message, ...failures].filter(Boolean))
    console.log(`${relative(".", name)}: ${text.slice(0, MOST_CHARACTERS)}`);
}
