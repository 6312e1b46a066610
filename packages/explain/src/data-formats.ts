import { printable } from "@svcbind/conventions";
import { toYaml } from "@svcbind/conventions/install";

export type DataFormat = "json" | "yaml";

/** A report for programs. With `isOneLine`, JSON takes one line. */
export function formatData(report: object, format: DataFormat, isOneLine = false): string {
  const json = JSON.stringify(report, undefined, isOneLine ? 0 : 2);
  // JSON leaves C1 and bidirectional controls as they are. Their escapes mean the same to a parser.
  const text = format === "json" ? json : toYaml([JSON.parse(json) as object]).trimEnd();
  return text.split("\n").map(printable).join("\n");
}
