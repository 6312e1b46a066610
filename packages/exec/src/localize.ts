import { issueCertificate } from "@svcbind/core/webhook";
import { connectToPod, messageOf, NotReady, StartupError, type Client } from "@svcbind/kube";
import { addressOf, TRUST_STORE, trustStoreOf, type Facts } from "@svcbind/service-model";
import { addressesIn, factsOf } from "./addresses.js";
import { findBackend, findService, type ServicePort } from "./backends.js";
import type { BindingEntries, GivenBinding } from "./bindings.js";
import { LOOPBACK, rewriteEntries, type Rerouting, type Rewriting } from "./rewrite.js";
import { openTunnel, type Tunnel } from "./tunnel.js";

/** Their protocols begin with TLS, and few of their clients can check an authority without a name. */
const RELAYED_TYPES = ["redis", "rabbitmq", "mongodb", "elasticsearch", "opensearch", "s3", "clickhouse"];

export interface Surroundings {
  client: Client;
  namespace: string;
  paths: Rewriting["paths"];
  /** Is given each tunnel as soon as it listens. */
  onTunnel(this: void, tunnel: Tunnel): void;
  say(this: void, line: string): void;
}

export interface LocalBinding extends GivenBinding {
  /** The real names of servers that a client reaches on loopback, and whose certificates it sees. */
  serverNames: string[];
}

/** Its clients are sent on to addresses that only the cluster can reach. */
function redirectsClients(facts: Facts | undefined): boolean {
  if (facts?.type === "mongodb") return facts.isSrv === true || facts.endpoints.length > 1;
  return facts?.isCluster === true || ["kafka", "cassandra"].includes(facts?.type ?? "");
}

/** A client that is told no port takes its protocol's, so the tunnel must listen on that. */
function statesPort(entries: BindingEntries, { host, port }: Omit<Rerouting, "localPort">): boolean {
  const withPort = (localPort: number): Buffer => {
    const rewriting = {
      routes: [{ host, port, localPort }],
      paths: new Map(),
      facts: undefined,
      skipsName: false,
    };
    return Buffer.concat([...rewriteEntries(entries, rewriting).values()]);
  };
  return !withPort(1).equals(withPort(2));
}

function withAuthority(entries: BindingEntries, authority: string, local: string): BindingEntries {
  const both = `${authority.trimEnd()}\n${local}`;
  const replaced = (name: string, value: Buffer): Buffer | undefined =>
    name === TRUST_STORE
      ? trustStoreOf(both)
      : value.toString() === authority
        ? Buffer.from(both)
        : undefined;
  return new Map([...entries].map(([name, value]) => [name, replaced(name, value) ?? value]));
}

/** A service that is down must not keep a command from the others. A refusal is thrown, since it will not pass. */
async function unlessDown<T>(
  work: Promise<T>,
  directory: string,
  { say }: Surroundings,
): Promise<T | undefined> {
  try {
    return await work;
  } catch (error) {
    if (!(error instanceof NotReady)) throw error;
    say(`Warning: ${directory}: ${error.message}`);
    return undefined;
  }
}

async function tryOut(target: ServicePort, client: Client): Promise<void> {
  const { pod, port } = await findBackend(target, client);
  (await connectToPod(client, pod, port)).end();
}

/** Opens a tunnel to each of a binding's addresses in the cluster, and gives the binding as it is on this machine. */
export async function localize(binding: GivenBinding, surroundings: Surroundings): Promise<LocalBinding> {
  const { client, namespace, paths, onTunnel, say } = surroundings;
  const { directory, entries } = binding;
  const facts = factsOf(entries);
  const isRelayed = facts?.authority !== undefined && RELAYED_TYPES.includes(facts.type);
  let local: Awaited<ReturnType<typeof issueCertificate>> | undefined;
  const routes: Rerouting[] = [];
  for (const address of facts?.isSrv ? [] : addressesIn(entries)) {
    const target = await unlessDown(findService(address, namespace, client), directory, surroundings);
    if (!target) continue;
    await unlessDown(tryOut(target, client), directory, surroundings);
    const route = { host: address.host, port: target.port };
    const port = statesPort(entries, route) ? 0 : route.port;
    if (isRelayed) local ??= await issueCertificate(LOOPBACK, Date.now());
    const tunnel = await openTunnel({
      port,
      relay: facts && local && { host: address.host, facts, local },
      connect: async () => {
        const backend = await findBackend(target, client);
        return connectToPod(client, backend.pod, backend.port);
      },
      onFailure: (message) => say(`${directory}: a connection failed: ${message}`),
    }).catch((error: unknown) => {
      const fix = port ? "; free that port, or give the binding an entry that states it" : "";
      throw new StartupError(`${directory}: ${messageOf(error)}${fix}`);
    });
    onTunnel(tunnel);
    routes.push({ ...route, localPort: tunnel.port });
    const { name, namespace: home } = target.service.metadata;
    say(
      `${directory}: ${addressOf({ host: LOOPBACK, port: tunnel.port })} leads to port ${target.port} of Service ${home}/${name}`,
    );
  }
  if ((routes.length > 0 || facts?.isSrv) && redirectsClients(facts))
    say(
      `Warning: ${directory}: this service sends its clients on to addresses of its own, which are not forwarded`,
    );

  const hasAuthority = facts
    ? facts.authority !== undefined
    : [...entries.values()].some((value) => value.includes("BEGIN CERTIFICATE"));
  const skipsName = routes.length > 0 && !local && hasAuthority;
  const rewritten = rewriteEntries(entries, { routes, paths, facts, skipsName });
  return {
    ...binding,
    entries: local && facts?.authority ? withAuthority(rewritten, facts.authority, local.ca) : rewritten,
    serverNames: local ? [] : routes.map(({ host }) => host),
  };
}
