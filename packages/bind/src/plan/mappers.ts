import { isDeepStrictEqual } from "node:util";
import { fieldAt, refOf, type KubeObject, type TypeRef } from "@svcbind/kube";
import { namedRef, ownEntries, serviceOf } from "@svcbind/mapper-sdk/internal";
import { listConsumers, usersOf } from "../chains.js";
import { RECIPE } from "../kinds.js";
import { ifReadable } from "../lookups.js";
import { isSame } from "../request.js";
import { firstFree, isUnused, usualName } from "./names.js";
import { manifest, settingsOf, withSpec, type RecipeFields } from "./resources.js";
import { recipeFor, type Situation } from "./route.js";

/** The API server adds this default. */
const specOf = ({ spec }: KubeObject): unknown => ({ inherit: true, ...(spec as object) });

/** Whether anything but the earlier binding and its own mappers reads the mapper, or may. */
export async function isShared(
  mapper: KubeObject,
  situation: Situation,
  leaving: readonly KubeObject[],
): Promise<boolean> {
  const { objects, unseen } = await listConsumers(situation.request.namespace, situation);
  const users = usersOf(mapper, objects).filter(
    (user) => !leaving.some((own) => isSame(namedRef(user), namedRef(own))),
  );
  return (
    users.length > 0 || (unseen.length > 0 && !mapper.metadata.name.startsWith(usualName(situation.request)))
  );
}

/**
 * The mapper for one binding. It is the earlier one, changed in place, unless that would change another workload:
 * then this binding gets a copy. `leaving` are the objects of this binding that read the earlier one.
 */
export async function ownMapper(
  type: TypeRef,
  spec: object,
  {
    before,
    leaving,
    bindingName,
  }: { before: KubeObject | undefined; leaving: KubeObject[]; bindingName: string },
  situation: Situation,
): Promise<KubeObject> {
  const { request, reader } = situation;
  const { namespace } = request;
  const named = (name: string): KubeObject => manifest(type, { namespace, name }, spec, settingsOf(before));
  const isAsWanted = (live: KubeObject): boolean => isDeepStrictEqual(specOf(live), specOf(named("")));
  if (before) {
    const { name } = before.metadata;
    const isSettled = name.startsWith(usualName(request)) && isAsWanted(before);
    if (isSettled || !(await isShared(before, situation, leaving))) return named(name);
  }
  // A mapper that outlived its binding is taken up again.
  const isFree = async (name: string): Promise<boolean> => {
    if (await isUnused([type], namespace, name, reader)) return true;
    const live = await ifReadable(reader.get({ ...type, namespace, name }));
    const successor = await ifReadable(reader.get({ ...RECIPE, namespace, name }));
    if (!live || live.metadata.deletionTimestamp || !isAsWanted(live)) return false;
    const isSuccessorIdle = successor && !(await isShared(successor, situation, []));
    return !(await isShared(live, situation, isSuccessorIdle ? [successor] : []));
  };
  return named(await firstFree(bindingName, isFree));
}

const choicesIn = (status: unknown): Record<string, string> => {
  const database = fieldAt(status, "database");
  return {
    ...(typeof database === "string" && { database }),
    ...(fieldAt(status, "choices") as object | undefined),
  };
};

/**
 * A Recipe remembers the account that it first chose, and its manifest does not. So where a new Recipe would choose
 * otherwise, as a copy or in another cluster, the choice becomes a parameter.
 */
export async function withEarlierChoices(
  recipe: KubeObject,
  before: KubeObject,
  situation: Situation,
): Promise<KubeObject> {
  const { rehearsal, clusterRecipes } = situation;
  const { recipe: named, parameters = {} } = recipe.spec as RecipeFields;
  const [present, afresh] = await Promise.all([rehearsal.preview(before), rehearsal.previewAfresh(recipe)]);
  const kept = { ...choicesIn(present.status), ...choicesIn(before.status) };
  const { problem, status } = afresh;
  // A status does not show a name that only a Secret holds.
  const [user, freshUser] = [present, afresh].map(
    ({ secret }) => secret && new Map(ownEntries(secret)).get("username")?.toString(),
  );
  const isSameSource = isDeepStrictEqual(parameters, (before.spec as RecipeFields).parameters ?? {});
  if (user && freshUser && user !== freshUser && isSameSource) kept.user ??= user;
  const isCopy = !isSame(refOf(recipe), refOf(before));
  if (problem && !isCopy && !problem.reason.startsWith("Choice")) return recipe;
  // Another account may have another database.
  if (parameters.user !== undefined && parameters.user !== kept.user) delete kept.database;
  const fresh = problem ? {} : choicesIn(status);
  const declared =
    recipeFor(serviceOf(recipe)!, named, clusterRecipes)?.spec.parameters?.map(({ name }) => name) ?? [];
  const pins = Object.entries(kept).filter(
    ([name, value]) => fresh[name] !== value && declared.includes(name),
  );
  return withSpec(recipe, { parameters: { ...Object.fromEntries(pins), ...parameters } });
}
