import { X509Certificate } from "node:crypto";
import type { KubeObject } from "@svcbind/mapper-sdk";
import { Absence } from "./absence.js";
import type { Paths } from "./paths.js";
import type { Edit } from "./spec.js";

const LONGEST_NAME = 253;

function isObjectName(text: string): boolean {
  return text.length <= LONGEST_NAME && text.split(".").every((part) => /^(?!-)[-a-z0-9]+(?<!-)$/.test(part));
}

function joinedByHyphens(text: string, separator: RegExp): string {
  return text
    .toLowerCase()
    .split(separator)
    .filter((part) => part !== "")
    .join("-");
}

/** The binding's `tls-mode` for a server with this certificate. */
function tlsModeOf(certificate: string, host: string): string | undefined {
  try {
    return new X509Certificate(certificate).checkHost(host, { subject: "never" }) ? "require" : "verify-ca";
  } catch {
    return undefined;
  }
}

const CONVERSIONS: Record<NonNullable<Edit["convert"]>, (text: string) => string> = {
  lower: (text) => text.toLowerCase(),
  upper: (text) => text.toUpperCase(),
  trim: (text) => text.trim(),
  dnsName: (text) => joinedByHyphens(text, /[^a-z0-9.-]+/),
  objectName: (text) =>
    isObjectName(text) ? text : joinedByHyphens(text, /[^a-z0-9]+/).slice(0, LONGEST_NAME),
  dottedName: (text) => {
    if (isObjectName(text)) return text;
    const name = joinedByHyphens(text.slice(0, LONGEST_NAME), /[^a-z0-9.]+/);
    return name.replace(/^[-.]+|[-.]+$/g, "");
  },
  serviceName: (text) =>
    (
      text
        .toLowerCase()
        .replaceAll("_", "-")
        .match(/[a-z](?:[-a-z0-9]*[a-z0-9])?/g) ?? []
    ).join(""),
};

/** Gives undefined where an edit leaves no value. */
export type Transform = (text: string) => string | undefined;

export function compileTransform(
  edits: readonly Edit[] = [],
  owner: string,
  { paths, service }: { paths: Paths; service: KubeObject },
): Transform {
  const compileEdit = (edit: Edit): Transform => {
    const { convert, replace, before, after, afterLast, lookup } = edit;
    if (convert !== undefined) return CONVERSIONS[convert];
    if (lookup !== undefined) return (text) => (Object.hasOwn(lookup, text) ? lookup[text] : undefined);
    if (edit.tlsModeFor !== undefined) {
      const hostIn = paths.path(owner, edit.tlsModeFor);
      return (text) => {
        const host = hostIn(service);
        return host instanceof Absence ? undefined : tlsModeOf(text, host);
      };
    }
    if (replace !== undefined) {
      const replacementIn =
        edit.withPath === undefined ? () => edit.with ?? "" : paths.path(owner, edit.withPath);
      return (text) => {
        const replacement = replacementIn(service);
        if (replacement instanceof Absence) return undefined;
        const parts = text.split(replace);
        // Charged before it is made, since replacements could grow a text without bound.
        paths.charge(owner, (parts.length - 1) * replacement.length);
        return parts.join(replacement);
      };
    }
    const separator = before ?? after ?? afterLast ?? "";
    return (text) => {
      const at = afterLast === undefined ? text.indexOf(separator) : text.lastIndexOf(separator);
      if (at < 0) return undefined;
      return before === undefined ? text.slice(at + separator.length) : text.slice(0, at);
    };
  };

  const steps = edits.map(compileEdit);
  return (text) =>
    steps.reduce<string | undefined>((result, step) => {
      if (result === undefined) return undefined;
      paths.charge(owner, result.length);
      return step(result);
    }, text);
}
