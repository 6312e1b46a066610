import { compareText, isSecret, textAt, type KubeObject } from "@svcbind/kube";
import * as z from "zod";
import { LIMITS } from "../../contract/limits.js";
import {
  annotationOf,
  GRANTS_ANNOTATION,
  parseAnnotation,
  parseJson,
  REVOKED_ANNOTATION,
} from "../output/provenance.js";

export const REVOKED = "Revoked";

/** By root. */
export type Epochs = Record<string, number>;

/**
 * Where an output's borrowed entries came from. A root is the Secret through which entries enter a namespace,
 * named `namespace/name`, and its epoch grows each time that entries are withdrawn from it. Every output records
 * the epochs that it was made under. So a mapper that is broken or paused, or was not running, can still tell
 * that what it holds has been withdrawn.
 */
export interface GrantRecord {
  epochs: Epochs;
  /** On a root: entries that its source has dropped, and that a last good output downstream may still hold. */
  dropped?: string[] | undefined;
}

const recordSchema = z.object({
  epochs: z
    .record(z.string(), z.int())
    .refine((epochs) => Object.keys(epochs).length <= LIMITS.upstreamMappers),
  dropped: z.array(z.string()).optional(),
});

export const isEmptied = (object: KubeObject): boolean =>
  isSecret(object) && annotationOf(object, REVOKED_ANNOTATION) !== undefined;

export function grantsOf(secret: KubeObject | undefined): GrantRecord {
  return parseAnnotation(secret, GRANTS_ANNOTATION, recordSchema) ?? { epochs: {} };
}

/** The copy of an import's record in its status, which stands in for a Secret that is lost. */
export function publishedGrantsOf(bindingImport: KubeObject): GrantRecord {
  return parseJson(textAt(bindingImport, "status", "grantRecord"), recordSchema) ?? { epochs: {} };
}

export function formatGrants({ epochs, dropped = [] }: GrantRecord): string | undefined {
  const sorted = Object.entries(epochs).sort(([a], [b]) => compareText(a, b));
  if (sorted.length === 0) return undefined;
  return JSON.stringify({ epochs: Object.fromEntries(sorted), ...(dropped.length > 0 && { dropped }) });
}

/** The oldest epoch of each root behind these Secrets. Roots further away are known by the nearest one's epoch. */
export function epochsBehind(secrets: Iterable<KubeObject>): Epochs {
  const oldest = new Map<string, number>();
  for (const secret of secrets) {
    for (const [root, epoch] of Object.entries(grantsOf(secret).epochs)) {
      if (root.startsWith(`${secret.metadata.namespace}/`))
        oldest.set(root, Math.min(epoch, oldest.get(root) ?? epoch));
    }
  }
  return Object.fromEntries(oldest);
}
