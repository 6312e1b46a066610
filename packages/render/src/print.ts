import { compareText, isRecord, stringifyJson, type KubeObject } from "@svcbind/kube";
import { Document, visit } from "yaml";
import { unicodeEscape } from "@svcbind/conventions";
import { resolvePlain } from "./read/scalars.js";

export type Format = "yaml" | "json";

/** kubectl refuses these, or takes them for line breaks, unless they are escaped. Neither writer does so. */
const NEEDS_ESCAPE = /[\x7f-\x9f\u2028\u2029\uFEFF\uFFFE\uFFFF]/g;

function withSortedKeys(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withSortedKeys);
  if (!isRecord(value)) return value;
  const fields = Object.entries(value).sort(([a], [b]) => compareText(a, b));
  return Object.fromEntries(fields.map(([key, field]) => [key, withSortedKeys(field)]));
}

function toYaml(value: unknown): string {
  const document = new Document(value, { schema: "core", compat: "yaml-1.1", aliasDuplicateObjects: false });
  visit(document, {
    Scalar(_, scalar) {
      const text = scalar.value;
      if (typeof text !== "string") return;
      const isMisread = resolvePlain(text) !== text || text === "<<" || text === "=";
      // Readers disagree on blocks with tabs, or that begin or end with blanks.
      if (isMisread || /\t|^\s|\s\s$/.test(text) || text.search(NEEDS_ESCAPE) >= 0)
        scalar.type = "QUOTE_DOUBLE";
    },
  });
  return document.toString({ lineWidth: 0, indentSeq: false, doubleQuotedAsJSON: true });
}

/** A `v1` `List`, with keys in order as kubectl prints them. */
export function printList(items: readonly KubeObject[], format: Format): string {
  const list = { apiVersion: "v1", kind: "List", items: withSortedKeys(items) };
  const text = format === "json" ? `${stringifyJson(list, 2)}\n` : toYaml(list);
  return text.replace(NEEDS_ESCAPE, unicodeEscape);
}
