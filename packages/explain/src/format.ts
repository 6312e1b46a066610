import { styleText } from "node:util";
import { printable } from "@svcbind/conventions";
import { PODS_UNSEEN } from "./pods.js";
import { upstreamFirst, type ChainLink, type Report } from "./report.js";

const MARKS = {
  Ready: () => styleText("green", "✓"),
  Broken: () => styleText("red", "✗"),
  Unknown: () => styleText("yellow", "?"),
};

const nameOf = ({ kind, name, namespace }: Pick<ChainLink, "kind" | "name" | "namespace">): string =>
  printable(`${kind}/${name}${namespace ? ` in ${namespace}` : ""}`);

function entriesOf({ entries, directory }: ChainLink): string {
  const parts = directory ? [`mounts ${directory}/`] : [];
  const list = (verb: string, names: string[] = []): void => {
    if (names.length > 0) parts.push(`${verb} ${names.join(", ")}`);
  };
  if (!entries?.added) list("has", entries?.all);
  else {
    list("adds", entries.added);
    list("overrides", entries.overridden);
    list("drops", entries.dropped);
  }
  return printable(parts.join("; "));
}

function stateOf({ state, role, findings }: ChainLink): string {
  if (state === "Unknown") return "Not visible";
  return printable(findings[0]?.reason ?? (role === "service" || role === "workload" ? "Found" : "Ready"));
}

function* rows(link: ChainLink, branch = "", indent = ""): Generator<{ branch: string; link: ChainLink }> {
  yield { branch, link };
  for (const [index, child] of link.links.entries()) {
    const isLast = index === link.links.length - 1;
    yield* rows(child, `${indent}${isLast ? "└─ " : "├─ "}`, `${indent}${isLast ? "   " : "│  "}`);
  }
}

function tree(...roots: ChainLink[]): string[] {
  const all = roots.flatMap((root) => [...rows(root)]);
  const widthOf = ({ branch, link }: (typeof all)[number]): number => branch.length + nameOf(link).length;
  const nameWidth = Math.max(...all.map(widthOf));
  const stateWidth = Math.max(...all.map(({ link }) => stateOf(link).length));
  return all.map((row) => {
    const { branch, link } = row;
    const gap = " ".repeat(nameWidth - widthOf(row));
    const entries = entriesOf(link);
    const state = entries
      ? `${stateOf(link).padEnd(stateWidth)}  ${styleText("dim", entries)}`
      : stateOf(link);
    return `${styleText("dim", branch)}${MARKS[link.state]()} ${nameOf(link)}${gap}  ${state}`;
  });
}

function usersOf({ users, root, unseen }: Report): string[] {
  if (!users) return [];
  if (users.length > 0) return [styleText("bold", "Used by:"), ...tree(...users)];
  return [`No mapper or binding ${unseen.length > 0 ? "that you may see " : ""}uses ${nameOf(root)}.`];
}

function conclusion({ firstBroken, ready, root, unseen, users = [] }: Report): string[] {
  if (!firstBroken && !ready) return [`It is not known whether ${nameOf(root)} is Ready.`];
  if (!firstBroken) {
    const isUserBroken = users.flatMap(upstreamFirst).some(({ state }) => state === "Broken");
    if (isUserBroken) return [`${nameOf(root)} is Ready, and some of its users are not.`];
    return [
      unseen.some((note) => note.startsWith(`${PODS_UNSEEN}:`))
        ? "The chain is Ready, and whether the Pods have it is not known."
        : "All is Ready.",
    ];
  }
  return [
    styleText("bold", `First broken link: ${nameOf(firstBroken)} (${printable(firstBroken.reason)})`),
    `  Cause: ${printable(firstBroken.cause)}`,
    `  Fix:   ${printable(firstBroken.fix)}`,
  ];
}

export function formatTree(report: Report): string {
  const notes = [
    ...report.warnings.map((warning) => `Warning: ${printable(warning)}`),
    ...report.unseen.map((unseen) => `Could not see ${printable(unseen)}`),
  ];
  const paragraphs = [tree(report.root), usersOf(report), conclusion(report), notes].filter(
    (lines) => lines.length > 0,
  );
  return paragraphs.map((lines) => lines.join("\n")).join("\n\n");
}

export function formatJson(report: object, indent: number): string {
  // JSON leaves C1 and bidirectional controls as they are. Their escapes mean the same to a parser.
  return JSON.stringify(report, undefined, indent).split("\n").map(printable).join("\n");
}
