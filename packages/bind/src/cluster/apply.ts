import {
  conditionOf,
  hasStatus,
  isObserved,
  resourcePath,
  StartupError,
  type KubeObject,
  type PatchOperation,
} from "@svcbind/kube";
import { waitUntil, type Session } from "./session.js";

export type Change = "created" | "configured" | "unchanged";

/** What a controller says while its cache has yet to show the link before. */
const CATCHING_UP = new Set([
  "ServiceNotFound",
  "ServiceMissingBinding",
  "SecretNotFound",
  "DirectoryMismatch",
]);

/** The spec is replaced, so that no field outlives the plan. Other people's labels and annotations stay. */
function patchTo(object: KubeObject, live: KubeObject): PatchOperation[] {
  return [
    { op: "test", path: "/metadata/generation", value: live.metadata.generation },
    { op: "add", path: "/spec", value: object.spec },
    ...(live.metadata.annotations || !object.metadata.annotations
      ? []
      : [{ op: "add", path: "/metadata/annotations", value: {} }]),
    ...Object.entries(object.metadata.annotations ?? {}).map(([key, value]) => ({
      op: "add",
      path: `/metadata/annotations/${key.replace("/", "~1")}`,
      value,
    })),
  ];
}

async function write(
  { client, discovery }: Session,
  object: KubeObject,
  live: KubeObject | undefined,
  dryRun?: "All",
): Promise<Change> {
  const resource = await discovery.resolve(object);
  const { namespace, name } = object.metadata;
  // An older CRD would drop a field in silence, and with it a flag.
  const query = { dryRun, fieldValidation: "Strict" };
  if (!live) {
    await client.request("POST", resourcePath(resource, namespace), { body: object, query });
    return "created";
  }
  const { metadata } = await client.request<KubeObject>("PATCH", resourcePath(resource, namespace, name), {
    body: patchTo(object, live),
    query,
    contentType: "application/json-patch+json",
  });
  const isSame =
    metadata.generation === live.metadata.generation &&
    Object.entries(object.metadata.annotations ?? {}).every(
      ([key, value]) => live.metadata.annotations?.[key] === value,
    );
  return isSame ? "unchanged" : "configured";
}

/** Asks the API server whether it would take them all, and gives those that exist. Throws ApiError or StartupError. */
export function tryAll(
  session: Session,
  resources: readonly KubeObject[],
): Promise<(KubeObject | undefined)[]> {
  return Promise.all(
    resources.map(async (object) => {
      const live = await session.client.find(await session.discovery.resolve(object), object.metadata);
      await write(session, object, live, "All").catch((error: unknown) => {
        if (!hasStatus(error, 400)) throw error;
        throw new StartupError(
          `the cluster refused: ${error.message}; if its CRDs are older than this command, upgrade svcbind there`,
        );
      });
      return live;
    }),
  );
}

/** Waits for a controller's verdict on the object's present spec. Undefined if none came. */
export async function readinessOf(
  { client, discovery }: Session,
  object: KubeObject,
  isInputReady: boolean,
  signal: AbortSignal,
): Promise<boolean | undefined> {
  const resource = await discovery.resolve(object);
  let isReady: boolean | undefined;
  await waitUntil(async () => {
    const live = await client.get(resource, object.metadata);
    const { status = "Unknown", reason = "" } = (isObserved(live) && conditionOf(live)) || {};
    isReady = status === "Unknown" ? undefined : status === "True";
    return isReady === true || (isReady === false && !(isInputReady && CATCHING_UP.has(reason)));
  }, signal);
  return isReady;
}

/**
 * The API server is asked about all of them first, so that a refusal of the last leaves none behind. Each is written
 * once the one before has settled, so that the workload rolls out once.
 */
export async function* applyAll(
  session: Session,
  resources: readonly KubeObject[],
  signal: AbortSignal,
): AsyncGenerator<[KubeObject, Change]> {
  const existing = await tryAll(session, resources);
  let isInputReady = false;
  for (const [index, object] of resources.entries()) {
    yield [object, await write(session, object, existing[index])];
    isInputReady = (await readinessOf(session, object, isInputReady, signal)) === true;
  }
}
