import type { Matcher } from "re2js";
import { Builder, type Bytes, decode, runeAt, runeSize } from "../bytes.js";
import type { Budget } from "../limits.js";
import { Search } from "./regex-search.js";
import { fixed } from "./signature.js";

const REFERENCE = /\$(?:\$|\{(\w+)\}|(\w+))/g;

/** Go's `Expand`: `$1`, `${1}`, `$name` and `$$`. A group that does not exist or did not match gives nothing. */
function expand(replacement: Bytes, text: Bytes, match: Matcher, out: Builder): void {
  out.budget.spend(replacement.length);
  let copied = 0;
  for (const { 0: reference, 1: braced, 2: name = braced, index } of replacement.matchAll(REFERENCE)) {
    out.budget.spend(8);
    out.write(replacement.slice(copied, index));
    copied = index + reference.length;
    if (name === undefined) {
      out.write("$");
      continue;
    }
    const group = /^(0|[1-9]\d*)$/.test(name) ? Number(name) : match.pattern().namedGroups()[decode(name)];
    if (group !== undefined && group <= match.groupCount())
      out.write(text.slice(match.start(group), match.end(group)));
  }
  out.write(replacement.slice(copied));
}

function replaceAll(pattern: Bytes, text: Bytes, replacement: Bytes, budget: Budget): Bytes {
  const search = new Search(pattern, text, budget);
  const out = new Builder(budget);
  let copied = 0;
  for (let from = 0; from <= text.length;) {
    const match = search.next(from);
    if (!match) break;
    const [start, end] = [match.start(), match.end()];
    out.write(text.slice(copied, start));
    // As in Go, an empty match right after another match is not replaced.
    if (end > copied || start === 0) expand(replacement, text, match, out);
    copied = end;
    from = Math.max(end, from + (from < text.length ? runeSize(runeAt(text, from)) : 1));
  }
  out.write(text.slice(copied));
  return out.finish();
}

export const regexFunctions = {
  regexMatch: fixed(
    ["string", "string"],
    ([pattern, text], { budget }) => !!new Search(pattern, text, budget).next(0),
  ),
  regexFind: fixed(["string", "string"], ([pattern, text], { budget }) => {
    const match = new Search(pattern, text, budget).next(0);
    return match ? text.slice(match.start(), match.end()) : "";
  }),
  regexReplaceAll: fixed(["string", "string", "string"], ([pattern, text, replacement], { budget }) =>
    replaceAll(pattern, text, replacement, budget),
  ),
};
