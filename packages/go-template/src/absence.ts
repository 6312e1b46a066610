import { distance } from "fastest-levenshtein";
import { type Bytes, decode } from "./bytes.js";
import { excerpt, Fault } from "./errors.js";
import type { Dict, Value } from "./values.js";

const LONGEST_NAME = 64;

/**
 * What `index` or `get` did not find, or whatever was computed from that. Conditions and `default` see the value
 * that Go would have. Printing it fails, since a misspelt key would otherwise be stored as an empty password.
 */
export class Absent {
  constructor(
    readonly value: Value,
    /** Given the template, so that it names only a key that is written there. */
    readonly fault: (source: string) => Fault,
  ) {}
}

export type Result = Value | Absent;

export function valueOf(result: Result): Value {
  return result instanceof Absent ? result.value : result;
}

export function present(result: Result, source: string): Value {
  if (result instanceof Absent) throw result.fault(source);
  return result;
}

/** The names of entries are no secret, as the keys of a parsed document may be. */
export function adviceOnKey(holder: Dict, key: Bytes, ifOptional: string): string {
  const names = holder.origin === "entries" && key.length <= LONGEST_NAME ? [...holder.entries.keys()] : [];
  const meant = names.find((name) => key.length > 3 && distance(name.toLowerCase(), key.toLowerCase()) <= 2);
  return meant ? `did you mean ${excerpt(decode(meant))}?` : `if it is optional, ${ifOptional}`;
}

export function absentKey(holder: Dict, key: Bytes, value: Value): Absent {
  return new Absent(value, (source) => {
    const handle = 'handle its absence with default or with; default "" prints nothing';
    return source.includes(decode(key))
      ? new Fault(`no key ${excerpt(decode(key))}`, adviceOnKey(holder, key, handle))
      : new Fault("no such key", `if it is optional, ${handle}`);
  });
}
