import { styleText } from "node:util";
import { printable } from "@svcbind/conventions";
import { countOf, describeLags, nameOf as plainName, paragraphs } from "../phrases.js";
import { allUsers, upstreamFirst, type ChainLink, type Report } from "../report.js";

const MARKS = {
  Ready: () => styleText("green", "✓"),
  Broken: () => styleText("red", "✗"),
  Unknown: () => styleText("yellow", "?"),
};

const nameOf = (ref: Parameters<typeof plainName>[0]): string => printable(plainName(ref));

function detailsOf({ entries, directory, role, secret, since, pods }: ChainLink): string {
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
  if (role === "workload" && secret) parts.push(`reads Secret/${secret} without a binding`);
  if (since) parts.push(`since ${since}`);
  if (pods) parts.push(`${countOf(pods)} Pods hold the present revision`);
  return printable(parts.join("; "));
}

function stateOf({ state, role, findings, isPaused }: ChainLink): string {
  if (state === "Unknown") return "Not visible";
  if (isPaused && state === "Ready") return "Paused";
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
    const details = detailsOf(link);
    const state = details
      ? `${stateOf(link).padEnd(stateWidth)}  ${styleText("dim", details)}`
      : stateOf(link);
    return `${styleText("dim", branch)}${MARKS[link.state]()} ${nameOf(link)}${gap}  ${state}`;
  });
}

function usersOf({ users, root, unseen }: Report): string[] {
  if (!users) return [];
  if (users.length > 0) return [styleText("bold", "Used by:"), ...tree(...users)];
  return [
    `No mapper, binding or workload ${unseen.length > 0 ? "that you may see " : ""}uses ${nameOf(root)}.`,
  ];
}

function laggingPods({ root, users }: Report): string[] {
  return [...upstreamFirst(root), ...allUsers(users)].flatMap((link) =>
    link.pods?.rest.length ? `Other Pods of ${nameOf(link)}: ${printable(describeLags(link.pods.rest))}` : [],
  );
}

function conclusion({ firstBroken, ready, root, blindSpots, users }: Report): string[] {
  if (firstBroken)
    return [
      styleText("bold", `First broken link: ${nameOf(firstBroken)} (${printable(firstBroken.reason)})`),
      `  Cause: ${printable(firstBroken.cause)}`,
      `  Fix:   ${printable(firstBroken.fix)}`,
    ];
  if (!ready) return [`It is not known whether ${nameOf(root)} is Ready.`];
  const links = [...upstreamFirst(root), ...allUsers(users)];
  const lags = new Set(links.flatMap(({ pods }) => pods?.rest.map(({ lag }) => lag) ?? []));
  if (links.some(({ state }) => state === "Broken"))
    return [`${nameOf(root)} is Ready, and some of its users are not.`];
  if (blindSpots.includes("outputs"))
    return ["The chain says that it is Ready, and whether it is current is not known."];
  if (lags.has("OldTemplate") || lags.has("OldRevision"))
    return ["The chain is Ready, and some Pods do not have it yet."];
  if (blindSpots.includes("pods") || lags.has("Unknown") || lags.has("AwaitingKubelet"))
    return ["The chain is Ready, and whether the Pods have it is not known."];
  return ["All is Ready."];
}

export function formatTree(report: Report): string {
  const notes = [
    ...report.atRisk.map(
      (each) => `At risk: ${printable(`${plainName(each, report.namespace)}: ${each.risk}`)}`,
    ),
    ...report.warnings.map((warning) => `Warning: ${printable(warning)}`),
    ...report.unseen.map((unseen) => `Could not see ${printable(unseen)}`),
  ];
  return paragraphs(tree(report.root), usersOf(report), laggingPods(report), conclusion(report), notes);
}
