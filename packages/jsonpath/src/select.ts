import { JSONPath, type JSONPathClass } from "jsonpath-plus";

// jsonpath-plus has no escapes, runs scripts, and caches every path that it sees for ever. So it sees only these
// two. Their placeholder is filled from the sandbox: no user's text is parsed, run or cached by the library.
const SELECT = "$[(placeholder)]";
const FILTER = "$[?(placeholder)]";

type Key = string | number;

interface Sandbox {
  fill: (child: Key) => unknown;
  /** Set by jsonpath-plus to the key of the child under test. */
  _$_property: Key;
}

/** Stands in for the script engine. It must be a class: a function would be cached with its first closure. */
class Placeholder {
  runInNewContext(sandbox: Sandbox): unknown {
    return sandbox.fill(sandbox._$_property);
  }

  /** The library builds a cache key from this at every call. */
  static toString(): string {
    return "svcbind";
  }
}

/** Making one costs more than using it, so selections share theirs. Filters nest, and cannot. */
function evaluator(path: string): (parent: object, fill: Sandbox["fill"]) => Key[] {
  const sandbox: Sandbox = { fill: () => undefined, _$_property: "" };
  const library: JSONPathClass = JSONPath({
    path,
    json: null,
    resultType: "parentProperty",
    eval: Placeholder,
    autostart: false,
    // The declarations ask for a Map, but the library reads and writes plain properties.
    sandbox: sandbox as unknown as Map<string, unknown>,
  });
  return (parent, fill) => {
    sandbox.fill = fill;
    return library.evaluate(path, parent, undefined, undefined) as Key[];
  };
}

const keys = evaluator(SELECT);

export function selectKeys(parent: object): Key[] {
  return keys(parent, () => "*");
}

/** The indexes of a slice whose bounds lie within the list. */
export function selectSlice(list: unknown[], start: number, end: number, stride: number): number[] {
  // The library takes an end of 0 for the end of the list.
  if (start >= end) return [];
  return keys(list, () => (end === start + 1 ? start : `${start}:${end}:${stride}`)) as number[];
}

export function selectWhere(list: unknown[], keep: (index: number) => boolean): number[] {
  // The library would replace our error with one of its own.
  let thrown: unknown;
  try {
    return evaluator(FILTER)(list, (index) => {
      try {
        return keep(index as number);
      } catch (error) {
        thrown = error;
        throw error;
      }
    }) as number[];
  } catch (error) {
    throw thrown ?? error;
  }
}
