import { fieldAt, SECRET, textAt, type KubeObject, type Reader } from "@svcbind/kube";
import { bindingNameOf, ownEntries, type NamedRef } from "@svcbind/mapper-sdk/internal";
import { traceOrigin, type ServiceOrigin } from "@svcbind/mapper-sharing";
import { InvalidFacts, isAdministrator, readFacts, type Facts } from "@svcbind/service-model";
import { originOf } from "./chains.js";
import { IMPORT } from "./kinds.js";
import { ifReadable } from "./lookups.js";
import { isKind } from "./request.js";

/** What a binding Secret gives, as far as the caller can see. It holds no credential. */
export interface Offering {
  secret?: string | undefined;
  /** The names of its entries. */
  entries?: string[] | undefined;
  /** Those of them that a preset has made. */
  variables?: string[] | undefined;
  account?: string | undefined;
  database?: string | undefined;
  isAdministrator: boolean;
  /** The entries that hold a service's URL. */
  urlKeys: string[];
  /** Null if the entries name none, and undefined if they could not be read. */
  address?: { host: string; port?: number | undefined } | null | undefined;
}

/** Undefined for entries that name no address, or that make no sense. */
export function factsIn(entries: Iterable<readonly [string, string | Uint8Array]>): Facts | undefined {
  try {
    const all = [...entries];
    return readFacts(all) ?? readFacts([...all, ["type", "unknown"]]);
  } catch (error) {
    if (error instanceof InvalidFacts) return undefined;
    throw error;
  }
}

/** Undefined unless the text is the URL of a service that has a model. */
export function urlFacts(text: string): Facts | undefined {
  const facts = text.includes("://") ? factsIn([["uri", text]]) : undefined;
  return facts?.type === "unknown" ? undefined : facts;
}

/** What a service's chain says of its account, through an import too. */
export async function originIn(namespace: string, service: NamedRef, reader: Reader): Promise<ServiceOrigin> {
  const find = (ref: NamedRef): Promise<KubeObject | undefined> =>
    ifReadable(reader.get({ ...ref, namespace }));
  const near = await traceOrigin(service, find);
  const last = near.chain.at(-1);
  const far = last && isKind(last, IMPORT) ? originOf(await find(last)) : undefined;
  return { ...near, ...far, chain: [...near.chain, ...(far?.chain ?? [])] };
}

function namesAt(object: KubeObject | undefined, field: string): string[] | undefined {
  const names = fieldAt(object, "status", field);
  return Array.isArray(names) ? names.map(String) : undefined;
}

/** `type` is the binding's own, for a Secret that has none. */
export async function offeringOf(
  namespace: string,
  service: NamedRef,
  reader: Reader,
  type?: string,
): Promise<Offering> {
  const [object, origin] = await Promise.all([
    ifReadable(reader.get({ ...service, namespace })),
    originIn(namespace, service, reader),
  ]);
  const name = object && bindingNameOf(object);
  const secret = name ? await ifReadable(reader.get({ ...SECRET, namespace, name })) : undefined;
  const entries = secret && ownEntries(secret);
  const facts = entries && factsIn([...entries, ...(type ? [["type", type] as const] : [])]);
  const stated = (key: string): string | undefined =>
    entries?.has(key) ? textAt(entries.bytes(key).toString().trim()) : undefined;
  // An access key is half of a credential, and a URL's user with no password may be the whole of one.
  const isSafeToName = facts?.type !== "s3" && facts?.password !== undefined;
  return {
    secret: name,
    entries: entries?.names() ?? namesAt(object, "entries"),
    variables: namesAt(object, "variables"),
    account:
      (isSafeToName ? facts.username : undefined) ??
      origin.account ??
      (facts?.type === "s3" ? undefined : stated("username")),
    database: facts?.database ?? origin.database ?? stated("database"),
    isAdministrator: origin.administrator === true || (facts !== undefined && isAdministrator(facts)),
    urlKeys: [...(entries ?? [])]
      .filter(([, value]) => urlFacts(value.toString()) !== undefined)
      .map(([key]) => key),
    address: entries && (facts?.endpoints[0] ?? null),
  };
}

/** Such as `the account "postgres", an administrator's, and the database "app"`. Undefined if it has neither. */
export function describeLogin({
  account,
  database,
  isAdministrator: isPowerful,
}: Pick<Offering, "account" | "database" | "isAdministrator">): string | undefined {
  const named = `the account ${JSON.stringify(account)}${isPowerful ? " (an administrator)" : ""}`;
  const who = account === undefined ? isPowerful && "an administrator's account" : named;
  return (
    [who, database !== undefined && `the database ${JSON.stringify(database)}`]
      .filter(Boolean)
      .join(" and ") || undefined
  );
}
