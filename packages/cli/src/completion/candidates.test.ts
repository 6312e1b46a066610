import { Command } from "commander";
import { expect, test } from "vitest";
import { bindCommand } from "../bind/command.js";
import { candidates } from "./candidates.js";
import { completeCommand, completionCommand } from "./command.js";

const program = new Command("svcbind")
  .addCommand(bindCommand({}))
  .addCommand(completionCommand())
  .addCommand(completeCommand({}), { hidden: true });

test.each([
  ["", ["bind", "completion", "help"]],
  ["bi", ["bind"]],
  ["completion z", ["zsh"]],
  ["completion zsh ", []],
  ["bind --da", ["--database"]],
  ["bind --dry", ["--dry-run"]],
  ["bind --dry-run=c", ["--dry-run=client"]],
  ["bind -o ", ["json", "yaml"]],
  ["bind --output=y", ["--output=yaml"]],
  ["bind --for ", ["for in "]],
  ["bind --dry-run -n shop ", ["service in shop"]],
  ["bind a/b --namespace=shop --user x ", ["workload in shop"]],
  ["bind -- ", []],
  ["nonsense ", []],
])("%j gives %j", async (line, expected) => {
  expect(
    await candidates(program, line.split(" "), async ({ name, flags }) => [
      `${name} in ${flags.namespace ?? ""}`,
    ]),
  ).toEqual(expected);
});
