const MOST_NAMED = 12;

/** A list for a sentence, cut short if it is long. */
export function inBrief(names: readonly string[], most = MOST_NAMED, separator = ", "): string {
  const more = names.length > most ? ` and ${names.length - most} more` : "";
  return names.slice(0, most).join(separator) + more;
}
