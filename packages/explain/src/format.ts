import { styleText } from "node:util";
import { printable } from "@svcbind/hints";
import type { Link, Report } from "./report.js";

const MARKS = {
  Ready: () => styleText("green", "✓"),
  Broken: () => styleText("red", "✗"),
  Unknown: () => styleText("yellow", "?"),
};

const nameOf = ({ kind, name }: Pick<Link, "kind" | "name">): string => printable(`${kind}/${name}`);

function entriesOf({ entries, directory }: Link): string {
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

function stateOf({ state, role, findings }: Link): string {
  if (state === "Unknown") return "Not visible";
  return printable(findings[0]?.reason ?? (role === "service" || role === "workload" ? "Found" : "Ready"));
}

function* rows(link: Link, branch = "", indent = ""): Generator<{ branch: string; link: Link }> {
  yield { branch, link };
  for (const [index, child] of link.links.entries()) {
    const isLast = index === link.links.length - 1;
    yield* rows(child, `${indent}${isLast ? "└─ " : "├─ "}`, `${indent}${isLast ? "   " : "│  "}`);
  }
}

function tree({ root }: Report): string[] {
  const all = [...rows(root)];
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

function verdict({ firstBroken, ready, root }: Report): string[] {
  if (!firstBroken) return [ready ? "All is Ready." : `It is not known whether ${nameOf(root)} is Ready.`];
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
  const paragraphs = [tree(report), verdict(report), notes].filter((lines) => lines.length > 0);
  return paragraphs.map((lines) => lines.join("\n")).join("\n\n");
}

export function formatJson(report: Report, indent: number): string {
  // JSON leaves C1 and bidirectional controls as they are. Their escapes mean the same to a parser.
  return JSON.stringify(report, undefined, indent).split("\n").map(printable).join("\n");
}
