import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { parse, parseAllDocuments } from "yaml";
import { cases } from "./support/cases.js";
import { runCase } from "./support/run.js";

const read = (name: string) =>
  readFileSync(new URL(`fixtures/released/${name}.yaml`, import.meta.url), "utf8");
const copies = new Map(
  parseAllDocuments(read("recipes")).map((each) => [each.getIn(["metadata", "name"]), each.toJS()]),
);
const outputs: Record<string, (string | Record<string, string>)[]> = parse(read("outputs"));

const released = cases.flatMap((example) => {
  const output = outputs[example.recipe]?.[example.number - 1];
  return output === undefined ? [] : [{ ...example, output }];
});

test.each(released)("a stored copy of $recipe gives case $number what its release gave", async (example) => {
  const { ready, reason, entries } = await runCase(example, { clusterObjects: [copies.get(example.recipe)] });
  expect(ready ? entries : reason).toEqual(example.output);
});

// The operator never made the user of this case, so nobody could log in.
const usable = released.filter(({ recipe, number }) => `${recipe} ${number}` !== "mariadb 2");

test.each(usable.filter(({ output }) => typeof output !== "string"))(
  "a stored Recipe of $recipe, case $number, stays Ready with its address, account and database",
  async (example) => {
    const previous = example.output as Record<string, string>;
    const { reason, message, entries } = await runCase(example, { previous });
    expect(reason, message).toBe("Mapped");
    const lost = Object.keys(previous).filter((name) => !(name in entries));
    expect(lost).toEqual(DROPPED[`${example.recipe} ${example.number}`] ?? []);
    for (const name of LOGIN.filter((each) => each in previous && !lost.includes(each)))
      expect(entries[name], name).toBe(
        MOVED[`${example.recipe} ${example.number}`]?.[name] ?? previous[name],
      );
  },
);

const LOGIN = [
  "type",
  "host",
  "port",
  "username",
  "password",
  "database",
  "access-key-id",
  "secret-access-key",
];

/** Entries that did harm. */
const DROPPED: Record<string, string[]> = {
  "ot-redis 2": ["ssl"],
  "redis-enterprise 2": ["ssl"],
  "rook-bucket 1": ["region"],
  "rook-bucket 2": ["region"],
};
/** Values that were wrong. */
const MOVED: Record<string, Record<string, string>> = {
  "opensearch 1": { host: "find" },
  "opensearch-opster 1": { host: "find" },
};
