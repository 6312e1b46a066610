import type { PodLag, PodTally } from "./report.js";

const MOST_NAMED = 12;

/** A list for a sentence, cut short if it is long. */
export function inBrief(names: readonly string[], most = MOST_NAMED, separator = ", "): string {
  const more = names.length > most ? ` and ${names.length - most} more` : "";
  return names.slice(0, most).join(separator) + more;
}

/** `Kind/name`, with its namespace if that is not `home`. */
export function nameOf(
  { kind, name, namespace }: { kind: string; name: string; namespace?: string | undefined },
  home?: string,
): string {
  return `${kind}/${name}${namespace && namespace !== home ? ` in ${namespace}` : ""}`;
}

const LAGS: Record<PodLag, string> = {
  OldTemplate: "made from an older template",
  OldRevision: "started before the last change",
  AwaitingKubelet: "not known to have the new files yet",
  Presumed: "presumed to, since the kubelet has had its time",
  Unknown: "not known",
};

/** `7 of 9`, and how many more are presumed to hold the present revision. */
export function countOf({ total, present, rest }: PodTally): string {
  const presumed = rest.filter(({ lag }) => lag === "Presumed").length;
  return `${present} of ${total}${presumed > 0 ? ` (${presumed} presumed)` : ""}`;
}

/** The Pods that are not known to hold the present revision, by why. */
export function describeLags(rest: PodTally["rest"]): string {
  return Object.entries(LAGS)
    .flatMap(([lag, words]) => {
      const names = rest.filter((pod) => pod.lag === lag).map(({ name }) => name);
      return names.length > 0 ? `${inBrief(names)}: ${words}` : [];
    })
    .join("; ");
}

/** Those that have any lines, with an empty line between them. */
export function paragraphs(...all: string[][]): string {
  return all
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join("\n"))
    .join("\n\n");
}
