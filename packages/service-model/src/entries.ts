import { addressesOf } from "./endpoints.js";
import { usesTls, type EntryValue, type Facts } from "./facts.js";
import { mountOf } from "./mount.js";
import { modelOf } from "./types/index.js";
import type { Derived } from "./types/model.js";

export interface Placement {
  /** Where the entries will be files. Without it, no URL names a file. */
  directory?: string | undefined;
}

export function derive(facts: Facts, { directory }: Placement): Derived {
  const { endpoints, authority } = facts;
  const { host, port } = endpoints[0]!;
  return {
    type: facts.type,
    provider: facts.provider,
    host,
    port: port?.toString(),
    hosts: endpoints.length > 1 ? addressesOf(endpoints) : undefined,
    username: facts.username,
    password: facts.password,
    database: facts.database,
    "tls-mode": usesTls(facts) ? facts.tls : undefined,
    "ca.crt": authority,
    certificates: authority,
    "tls.crt": facts.clientCertificate,
    "tls.key": facts.clientKey,
    // Derived entries carry these facts, under the names that libraries read.
    "replica-set": undefined,
    "sasl-mechanism": undefined,
    cluster: undefined,
    ...modelOf(facts.type)?.derive(facts, mountOf(facts, directory)),
  };
}

/** The facts as entries, and all that follows from them. `readFacts` gives the same facts back. Throws InvalidFacts. */
export function entriesFor(facts: Facts, placement: Placement = {}): Map<string, EntryValue> {
  return withEntriesFor([], facts, placement);
}

/** Like `entriesFor`, on top of other entries, of which those that the model does not know stay. */
export function withEntriesFor(
  given: Iterable<readonly [string, EntryValue]>,
  facts: Facts,
  placement: Placement = {},
): Map<string, EntryValue> {
  const entries = new Map(given);
  // A host that is stated beside several is one name for them all, for clients that take no list.
  const hasBoth = entries.get("host")?.length && entries.get("hosts")?.length;
  for (const [name, value] of Object.entries(derive(facts, placement))) {
    if (hasBoth && (name === "host" || name === "hosts")) continue;
    // A password that was blanked stays in sight, so that it is not taken for a service that has none.
    if (value === undefined && PASSWORDS.includes(name) && entries.get(name)?.length === 0) continue;
    if (value === undefined) entries.delete(name);
    else entries.set(name, value);
  }
  return entries;
}

const PASSWORDS = ["password", "secret-access-key"];

/** Whether the account is one that administers every server of its type, such as `postgres`. */
export function isAdministrator({ type, username }: Facts): boolean {
  return modelOf(type)?.administrators?.includes(username ?? "") ?? false;
}

/** Whether a directory would let the service's URLs verify the server. */
export function needsDirectory({ type, authority }: Facts): boolean {
  return authority !== undefined && modelOf(type)?.namesFiles === true;
}
