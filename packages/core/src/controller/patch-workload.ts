import {
  resourcePath,
  type ApiError,
  type Client,
  type KubeObject,
  type PatchOperation,
  type Resource,
} from "@svcbind/kube";
import { ownershipPatch } from "./field-ownership.js";

const MAX_QUOTE_LENGTH = 400;

/** Patches this very version of a workload. Throws 409, or 422 if the patch no longer fits, when there is a later one. */
export function patchWorkload(
  client: Client,
  resource: Resource,
  { metadata }: KubeObject,
  patch: readonly PatchOperation[],
  { dryRun = false } = {},
): Promise<KubeObject> {
  return client.request("PATCH", resourcePath(resource, metadata.namespace, metadata.name), {
    query: { dryRun: dryRun ? "All" : undefined },
    body: [{ op: "replace", path: "/metadata/resourceVersion", value: metadata.resourceVersion }, ...patch],
    contentType: "application/json-patch+json",
  });
}

/**
 * Gives up the fields that would conflict with the owner's server-side apply, and gives the workload as it then is.
 * `answer` is the server's own copy of the workload, since a cache holds no field sets.
 */
export async function trimOwnership(
  client: Client,
  resource: Resource,
  answer: KubeObject,
): Promise<KubeObject> {
  const patch = ownershipPatch(answer);
  return patch.length > 0 ? patchWorkload(client, resource, answer, patch) : answer;
}

/** The server may quote whole parts of the workload, and literal variables can hold passwords. */
export function quoteRefusal({ message }: ApiError): string {
  const brief = message.replace(/\{.*\}/s, "{…}").replaceAll(/[\s\p{Cc}]+/gu, " ");
  return brief.length > MAX_QUOTE_LENGTH ? `${brief.slice(0, MAX_QUOTE_LENGTH)}…` : brief;
}
