import { byAge, groupKind, type KubeObject, type Reader, type Resource, type TypeRef } from "@svcbind/kube";
import { targetOf } from "../binding/target.js";
import { asProblem, isProblem, type Problem } from "../problem.js";
import type { Context } from "./context.js";
import type { Tracked } from "./ledger.js";

/** A workload, and the version of its API through which it was read. */
export interface Subject {
  resource: Resource;
  workload: KubeObject;
}

/** The first version that can be read, of those that the bindings name, oldest first, and the one last used. */
async function chooseVersion(
  tracked: Tracked,
  bindings: KubeObject[],
  reader: Reader,
): Promise<Resource | Problem> {
  const named = bindings.toSorted(byAge).map((binding): TypeRef => targetOf(binding));
  for (const { apiVersion, kind } of named.filter((type) => groupKind(type) === groupKind(tracked.type))) {
    const resource = await reader.resource({ apiVersion, kind }, tracked.namespace).catch(asProblem);
    if (!isProblem(resource)) return resource;
  }
  return reader.resource(tracked.type, tracked.namespace).catch(asProblem);
}

/** Those that name the workload, and those that selected it when it was last seen. */
export function knownBindings(
  { type, namespace, name, outcomes }: Tracked,
  { index }: Context,
): KubeObject[] {
  const naming = index
    .targeting({ ...type, metadata: { namespace, name } })
    .filter((binding) => targetOf(binding).name);
  const selecting = [...outcomes.keys()]
    .flatMap((key) => index.get(namespace, key) ?? [])
    .filter(({ target }) => target.selector);
  return [...naming, ...selecting.map(({ binding }) => binding)];
}

async function read(
  tracked: Tracked,
  bindings: KubeObject[],
  reader: Reader,
): Promise<Subject | Problem | undefined> {
  const resource = await chooseVersion(tracked, bindings, reader);
  if (isProblem(resource)) return resource;
  const { namespace, name } = tracked;
  tracked.type = { apiVersion: resource.apiVersion, kind: resource.kind };
  try {
    const workload = await reader.get({ ...tracked.type, namespace, name });
    return workload && { resource, workload };
  } catch (error) {
    return asProblem(error);
  }
}

/** The workload, through the version that its oldest binding names. */
export async function locate(
  tracked: Tracked,
  reader: Reader,
  context: Context,
): Promise<Subject | Problem | undefined> {
  const found = await read(tracked, knownBindings(tracked, context), reader);
  if (!found || isProblem(found)) return found;
  const bindings = context.index.targeting(found.workload);
  const isAgreed = bindings.every((binding) => targetOf(binding).apiVersion === found.resource.apiVersion);
  return isAgreed ? found : read(tracked, bindings, reader);
}
