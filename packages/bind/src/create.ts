import { setTimeout as sleep } from "node:timers/promises";
import {
  conditionOf,
  Discovery,
  isObserved,
  resourcePath,
  type Client,
  type KubeObject,
} from "@svcbind/kube";

const POLL_MS = 100;

export type Change = "created" | "configured" | "unchanged";

async function write(
  client: Client,
  discovery: Discovery,
  object: KubeObject,
  dryRun?: "All",
): Promise<Change> {
  const resource = await discovery.resolve(object);
  const { namespace, name } = object.metadata;
  const existing = await client.find(resource, object.metadata);
  const options = { body: object, query: { dryRun } };
  if (!existing) {
    await client.request("POST", resourcePath(resource, namespace), options);
    return "created";
  }
  const { metadata } = await client.request<KubeObject>("PATCH", resourcePath(resource, namespace, name), {
    ...options,
    contentType: "application/merge-patch+json",
  });
  const wish = ({ generation, annotations }: KubeObject["metadata"]): string =>
    JSON.stringify([generation, annotations]);
  return wish(metadata) === wish(existing.metadata) ? "unchanged" : "configured";
}

/** The API server is asked about all of them first, so that a refusal of the last leaves none behind. */
export async function* createAll(
  client: Client,
  resources: readonly KubeObject[],
): AsyncGenerator<[KubeObject, Change]> {
  const discovery = new Discovery(client);
  for (const object of resources) await write(client, discovery, object, "All");
  for (const object of resources) yield [object, await write(client, discovery, object)];
}

/** Waits until the last resource is Ready, or the first one that is not has said why, or the time is up. */
export async function waitForOutcome(
  client: Client,
  resources: readonly KubeObject[],
  seconds: number,
): Promise<void> {
  const discovery = new Discovery(client);
  const deadline = performance.now() + seconds * 1000;
  for (const [index, object] of resources.entries()) {
    const resource = await discovery.resolve(object);
    for (;;) {
      const live = await client.get(resource, object.metadata);
      const ready = isObserved(live) ? conditionOf(live) : undefined;
      if (ready?.status === "True") break;
      // The one before it has only just become Ready.
      const isCatchingUp =
        index > 0 &&
        conditionOf(live, "ServiceAvailable")?.status === "False" &&
        ready?.reason !== "Forbidden";
      if ((ready?.status === "False" && !isCatchingUp) || performance.now() > deadline) return;
      await sleep(POLL_MS);
    }
  }
}
