import type { DataFormat } from "@svcbind/explain";
import { Option, type Command } from "commander";

export type { DataFormat };

export interface DryRunFlags {
  dryRun?: "client" | "server" | "none" | true;
}

export function outputOption(description: string): Option {
  return new Option("-o, --output <format>", description).choices(["json", "yaml"]);
}

/**
 * `--dry-run`, and kubectl's spellings of it. Each is a flag of its own, since an optional value would swallow the
 * argument that follows a bare `--dry-run`.
 */
export function addDryRunFlags(command: Command, description: string): Command {
  command.option("--dry-run", `${description}; also written --dry-run=client or --dry-run=server`);
  for (const dryRun of ["client", "server", "none"])
    command.addOption(new Option(`--dry-run=${dryRun}`).implies({ dryRun }).hideHelp());
  return command;
}

export function isDryRun({ dryRun = "none" }: DryRunFlags): boolean {
  return dryRun !== "none";
}

export async function printData(data: object, format: DataFormat): Promise<void> {
  const { formatData } = await import("@svcbind/explain");
  console.log(formatData(data, format));
}
