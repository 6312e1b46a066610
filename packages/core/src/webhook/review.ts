import { FIELD_MANAGER } from "@svcbind/conventions";
import {
  fieldAt,
  isRecord,
  messageOf,
  stringifyJson,
  textAt,
  type KubeObject,
  type Logger,
  type PatchOperation,
} from "@svcbind/kube";
import { admit, type Admission } from "./admit.js";
import type { PreparedBindings } from "./prepared-bindings.js";
import type { Turns } from "./turns.js";

const REVIEW = { apiVersion: "admission.k8s.io/v1", kind: "AdmissionReview" };

/** What reviews share. */
export interface ReviewContext {
  bindings: Pick<PreparedBindings, "of" | "settle">;
  turns: Turns;
  log: Logger;
}

/** An object that is being created need not have its namespace yet. */
function workloadIn(request: unknown, field: "object" | "oldObject"): KubeObject | undefined {
  const object = fieldAt(request, field);
  if (!isRecord(object) || !isRecord(object.metadata)) return undefined;
  return {
    ...object,
    metadata: { ...object.metadata, namespace: textAt(request, "namespace") },
  } as KubeObject;
}

async function decide(
  request: unknown,
  bytes: number,
  { bindings, turns }: ReviewContext,
): Promise<Admission> {
  const workload = workloadIn(request, "object");
  // The core's own updates pass untouched, because it may be removing a binding whose deletion we have not seen yet.
  const isFromCore =
    textAt(request, "options", "fieldManager") === FIELD_MANAGER && fieldAt(request, "oldObject");
  if (!workload || isFromCore || textAt(request, "subResource")) return { patch: [] };
  const stored = workloadIn(request, "oldObject");
  await bindings.settle(workload);
  return turns.take(workload.metadata.namespace ?? "", bytes, () =>
    admit(workload, stored, bindings.of(workload)),
  );
}

function answer(uid: string, patch: PatchOperation[]): object {
  const mutation = patch.length > 0 && {
    patchType: "JSONPatch",
    patch: Buffer.from(stringifyJson(patch)).toString("base64"),
  };
  return { ...REVIEW, response: { uid, allowed: true, ...mutation } };
}

/** Answers an AdmissionReview that was `bytes` long, and always allows. Undefined if the body is something else. */
export async function review(
  body: unknown,
  bytes: number,
  context: ReviewContext,
): Promise<object | undefined> {
  const { log } = context;
  const request = fieldAt(body, "request");
  const uid = textAt(request, "uid");
  if (!uid || textAt(body, "apiVersion") !== REVIEW.apiVersion) return undefined;

  const { patch, whyUnchanged } = await decide(request, bytes, context).catch(
    (error: unknown): Admission => ({
      patch: [],
      whyUnchanged: messageOf(error),
    }),
  );
  const subject = {
    kind: textAt(request, "kind", "kind"),
    namespace: textAt(request, "namespace"),
    name: textAt(request, "name") ?? textAt(request, "object", "metadata", "generateName"),
  };
  if (whyUnchanged) log.warn(subject, `admitted unchanged: ${whyUnchanged}`);
  else log.debug(subject, patch.length > 0 ? "bound" : "admitted unchanged");
  return answer(uid, patch);
}
