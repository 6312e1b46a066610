import { isRecord } from "@svcbind/mapper-sdk/internal";
import { parseAnnotation } from "./parse-annotation.js";
import { quote, type Rule } from "./rule.js";

export const PREFIX = "service.binding";

/** An annotation or a descriptor. It is parsed late, so that a malformed one can be overridden. */
export interface Declaration {
  /** The annotation's key, by which a later one overrides it. */
  key: string;
  /** How messages quote it, and say where it stands. */
  label: string;
  parse(): Rule;
}

export function isBindingKey(key: string): boolean {
  return key === PREFIX || key.startsWith(`${PREFIX}/`);
}

export function declaredByAnnotations(annotations: unknown, place: string): Declaration[] {
  return Object.entries(isRecord(annotations) ? annotations : {})
    .filter(([key]) => isBindingKey(key))
    .map(([key, value]) => ({
      key,
      label: `annotation ${quote(`${key}: ${String(value)}`)} ${place}`,
      parse: () => parseAnnotation(key.slice(PREFIX.length + 1), String(value)),
    }));
}
