import { Argument, Command } from "commander";
import { candidates } from "./candidates.js";
import { SCRIPTS } from "./scripts.js";

const EXAMPLES = `
Examples:
  svcbind completion bash > ~/.local/share/bash-completion/completions/svcbind
  svcbind completion zsh > "\${fpath[1]}/_svcbind"
  svcbind completion fish > ~/.config/fish/completions/svcbind.fish
  source <(svcbind completion bash)`;

export function completionCommand(): Command {
  return new Command("completion")
    .summary("print a shell's completion script")
    .description("Prints a script that completes commands, flags, recipes, namespaces and objects.")
    .addArgument(new Argument("<shell>", "the shell").choices(Object.keys(SCRIPTS)))
    .addHelpText("after", EXAMPLES)
    .action((shell: string) => void process.stdout.write(SCRIPTS[shell]!));
}

/** What the scripts call. */
export function completeCommand(env: NodeJS.ProcessEnv): Command {
  return new Command("__complete")
    .argument("[words...]")
    .action(async (words: string[], _, self: Command) => {
      const found = await candidates(self.parent!, words, async (blank) =>
        (await import("./names.js")).namesFor(blank, env),
      );
      for (const each of found) console.log(each);
    });
}
