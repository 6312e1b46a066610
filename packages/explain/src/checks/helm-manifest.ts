import { gunzipSync } from "node:zlib";
import { groupKind, isRecord, SECRET, textAt, type KubeObject } from "@svcbind/kube";
import { ownEntries } from "@svcbind/mapper-sdk/internal";
import { loadAll } from "js-yaml";
import type { Inspection } from "../inspection.js";

const MAX_RELEASE_BYTES = 32 * 2 ** 20;

function manifestsIn(release: KubeObject): unknown[] {
  try {
    const packed = Buffer.from(ownEntries(release)?.text("release") ?? "", "base64");
    const record: unknown = JSON.parse(gunzipSync(packed, { maxOutputLength: MAX_RELEASE_BYTES }).toString());
    if (textAt(record, "apply_method") === "ssa") return [];
    return loadAll(textAt(record, "manifest") ?? "", null, { json: true });
  } catch {
    // It is only the source of a warning, and anybody may have made a Secret with these labels.
    return [];
  }
}

/**
 * The workload as its Helm chart rendered it, from the Secret in which Helm keeps the release. Undefined for a
 * release that Helm applies on the server, where a null erases nothing of ours.
 */
export async function helmManifest(
  workload: KubeObject,
  inspection: Inspection,
): Promise<KubeObject | undefined> {
  const name = workload.metadata.annotations?.["meta.helm.sh/release-name"];
  if (!name) return undefined;
  const selector = { matchLabels: { owner: "helm", status: "deployed", name } };
  const releases =
    (await inspection.list("the Helm release", SECRET, workload.metadata.namespace, selector)) ?? [];
  return releases
    .flatMap(manifestsIn)
    .filter((each): each is KubeObject => isRecord(each) && typeof each.apiVersion === "string")
    .find(
      (each) =>
        groupKind(each) === groupKind(workload) &&
        textAt(each, "metadata", "name") === workload.metadata.name,
    );
}
