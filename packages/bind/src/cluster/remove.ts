import { secretReferences } from "@svcbind/explain";
import { hasStatus, textAt, type KubeObject } from "@svcbind/kube";
import { bindingNameOf } from "@svcbind/mapper-sdk/internal";
import { listAll } from "../lookups.js";
import type { Pairing } from "../request.js";
import type { UnbindPlan } from "../unbind.js";
import { lookAround, waitUntil, type Session } from "./session.js";

const POD = { apiVersion: "v1", kind: "Pod" };

export type Removal = { deleted: KubeObject } | { kept: KubeObject; readers: KubeObject[] };

const isOver = (object: KubeObject): boolean =>
  object.metadata.deletionTimestamp !== undefined ||
  ["Succeeded", "Failed"].includes(textAt(object, "status", "phase") ?? "");

async function remove({ client, discovery }: Session, object: KubeObject): Promise<void> {
  const { resourceVersion: _, ...target } = object.metadata;
  await client.delete(await discovery.resolve(object), target).catch((error: unknown) => {
    if (!hasStatus(error, 404)) throw error;
  });
}

/** A mapper's Secret goes with it, so it stays until no Pod that could yet restart reads that. */
export async function* removeAll(
  session: Session,
  { namespace, workload }: Pairing,
  { binding, mappers }: UnbindPlan,
  signal: AbortSignal,
): AsyncGenerator<Removal> {
  if (binding) {
    await remove(session, binding);
    yield { deleted: binding };
  }
  const secrets = mappers.map(bindingNameOf);
  let readers: KubeObject[] = [];
  const isUnread = async (): Promise<boolean> => {
    const running = await listAll((await lookAround(session)).reader, [workload, POD], namespace);
    readers = running.filter(
      (each) => !isOver(each) && secretReferences(each).some(({ secret }) => secrets.includes(secret)),
    );
    return readers.length === 0;
  };
  const isFree = mappers.length === 0 || (await waitUntil(isUnread, signal));
  for (const mapper of mappers) {
    if (isFree) await remove(session, mapper);
    yield isFree ? { deleted: mapper } : { kept: mapper, readers };
  }
}
