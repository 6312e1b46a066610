import { absentKey, type Result } from "./absence.js";
import type { Bytes } from "./bytes.js";
import { Fault } from "./errors.js";
import type { Dict, Value } from "./values.js";

/** A URL has the same parts whatever it says, so any other key is a mistake, which no default may hide. */
function urlPart(url: Dict, key: Bytes): Result {
  const value = url.entries.get(key) ?? url.unlisted.get(key);
  if (value === undefined) {
    const parts = [...url.entries.keys(), ...url.unlisted.keys()].sort().join(", ");
    throw new Fault("a URL has no such part", `choose from ${parts}`);
  }
  if (value === null) throw new Fault("this URL has several hosts, and so no one port", "read host");
  return value === "" && url.unlisted.has(key) ? absentKey(url, key, "") : value;
}

/** What a path such as `.host` finds. */
export function fieldOf(holder: Dict, key: Bytes): Result | undefined {
  return holder.origin === "URL" ? urlPart(holder, key) : holder.entries.get(key);
}

/** What `index` and `get` find. `zero` is what Go gives for a key that is not there. */
export function lookUp(holder: Dict, key: Bytes, zero: Value): Result {
  if (holder.origin === "URL") return urlPart(holder, key);
  if (holder.entries.has(key)) return holder.entries.get(key) ?? null;
  return holder.unlisted.get(key) ?? absentKey(holder, key, zero);
}
