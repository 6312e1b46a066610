import type { Edit } from "./spec.js";

const CONVERSIONS: Record<NonNullable<Edit["convert"]>, (text: string) => string> = {
  lower: (text) => text.toLowerCase(),
  upper: (text) => text.toUpperCase(),
  dnsName: (text) =>
    text
      .toLowerCase()
      .split(/[^a-z0-9.-]+/)
      .filter((part) => part !== "")
      .join("-"),
};

/**
 * Applies the edits in turn. Gives undefined if `before` or `after` does not find its text.
 * `charge` is told the length of each result before it is made, and may throw.
 */
export function transform(
  text: string,
  edits: readonly Edit[],
  charge: (length: number) => void,
): string | undefined {
  let result = text;
  for (const { convert, replace, with: replacement = "", before, after } of edits) {
    charge(result.length);
    if (convert !== undefined) {
      result = CONVERSIONS[convert](result);
    } else if (replace !== undefined) {
      const parts = result.split(replace);
      charge((parts.length - 1) * replacement.length);
      result = parts.join(replacement);
    } else {
      const separator = before ?? after ?? "";
      const at = result.indexOf(separator);
      if (at < 0) return undefined;
      result = before === undefined ? result.slice(at + separator.length) : result.slice(0, at);
    }
  }
  return result;
}
