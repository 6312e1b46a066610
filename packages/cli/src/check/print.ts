import { formatReport, type CheckReport } from "@svcbind/check";
import { stringify } from "yaml";

export type CheckOutput = "text" | "json" | "yaml";

export function printReport(report: CheckReport, output: CheckOutput): void {
  if (output === "yaml") process.stdout.write(stringify(report));
  else console.log(output === "json" ? JSON.stringify(report, null, 2) : formatReport(report, new Date()));
}
