import {
  ApiError,
  Discovery,
  groupResource,
  hasStatus,
  NotReady,
  refOf,
  StartupError,
  type Client,
  type KubeObject,
  type ObjectRef,
  type Resource,
} from "@svcbind/kube";
import { patchableKinds } from "../controller/patchable-kinds.js";
import { patchWorkload, quoteRefusal, trimOwnership } from "../controller/patch-workload.js";
import { boundCandidates } from "../controller/sweep.js";
import { builtInMapping } from "../mapping/sources.js";
import { jsonPatch } from "../projection/patch.js";
import { readRecord } from "../projection/record.js";
import { unproject } from "../projection/unproject.js";
import { findServedNamespace, listBindings, markUnbound } from "./binding-statuses.js";

export interface UnbindOptions {
  /** Empty means all. */
  namespaces?: readonly string[] | undefined;
  /** The API server checks each change, and keeps none. */
  dryRun?: boolean | undefined;
  /** How long to wait for a sign of a running core. Default: 5. */
  probeSeconds?: number | undefined;
}

/** A workload that was unbound, or else what stood in the way, of one workload or of a whole kind. */
export type Unbinding =
  { workload: ObjectRef; bindings: string[] } | { workload?: ObjectRef; failure: string };

const ATTEMPTS = 5;

/** The bindings that were removed. Undefined if the workload has none of its own. */
async function unbind(
  client: Client,
  resource: Resource,
  listed: KubeObject,
  dryRun: boolean,
): Promise<string[] | undefined> {
  const mapping = builtInMapping(resource);
  let workload: KubeObject | undefined = listed;
  for (let attempt = 1; workload; attempt++) {
    const patch = jsonPatch(workload, unproject(workload, mapping));
    if (patch.length === 0) break;
    try {
      const answer = await patchWorkload(client, resource, workload, patch, { dryRun });
      if (readRecord(answer, mapping))
        throw new NotReady("ProjectionContested", "an admission webhook binds it again");
      if (!dryRun) await trimOwnership(client, resource, answer);
      return readRecord(workload, mapping)?.bindings.map(({ binding }) => binding) ?? [];
    } catch (error) {
      if (attempt === ATTEMPTS || !hasStatus(error, 404, 409, 422)) throw error;
      workload = await client.find(resource, listed.metadata);
    }
  }
  return undefined;
}

function failureOf(error: unknown): string {
  if (error instanceof ApiError) return quoteRefusal(error);
  if (error instanceof NotReady) return error.message;
  throw error;
}

async function* unbindKind(
  client: Client,
  resource: Resource,
  namespace: string | undefined,
  dryRun: boolean,
): AsyncGenerator<Unbinding> {
  let workloads: KubeObject[];
  try {
    workloads = await client.list(resource, { namespace, ...boundCandidates(resource) });
  } catch (error) {
    yield { failure: `${groupResource(resource)} cannot be listed: ${failureOf(error)}` };
    return;
  }
  for (const workload of workloads) {
    try {
      const bindings = await unbind(client, resource, workload, dryRun);
      if (bindings) yield { workload: refOf(workload), bindings };
    } catch (error) {
      yield { workload: refOf(workload), failure: failureOf(error) };
    }
  }
}

async function* unbindScope(
  client: Client,
  namespace: string | undefined,
  dryRun: boolean,
): AsyncGenerator<Unbinding> {
  const { resources, unavailable } = await patchableKinds(client, new Discovery(client), namespace);
  for (const resource of resources) yield* unbindKind(client, resource, namespace, dryRun);
  for (const api of unavailable)
    yield { failure: `${api} does not answer, so its workloads were not checked` };
}

/**
 * Removes every projection from every workload that the client may patch. If all goes well, the bindings say `Unbound`.
 * Throws StartupError, before any workload is written, if a core is running: it would bind them all again.
 */
export async function* unbindAll(
  client: Client,
  { namespaces = [], dryRun = false, probeSeconds = 5 }: UnbindOptions = {},
): AsyncGenerator<Unbinding> {
  const scopes = namespaces.length > 0 ? [...new Set(namespaces)] : [undefined];
  const bindings = dryRun ? [] : await listBindings(client, scopes);
  const served = await findServedNamespace(client, bindings, probeSeconds);
  if (served) {
    throw new StartupError(
      `a controller still serves the bindings in the namespace "${served}", and would bind again; stop the core and the webhook first`,
    );
  }

  let isComplete = true;
  for (const namespace of scopes) {
    for await (const result of unbindScope(client, namespace, dryRun)) {
      isComplete &&= !("failure" in result);
      yield result;
    }
  }
  if (isComplete) for (const binding of bindings) await markUnbound(client, binding);
}
