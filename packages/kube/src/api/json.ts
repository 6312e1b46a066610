import { randomUUID } from "node:crypto";
import { stringify } from "lossless-json";
import { NotReady } from "../errors.js";
import { describeRef, type KubeObject } from "../objects.js";

/** Kubernetes stores 10,000 levels, which overflows the stack of any code that copies or compares the object. */
export const MAX_JSON_DEPTH = 512;

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|[-\d][\d.eE+-]*/g;
const INTEGER = /^-?\d+$/;

function tooDeep(subject: string): NotReady {
  return new NotReady("ObjectTooDeep", {
    cause: `${subject} nests lists or maps more than ${MAX_JSON_DEPTH} levels deep`,
    fix: "flatten it, or keep the nested part in a string",
  });
}

/** Stands where a value was too deep. It cannot be written, so a cut object never replaces a whole one. */
const CUT = Object.freeze({
  toJSON(): never {
    throw tooDeep("an object");
  },
});
const holdsCut = new WeakSet<object>();

const isContainer = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null;
const hasLostDigits = (value: unknown): boolean => Number.isInteger(value) && !Number.isSafeInteger(value);

/** Passes each scalar through `convert`, in place, and cuts off what is too deep. */
function walk(value: unknown, convert: (scalar: unknown) => unknown, depth = 0): unknown {
  if (!isContainer(value)) return convert(value);
  if (depth === MAX_JSON_DEPTH) return CUT;
  for (const key of Array.isArray(value) ? value.keys() : Object.keys(value)) {
    const child = value[key];
    const walked = walk(child, convert, depth + 1);
    if (walked !== child) value[key] = walked;
    if (walked === CUT || (isContainer(walked) && holdsCut.has(walked))) holdsCut.add(value);
  }
  return value;
}

/** `JSON.parse`, but integers beyond 2^53 become bigints, and nothing nests deeper than `MAX_JSON_DEPTH`. */
export function parseJson(text: string): unknown {
  let isRounded = false;
  const value = walk(JSON.parse(text), (scalar) => {
    isRounded ||= hasLostDigits(scalar);
    return scalar;
  });
  return isRounded ? parseWithBigints(text) : value;
}

// Libraries that keep digits are recursive, and the built-in parser is not. So long integers cross it as marked strings.
function parseWithBigints(validText: string): unknown {
  const mark = randomUUID();
  const marked = validText.replace(STRING_OR_NUMBER, (token) =>
    INTEGER.test(token) && hasLostDigits(Number(token)) ? `"${mark}${token}"` : token,
  );
  return walk(JSON.parse(marked), (scalar) =>
    typeof scalar === "string" && scalar.startsWith(mark) ? BigInt(scalar.slice(mark.length)) : scalar,
  );
}

/** Throws NotReady (`ObjectTooDeep`) if `parseJson` cut the object's content. In `metadata` only field sets can be deep. */
export function assertUncut(object: KubeObject): void {
  if (!holdsCut.has(object)) return;
  const isCut = ([field, value]: [string, unknown]): boolean =>
    field !== "metadata" && isContainer(value) && holdsCut.has(value);
  if (Object.entries(object).some(isCut))
    throw tooDeep(describeRef({ kind: object.kind, name: object.metadata.name }));
}

/** `JSON.stringify`, but bigints keep their digits. The slow writer runs only where one occurs. */
export function stringifyJson(value: unknown, indent?: number): string {
  try {
    return JSON.stringify(value, undefined, indent) ?? "null";
  } catch {
    return stringify(value, undefined, indent) ?? "null";
  }
}
