import { BINDING_KINDS } from "@svcbind/core";
import { ApiError, Discovery, groupResource, splitApiVersion, StartupError } from "@svcbind/kube";
import type { Client, KindDefinition } from "@svcbind/kube";
import type { NamedRef } from "@svcbind/mapper-sdk/internal";
import { didYouMean } from "@svcbind/conventions";
import { servedKinds } from "./kinds.js";
import type { LiveOptions } from "../live.js";

/** An object as the user typed it, such as `deploy` and `shop`. */
export interface TypedSubject {
  kind: string;
  name: string;
}

type Spellable = Pick<
  KindDefinition,
  "apiVersion" | "kind" | "plural" | "namespaced" | "singular" | "shortNames"
>;

/** As kubectl takes them: the kind, singular, plural or a short name, alone, or with `.group` or `.version.group`. */
function spellings({ apiVersion, kind, plural, singular = kind, shortNames = [] }: Spellable): string[] {
  const { group, version } = splitApiVersion(apiVersion);
  return [singular, plural, kind, ...shortNames].flatMap((word) =>
    [word, `${word}.${group}`, `${word}.${version}.${group}`].map((spelling) => spelling.toLowerCase()),
  );
}

const OPERATORS = 3;

/** Kubernetes' own kinds win, as in kubectl. Ours come next, since Service Catalog has a ServiceBinding too. */
function rank({ apiVersion }: Spellable): number {
  const { group } = splitApiVersion(apiVersion);
  if (!group.includes(".") || group.endsWith(".k8s.io"))
    return group === "servicecatalog.k8s.io" ? OPERATORS : 0;
  if (group === "servicebinding.io") return 1;
  return group.endsWith("service.binding") ? 2 : OPERATORS;
}

/** Splits `KIND/NAME` or `KIND NAME`. */
export function parseSubject(words: readonly string[]): TypedSubject {
  const [kind, name, ...more] = words.flatMap((word) => word.split("/"));
  if (!kind || !name || more.length > 0) {
    throw new StartupError("name one object as KIND/NAME, such as servicebinding/orders or deploy/shop");
  }
  return { kind, name };
}

/** A kind that the caller may not read may hold the object too. */
async function mayHold(client: Client, kind: Spellable, namespace: string, name: string): Promise<boolean> {
  try {
    return (await client.find(kind, { namespace, name })) !== undefined;
  } catch (error) {
    if (error instanceof ApiError) return true;
    throw error;
  }
}

/** Many operators have a `Cluster`. Where kubectl takes the first, this takes the one that has the object. */
async function chooseAmong(
  rivals: Spellable[],
  { kind, name }: TypedSubject,
  { client, namespace }: LiveOptions,
): Promise<Spellable> {
  const holding: Spellable[] = [];
  for (const rival of rivals) if (await mayHold(client, rival, namespace, name)) holding.push(rival);
  const [only, ...others] = holding;
  if (only && others.length === 0) return only;
  if (!only) {
    const kinds = rivals.map(groupResource).join(", ");
    throw new StartupError(`nothing is named "${name}" in namespace "${namespace}" among ${kinds}`);
  }
  const choices = holding.map((rival) => `${groupResource(rival)}/${name}`).join(" or ");
  throw new StartupError(`${kind}/${name} is ambiguous; write ${choices}`);
}

/**
 * Finds the kind that the user means. One of ours is found even if its CRD is not installed.
 * Throws StartupError if there is no such kind, or if it could be one of several.
 */
export async function resolveSubject(typed: TypedSubject, options: LiveOptions): Promise<NamedRef> {
  const { kind, name } = typed;
  const resources = await servedKinds(options.discovery ?? new Discovery(options.client));
  const ours = [
    ...BINDING_KINDS,
    ...options.mappers.flatMap(({ definition, otherKinds }) => [definition, ...otherKinds]),
  ];
  const isMeant = (each: Spellable): boolean => spellings(each).includes(kind.toLowerCase());

  const served = resources.filter(isMeant).sort((a, b) => rank(a) - rank(b));
  const first: Spellable | undefined = served[0] ?? ours.find(isMeant);
  if (!first) {
    const words = [...resources, ...ours].flatMap((each) => [each.kind, each.plural, groupResource(each)]);
    throw new StartupError(`the cluster has no kind ${JSON.stringify(kind)}${didYouMean(kind, words)}`);
  }
  const rivals = rank(first) === OPERATORS ? served.filter(({ namespaced }) => namespaced) : [];
  const found = rivals.length > 1 ? await chooseAmong(rivals, typed, options) : (rivals[0] ?? first);
  return { apiVersion: found.apiVersion, kind: found.kind, name };
}
