import { isMapperKind } from "@svcbind/conventions";
import { ENV_FROM_ANNOTATION, FILES_ANNOTATION, RESTART_ANNOTATION } from "@svcbind/core";
import { fieldAt, isSecret, StartupError, type KubeObject } from "@svcbind/kube";
import { asNamedRef, namedRef, type NamedRef } from "@svcbind/mapper-sdk/internal";
import { IMPORT, RECIPE } from "../kinds.js";
import { ifReadable } from "../lookups.js";
import { choosesLogin } from "../request.js";
import { isShared, ownMapper, withEarlierChoices } from "./mappers.js";
import { mountPathOf, type Site } from "./placement.js";
import { manifest, withSpec, type BindingFields, type RecipeFields } from "./resources.js";
import { mergeChoices, recipeFor, takesType, type Route, type Situation } from "./route.js";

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

export async function mustBeInstalled(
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

/** The mappers that the route and the binding need, and then the binding. */
export async function planChain(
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
