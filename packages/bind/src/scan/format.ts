import { printable, table } from "@svcbind/conventions";
import type { ObjectRef } from "@svcbind/kube";
import type { ScannedWorkload, ScanReport } from "./scan.js";

const label = ({ kind, name }: ObjectRef): string => `${kind}/${name}`;

/** One line for each Secret, and one for what is written in plain text. */
function sourcesOf({ credentials }: ScannedWorkload): string[][] {
  const sources = new Map<string, Set<string>>();
  for (const { secret, variable, file, key } of credentials) {
    const source = secret ? `Secret/${secret}` : "plain text";
    sources.set(
      source,
      (sources.get(source) ?? new Set<string>()).add(
        variable ?? (file && key ? `file ${key}` : "all entries"),
      ),
    );
  }
  return [...sources].map(([source, names]) => [source, [...names].join(", ")]);
}

export function formatScan({ workloads, services, unseen }: ScanReport, withNamespaces: boolean): string {
  const section = (title: string, none: string, header: string[], rows: string[][]): string =>
    rows.length === 0
      ? none
      : `${title}\n${table([["NAMESPACE", ...header], ...rows].map((row) => row.slice(withNamespaces ? 0 : 1)))}`;
  const commands = workloads.flatMap(({ suggestions }) =>
    suggestions.map(({ command }) => printable(command)),
  );
  return [
    section(
      "Workloads that read credentials without a binding:",
      "No workload reads credentials without a binding.",
      ["WORKLOAD", "FROM", "AS"],
      workloads.flatMap((each) =>
        sourcesOf(each).map((source) => [each.namespace ?? "", label(each), ...source]),
      ),
    ),
    section(
      "Services that can be bound:",
      "No service that can be bound was found.",
      ["SERVICE", "TYPE", "BY", "BOUND TO"],
      services.map((each) => [
        each.namespace ?? "",
        label(each),
        each.type ?? "-",
        each.by,
        each.boundTo.join(", ") || "-",
      ]),
    ),
    ...(commands.length > 0 ? [`To bind them:\n${commands.join("\n")}`] : []),
    ...(unseen.length > 0 ? [`Not seen, since ${printable(unseen.join(", "))}.`] : []),
  ].join("\n\n");
}
