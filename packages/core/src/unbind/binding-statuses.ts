import { setTimeout as sleep } from "node:timers/promises";
import {
  conditionOf,
  hasStatus,
  isObserved,
  withFindings,
  type Client,
  type KubeObject,
} from "@svcbind/kube";
import { BINDING_KINDS, bindingKindOf } from "../api/service-binding.js";

const PROBE_INTERVAL_MS = 250;
const UNBOUND = "Unbound";

export async function listBindings(
  client: Client,
  scopes: readonly (string | undefined)[],
): Promise<KubeObject[]> {
  const bindings: KubeObject[] = [];
  for (const namespace of scopes) {
    for (const kind of BINDING_KINDS) {
      try {
        for await (const { items } of client.pages(kind, { namespace })) bindings.push(...items);
      } catch (error) {
        if (!hasStatus(error, 404)) throw error;
      }
    }
  }
  return bindings.filter(({ metadata }) => !metadata.deletionTimestamp);
}

async function patchStatus(client: Client, binding: KubeObject, status: object): Promise<void> {
  try {
    await client.patch(bindingKindOf(binding), binding.metadata, { status }, "status");
  } catch (error) {
    if (!hasStatus(error, 404)) throw error;
  }
}

/**
 * A namespace in which a controller still serves bindings, if there is one. A core may hold no Lease and run anywhere,
 * so this asks it: one binding in each namespace loses its `observedGeneration`, which a core writes back at once.
 */
export async function findServedNamespace(
  client: Client,
  bindings: readonly KubeObject[],
  seconds: number,
): Promise<string | undefined> {
  const probes = [...new Map(bindings.map((binding) => [binding.metadata.namespace, binding])).values()];
  for (const probe of probes) await patchStatus(client, probe, { observedGeneration: null });

  for (const deadline = Date.now() + seconds * 1000; probes.length > 0 && Date.now() < deadline;) {
    await sleep(PROBE_INTERVAL_MS);
    for (const probe of probes) {
      const live = await client.find(bindingKindOf(probe), probe.metadata);
      if (live && isObserved(live)) return live.metadata.namespace;
    }
  }
  return undefined;
}

/** With no controller left, a binding would say Ready for ever. */
export async function markUnbound(client: Client, binding: KubeObject): Promise<void> {
  if (conditionOf(binding)?.reason === UNBOUND) return;
  const message = "svcbind unbind has removed the projection; run the core to bind again";
  const ready = { type: "Ready", status: "False", reason: UNBOUND, message } as const;
  await patchStatus(client, binding, { conditions: withFindings(binding, [ready], new Date()) });
}
