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

/** Whether nothing is too deep or rounded, as is nearly always so. This allocates nothing, which `walk` must. */
function isPlain(value: unknown, depth: number): boolean {
  if (!isContainer(value)) return typeof value !== "number" || !hasLostDigits(value);
  if (depth === MAX_JSON_DEPTH) return false;
  if (Array.isArray(value)) {
    for (const item of value) if (!isPlain(item, depth + 1)) return false;
  } else for (const key in value) if (!isPlain(value[key], depth + 1)) return false;
  return true;
}

/** `JSON.parse`, but integers beyond 2^53 become bigints, and nothing nests deeper than `MAX_JSON_DEPTH`. */
export function parseJson(text: string): unknown {
  const value: unknown = JSON.parse(text);
  return isPlain(value, 0) ? value : parseWithCare(text);
}

// Libraries that keep digits are recursive, and the built-in parser is not. So long integers cross it as marked strings.
function parseWithCare(validText: string): unknown {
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
