import { didYouMean, isMapperKind } from "@svcbind/conventions";
import { ENV_FROM_ANNOTATION, FILES_ANNOTATION, RESTART_ANNOTATION } from "@svcbind/core";
import { checkAddress, type Fault } from "@svcbind/explain";
import {
  fieldAt,
  isSecret,
  refOf,
  StartupError,
  textAt,
  type KubeObject,
  type ObjectRef,
} from "@svcbind/kube";
import { asNamedRef, namedRef, type NamedRef } from "@svcbind/mapper-sdk/internal";
import { IMPORT, RECIPE } from "../kinds.js";
import { offeringOf, type Offering } from "../login.js";
import { ifReadable } from "../lookups.js";
import { choosesLogin, isLocal, type BindRequest, type Surroundings } from "../request.js";
import { foreignRoute, type UnknownExports } from "./foreign-route.js";
import { localRoute } from "./local-route.js";
import { isShared, ownMapper, withEarlierChoices } from "./mappers.js";
import { bindingName } from "./names.js";
import { checkPlacement, mountPathOf, type Site } from "./placement.js";
import { bindingFor, manifest, withSpec, type BindingFields, type RecipeFields } from "./resources.js";
import {
  mergeChoices,
  recipeFor,
  takesType,
  type OwnerRequest,
  type Route,
  type Situation,
} from "./route.js";
import { survey } from "./survey.js";

export interface BindPlan {
  /** Whole manifests, from the service to the binding, which is last. None serves another workload. */
  resources: KubeObject[];
  workloads: ObjectRef[];
  offering: Offering;
  forOwner: OwnerRequest | undefined;
  /** What will keep the application from its credentials, until somebody mends the workload. */
  faults: Fault[];
  warnings: Fault[];
}

/** Variables and fixed files follow a rotation only by a rollout, which takes a mapper's revision. */
function needsRevision({ metadata: { annotations = {} }, spec }: KubeObject): boolean {
  const isFrozen =
    ENV_FROM_ANNOTATION in annotations ||
    FILES_ANNOTATION in annotations ||
    fieldAt(spec, "env") !== undefined;
  return (annotations[RESTART_ANNOTATION] ?? String(isFrozen)) === "true";
}

async function hasRevision(
  service: NamedRef,
  { request: { namespace }, rehearsal }: Situation,
): Promise<boolean> {
  if (isSecret(service)) return false;
  if (await isMapperKind(service, namespace, rehearsal)) return true;
  return fieldAt(await rehearsal.get({ ...service, namespace }), "status", "revision") !== undefined;
}

async function mustBeInstalled(
  object: KubeObject,
  { reader, mappers }: Situation,
  alternative = "",
): Promise<void> {
  if (await ifReadable(reader.resource(object, object.metadata.namespace))) return;
  const mapper = mappers.find(({ definition }) => definition.kind === object.kind);
  const value = mapper ? `mappers.${mapper.name}.enabled` : "core.enabled";
  throw new StartupError(
    `the cluster has no ${object.kind}; install it with the chart's value ${value}=true${alternative}`,
  );
}

async function planImport(
  route: Extract<Route, { from: object }>,
  name: string,
  situation: Situation,
): Promise<KubeObject> {
  const { earlier, rehearsal } = situation;
  // A Recipe that other workloads share goes on reading the earlier import.
  const { binding, recipe } = earlier ?? {};
  const isRecipeOwn = binding && recipe && !(await isShared(recipe, situation, [binding]));
  const leaving = [binding, isRecipeOwn ? recipe : undefined].flatMap((each) => each ?? []);
  const bindingImport = await ownMapper(
    IMPORT,
    { from: route.from },
    { before: earlier?.import, leaving, bindingName: name },
    situation,
  );
  await mustBeInstalled(bindingImport, situation);
  await (route.witness ? rehearsal.addLike(bindingImport, route.witness) : rehearsal.add(bindingImport));
  return bindingImport;
}

/** A preset's variables take the place of all others that `env-from` gives, which an application may be reading. */
function refuseLostVariables({ request, earlier }: Situation): void {
  const prefix = earlier?.binding.metadata.annotations?.[ENV_FROM_ANNOTATION];
  const hadPreset = textAt(earlier?.recipe, "spec", "for") !== undefined;
  if (request.framework === undefined || request.envFrom !== undefined || prefix === undefined || hadPreset)
    return;
  throw new StartupError(
    `the binding gives every entry as a variable, and --for would give only ${request.framework}'s in their place; add --env-from '' if that is meant`,
  );
}

/** Puts a Recipe between `service` and the binding. The type goes to the recipe if that takes one. */
async function planRecipe(
  service: NamedRef,
  route: Route,
  binding: KubeObject,
  directory: string,
  situation: Situation,
): Promise<{ recipe: KubeObject; type: string | undefined }> {
  const { request, earlier, clusterRecipes, rehearsal } = situation;
  const before = earlier?.recipe;
  const earlierSpec = before?.spec as RecipeFields | undefined;
  const choice = mergeChoices(earlierSpec, route.choice);
  const type = route.hasType ? undefined : (request.type ?? (binding.spec as BindingFields).type);
  const isForRollout = !route.needsRecipe && (request.framework ?? earlierSpec?.for) === undefined;
  // A Recipe that only brings rollouts must not refuse entries that the application understands.
  const fitsModel = async (parameters: Record<string, string>): Promise<boolean> => {
    const trial = manifest(RECIPE, { namespace: request.namespace, name: "-" }, { service, parameters });
    return (await rehearsal.previewAfresh(trial)).problem?.reason !== "InvalidFacts";
  };
  const isParameter =
    type !== undefined &&
    takesType(recipeFor(service, choice.recipe, clusterRecipes)) &&
    (!isForRollout || choosesLogin(choice) || (await fitsModel({ type })));
  const spec = {
    ...earlierSpec,
    service: { ...earlierSpec?.service, ...service },
    ...mergeChoices(choice, { parameters: isParameter ? { type } : {} }),
    directory,
    for: request.framework ?? earlierSpec?.for,
  };
  const links = { before, leaving: earlier ? [earlier.binding] : [], bindingName: binding.metadata.name };
  const own = await ownMapper(RECIPE, spec, links, situation);
  await mustBeInstalled(
    own,
    situation,
    isForRollout ? ", or pass --no-restart-on-change to do without rollouts on rotation" : "",
  );
  await rehearsal.checkWording(own);
  const recipe = before ? await withEarlierChoices(own, before, situation) : own;
  await rehearsal.add(recipe);
  return { recipe, type: isParameter ? undefined : type };
}

function refuseAbsentEntries({ env = {} }: BindRequest, binding: KubeObject, { entries }: Offering): void {
  const { env: all = [], type } = binding.spec as BindingFields;
  const offered = entries && [
    ...entries,
    ...(type ? ["type"] : []),
    ...(textAt(binding, "spec", "provider") ? ["provider"] : []),
  ];
  const absent = offered && all.find(({ key }) => !offered.includes(key));
  if (!absent) return;
  const source = absent.name in env ? `--env ${absent.name}` : `the binding's variable ${absent.name}`;
  throw new StartupError(
    `${source} names the entry ${JSON.stringify(absent.key)}, which the service lacks${didYouMean(absent.key, offered) || `; it has ${offered.join(", ")}`}`,
  );
}

async function planChain(
  route: Route,
  draft: KubeObject,
  site: Site,
  situation: Situation,
): Promise<KubeObject[]> {
  const { request, earlier, reader } = situation;
  const bindingImport = "from" in route ? await planImport(route, draft.metadata.name, situation) : undefined;
  const service = "from" in route ? namedRef(bindingImport!) : route.service;
  const needsRecipe =
    route.needsRecipe ||
    earlier?.recipe !== undefined ||
    request.framework !== undefined ||
    (needsRevision(draft) && !(await hasRevision(service, situation)));
  const directory = await mountPathOf(draft, site, reader, needsRecipe);
  const { recipe, type } = needsRecipe
    ? await planRecipe(service, route, draft, directory, situation)
    : { recipe: undefined, type: request.type ?? (draft.spec as BindingFields).type };
  const binding = withSpec(draft, { type, service: recipe ? namedRef(recipe) : asNamedRef(service) });
  return [bindingImport, recipe, binding].flatMap((each) => each ?? []);
}

/**
 * Works out what `bind` applies, and writes nothing. With `mayTry`, it may ask for trial imports in place of a plan.
 * Throws StartupError or NotReady for whatever mistake can be found beforehand.
 */
export async function planBinding(
  request: BindRequest,
  around: Surroundings,
  mayTry = false,
): Promise<BindPlan | UnknownExports> {
  const { namespace } = request;
  const { situation, site, service, workloadType } = await survey(request, around);
  const { earlier, rehearsal, reader } = situation;
  refuseLostVariables(situation);
  const name = earlier?.binding.metadata.name ?? (await bindingName(request, reader));
  const draft = bindingFor(request, name, workloadType, earlier?.binding);
  await mustBeInstalled(draft, situation);

  const route =
    service && isLocal(request)
      ? await localRoute(service, situation)
      : await foreignRoute(service, situation, mayTry);
  if ("unknownExports" in route) return route;
  const resources = await planChain(route, draft, site, situation);
  const binding = resources.at(-1)!;

  const offering = await offeringOf(
    namespace,
    asNamedRef(fieldAt(binding, "spec", "service"))!,
    rehearsal,
    textAt(binding, "spec", "type"),
  );
  refuseAbsentEntries(request, binding, offering);
  const [ofWorkloads, ofAddress] = await Promise.all([
    checkPlacement(binding, offering.entries ?? [], site, rehearsal),
    offering.address && checkAddress({ namespace, ...offering.address }, reader),
  ]);
  const checkups = [...ofWorkloads, ...(ofAddress ? [ofAddress] : [])];
  return {
    resources,
    workloads: site.workloads.map(refOf),
    offering,
    forOwner: "forOwner" in route ? route.forOwner : undefined,
    faults: checkups.flatMap(({ faults }) => faults),
    warnings: checkups.flatMap(({ warnings }) => warnings),
  };
}
