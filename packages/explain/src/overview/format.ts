import { printable, table } from "@svcbind/conventions";
import type { ObjectRef } from "@svcbind/kube";
import type { BindingHealth, Overview } from "./overview.js";

const MAX_WORKLOADS_SHOWN = 3;
const UNITS = [
  ["d", 86_400],
  ["h", 3600],
  ["m", 60],
] as const;

const nameOf = ({ kind, name }: ObjectRef): string => `${kind}/${name}`;

function ago(time: string | undefined, now: Date): string {
  const seconds = Math.max(0, Math.floor((now.getTime() - Date.parse(time ?? "")) / 1000));
  if (Number.isNaN(seconds)) return "-";
  const [unit, size] = UNITS.find(([, each]) => seconds >= 2 * each) ?? ["s", 1];
  return `${Math.floor(seconds / size)}${unit} ago`;
}

function cells(
  { namespace, name, service, workloads, health, lastRotation, brokenLink }: BindingHealth,
  now: Date,
): string[] {
  const more =
    workloads.length > MAX_WORKLOADS_SHOWN ? ` and ${workloads.length - MAX_WORKLOADS_SHOWN} more` : "";
  const place =
    brokenLink?.namespace && brokenLink.namespace !== namespace ? ` in ${brokenLink.namespace}` : "";
  return [
    namespace,
    name,
    service ? nameOf(service) : "-",
    (workloads.slice(0, MAX_WORKLOADS_SHOWN).map(nameOf).join(",") || "none") + more,
    health,
    ago(lastRotation, now),
    brokenLink ? `${nameOf(brokenLink)}${place} (${brokenLink.reason})` : "-",
  ];
}

export function formatOverview({ bindings, unseen }: Overview, showsNamespaces: boolean, now: Date): string {
  const head = ["NAMESPACE", "BINDING", "SERVICE", "WORKLOADS", "HEALTH", "LAST ROTATION", "BROKEN LINK"];
  const rows = [head, ...bindings.map((binding) => cells(binding, now))].map((row) =>
    row.slice(showsNamespaces ? 0 : 1),
  );
  const notes = unseen.map((note) => `Not checked: ${printable(note)}`);
  return [
    bindings.length > 0 ? table(rows) : "There are no bindings.",
    ...(notes.length > 0 ? ["", ...notes] : []),
  ].join("\n");
}
