import type { Command, Option } from "commander";

/** The place of the cursor, where only the cluster or the recipes can say what fits. */
export interface Blank {
  command: string;
  /** The name of the flag or the argument. */
  name: string;
  typed: string;
  /** The values of the flags typed so far, by their long names. */
  flags: Record<string, string>;
}

function optionNamed(command: Command, word: string): Option | undefined {
  return command.options.find(({ long, short }) => word === long || word === short);
}

/** Splits `--flag=value`, if the flag takes a value. */
function joinedOption(command: Command, word: string): [Option, string] | undefined {
  const [flag = "", ...value] = word.split("=");
  const option = value.length > 0 ? optionNamed(command, flag) : undefined;
  return option?.required ? [option, value.join("=")] : undefined;
}

/** What can stand for the last of `words`, which is the one being typed. */
export async function candidates(
  program: Command,
  words: readonly string[],
  lookUp: (blank: Blank) => Promise<string[]>,
): Promise<string[]> {
  const help = program.createHelp();
  const typed = words.at(-1) ?? "";
  const fitting = (all: readonly string[], start = typed): string[] =>
    all.filter((each) => each.startsWith(start));
  const flagsOf = (command: Command): string[] =>
    help.visibleOptions(command).flatMap(({ long }) => long ?? []);

  if (words.length <= 1 || words[0] === "help") {
    const commands = help.visibleCommands(program).map((each) => each.name());
    return fitting(typed.startsWith("-") ? flagsOf(program) : commands);
  }
  const command = program.commands.find((each) => each.name() === words[0]);
  const before = words.slice(1, -1);
  if (!command || before.includes("--")) return [];

  const flags: Record<string, string> = {};
  let pending: Option | undefined;
  let position = 0;
  for (const word of before) {
    const [option, value] = pending ? [pending, word] : (joinedOption(command, word) ?? []);
    if (option) flags[option.name()] = value ?? "";
    else if (!word.startsWith("-")) position++;
    pending = !option && optionNamed(command, word)?.required ? optionNamed(command, word) : undefined;
  }

  const valuesFor = async (name: string, choices: string[] | undefined, start: string): Promise<string[]> =>
    fitting(choices ?? (await lookUp({ command: command.name(), name, typed: start, flags })), start);
  if (pending) return valuesFor(pending.name(), pending.argChoices, typed);
  const [option, start] = joinedOption(command, typed) ?? [];
  if (option)
    return (await valuesFor(option.name(), option.argChoices, start ?? "")).map(
      (each) => `${option.long}=${each}`,
    );
  if (typed.startsWith("-"))
    return fitting(
      typed.includes("=") ? command.options.flatMap(({ long }) => long ?? []) : flagsOf(command),
    );

  const last = command.registeredArguments.at(-1);
  const argument = command.registeredArguments[position] ?? (last?.variadic ? last : undefined);
  return argument ? valuesFor(argument.name(), argument.argChoices, typed) : [];
}
