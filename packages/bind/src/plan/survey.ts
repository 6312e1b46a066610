import { posix } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { isMapperKind } from "@svcbind/conventions";
import { BINDING_KINDS, isImmutable, serviceBindingKind } from "@svcbind/core";
import { WORKLOAD_KINDS } from "@svcbind/explain";
import {
  describeRef,
  fieldAt,
  formatSelector,
  NotReady,
  StartupError,
  textAt,
  type KubeObject,
  type Reader,
  type Resource,
} from "@svcbind/kube";
import { clusterRecipeKind } from "@svcbind/mapper-recipe";
import { bindingNameOf } from "@svcbind/mapper-sdk/internal";
import { directoryOf, earlierBindings, originOf, type EarlierBinding } from "../chains.js";
import { ifReadable, listAll, listIfReadable, mustFind } from "../lookups.js";
import { isKind, isLocal, type BindRequest, type Pairing, type Surroundings } from "../request.js";
import { usualName } from "./names.js";
import type { Site } from "./placement.js";
import { Rehearsal } from "./rehearsal.js";
import { hasOwnRecipe, type Situation } from "./route.js";

export interface Survey {
  situation: Situation;
  site: Site;
  /** Undefined if it lies in another namespace, where the caller may not read it. */
  service: KubeObject | undefined;
  workloadType: Resource;
}

async function findWorkloads({ namespace, workload }: Pairing, reader: Reader): Promise<KubeObject[]> {
  const { name, selector = {}, ...type } = workload;
  if (name !== undefined) return [await mustFind(reader, { ...type, namespace, name })];
  const matches = await reader.list(type, namespace, selector);
  // Jobs and Pods are bound as they are created, so theirs is a binding that comes first.
  if (isImmutable(type)) return [];
  if (matches.length > 0) return matches;
  throw new StartupError(
    `no ${type.kind} in namespace "${namespace}" has the labels ${formatSelector(selector)}; -l matches a workload's own labels, and not its Pods'`,
  );
}

/** A caller who may not list bindings still finds the one that an earlier `bind` made. */
export async function findBindings(pairing: Pairing, reader: Reader): Promise<KubeObject[]> {
  const { namespace } = pairing;
  const listed = await listAll(reader, BINDING_KINDS, namespace);
  if (listed.length > 0) return listed;
  const { apiVersion, kind } = serviceBindingKind;
  const usual = await ifReadable(reader.get({ apiVersion, kind, namespace, name: usualName(pairing) }));
  return usual ? [usual] : [];
}

/** Without `--name`, a binding in another directory is the same one only if it was made with the same parameters. */
function chooseEarlier(request: BindRequest, found: readonly EarlierBinding[]): EarlierBinding | undefined {
  const current = found.filter(({ binding }) => isKind(binding, serviceBindingKind));
  const named = current.find(
    ({ binding }) => directoryOf(binding) === (request.name ?? request.service.name),
  );
  if (named || request.name !== undefined) return named;
  return current.find((each) => {
    const parameters = each.import
      ? originOf(each.import)?.parameters
      : fieldAt(each.recipe, "spec", "parameters");
    const { type: _, ...chosen } = (parameters ?? {}) as Record<string, string>;
    return isDeepStrictEqual(chosen, request.parameters);
  });
}

const runsPods = (object: KubeObject): boolean =>
  WORKLOAD_KINDS.some((kind) => isKind(object, kind)) ||
  fieldAt(object, "spec", "template", "spec", "containers") !== undefined;

function refuseSwap(
  service: KubeObject | undefined,
  workloads: readonly KubeObject[],
  request: BindRequest,
  clusterRecipes: readonly KubeObject[],
): void {
  const isService = (object: KubeObject): boolean =>
    bindingNameOf(object) !== undefined || hasOwnRecipe(object, clusterRecipes);
  if (!service || !runsPods(service) || isService(service)) return;
  const [other] = workloads;
  const word = ({ kind, metadata }: KubeObject): string => `${kind.toLowerCase()}/${metadata.name}`;
  const fix =
    other && (isService(other) || !runsPods(other))
      ? `the service comes first: svcbind bind ${word(other)} ${word(service)}`
      : "name the Service in front of it, with --type and --password-from";
  throw new StartupError(`${describeRef(request.service)} is a workload, and no service; ${fix}`);
}

/** Reads what every plan needs, all at once. Throws StartupError or NotReady. */
export async function survey(request: BindRequest, around: Surroundings): Promise<Survey> {
  const { reader } = around;
  const { namespace } = request;
  const reads = [
    reader.resource(request.service, namespace),
    mustFind(reader, request.service).catch((error: unknown) =>
      error instanceof NotReady && !isLocal(request) ? undefined : Promise.reject(error),
    ),
    reader.resource(request.workload, namespace),
    findWorkloads(request, reader),
    findBindings(request, reader),
    listIfReadable(reader, clusterRecipeKind, undefined),
  ] as const;
  // Of several mistakes, the first in this order is reported, and not the first that the cluster answers.
  for (const outcome of await Promise.allSettled(reads))
    if (outcome.status === "rejected") throw outcome.reason;
  const [serviceType, service, workloadType, workloads, bindings, clusterRecipes] = await Promise.all(reads);

  refuseSwap(service, workloads, request, clusterRecipes);
  const earlier = chooseEarlier(request, await earlierBindings(request, bindings, reader));
  // A mapper whose URIs name files can be mounted in one place only.
  const fixed = isLocal(request) && !earlier ? textAt(service, "status", "directory") : undefined;
  const name =
    request.name ??
    (fixed && (await isMapperKind(request.service, namespace, reader)) ? posix.basename(fixed) : undefined);
  const rehearsal = new Rehearsal(around, clusterRecipes);
  return {
    situation: { ...around, request: { ...request, name }, serviceType, clusterRecipes, earlier, rehearsal },
    site: { workloads, bindings },
    service,
    workloadType,
  };
}
