import { serviceBindingKind } from "@svcbind/core";
import { WORKLOAD_KINDS } from "@svcbind/explain";
import { describeRef, StartupError, type KubeObject } from "@svcbind/kube";
import { namedRef } from "@svcbind/mapper-sdk/internal";
import {
  directoryOf,
  earlierBindings,
  isMadeFromTemplate,
  listConsumers,
  mappersTowards,
  usersOf,
  type EarlierBinding,
  type Mappers,
} from "./chains.js";
import { IMPORT, RECIPE } from "./kinds.js";
import { usualName } from "./plan/names.js";
import { findBindings } from "./plan/survey.js";
import { describeTarget, isSame, type Pairing, type Surroundings } from "./request.js";

export interface UnbindPlan {
  /** Undefined if it has gone already, and left its mappers. */
  binding: KubeObject | undefined;
  /** What nothing else uses, from the binding towards the service. */
  mappers: KubeObject[];
  kept: { mapper: KubeObject; because: string }[];
}

function choose({ name, service }: Pairing, found: readonly EarlierBinding[]): EarlierBinding | undefined {
  const named = found.find(({ binding }) => directoryOf(binding) === (name ?? service.name));
  if (named || name !== undefined || found.length <= 1)
    return named ?? (name === undefined ? found[0] : undefined);
  const names = found.map(({ binding }) => directoryOf(binding)).join(", ");
  throw new StartupError(`${describeRef(service)} is bound several times; choose one with --name: ${names}`);
}

async function leftovers(pairing: Pairing, { reader }: Surroundings): Promise<Mappers | undefined> {
  const name = usualName(pairing);
  return (
    (await mappersTowards(pairing, { ...RECIPE, name }, reader)) ??
    mappersTowards(pairing, { ...IMPORT, name }, reader)
  );
}

/** Works out what undoes one `bind`, and writes nothing. Throws StartupError if there is nothing to undo. */
export async function planUnbinding(pairing: Pairing, around: Surroundings): Promise<UnbindPlan> {
  const { namespace, service, workload } = pairing;
  const [{ objects, unseen }, bindings] = await Promise.all([
    listConsumers(namespace, around, [...WORKLOAD_KINDS, workload]),
    findBindings(pairing, around.reader),
  ]);
  const earlier = choose(pairing, await earlierBindings(pairing, bindings, around.reader));
  const chain = earlier ?? (await leftovers(pairing, around));
  if (!chain && unseen.includes(serviceBindingKind.kind))
    throw new StartupError(`you may not list the bindings in namespace "${namespace}"`);
  if (!chain) {
    throw new StartupError(
      `no binding in namespace "${namespace}" gives ${describeRef(service)} to ${describeTarget(workload)}${pairing.name ? ` as ${pairing.name}` : ""}; svcbind status lists the bindings`,
    );
  }

  const plan: UnbindPlan = { binding: earlier?.binding, mappers: [], kept: [] };
  const isLeaving = (object: KubeObject): boolean =>
    [plan.binding, ...plan.mappers].some((each) => each && isSame(namedRef(each), namedRef(object)));
  for (const mapper of [chain.recipe, chain.import].flatMap((each) => each ?? [])) {
    const users = usersOf(mapper, objects).filter((user) => !isLeaving(user) && !isMadeFromTemplate(user));
    const names = [...new Set(users.map(({ kind, metadata }) => `${kind}/${metadata.name}`))];
    if (names.length > 0) plan.kept.push({ mapper, because: `it is used by ${names.join(", ")}` });
    else if (unseen.length > 0)
      plan.kept.push({
        mapper,
        because: `you may not list what could use it: ${[...new Set(unseen)].join(", ")}`,
      });
    else plan.mappers.push(mapper);
  }
  return plan;
}
