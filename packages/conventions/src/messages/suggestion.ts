import { distance } from "fastest-levenshtein";

/** The candidate that was probably meant, if one is near enough. Letter case does not count. */
export function nearest(typed: string, candidates: Iterable<string>): string | undefined {
  let best: string | undefined;
  let least = Math.max(2, Math.floor(typed.length / 3)) + 1;
  for (const candidate of candidates) {
    const edits = distance(typed.toLowerCase(), candidate.toLowerCase());
    if (edits < least && edits < typed.length) [best, least] = [candidate, edits];
  }
  return best;
}

/** `; did you mean X?` for the nearest candidate, or nothing if none is near. */
export function didYouMean(typed: string, candidates: Iterable<string>): string {
  const meant = nearest(typed, candidates);
  return meant === undefined ? "" : `; did you mean ${meant}?`;
}

/** Like `didYouMean`, but lists the candidates if none is near. */
export function suggestion(typed: string, candidates: readonly string[]): string {
  return didYouMean(typed, candidates) || `; choose from ${candidates.join(", ")}`;
}
