import { parseSelector, type Pairing, type Session } from "@svcbind/bind";
import { printable, type ClusterFlags } from "@svcbind/conventions";
import { parseSubject, resolveSubject } from "@svcbind/explain";
import { DiscoverySnapshot, NotReady, StartupError, type KubeObject } from "@svcbind/kube";
import { withCluster } from "../cluster.js";
import { loadMappers } from "../mappers.js";

/** The flags by which `bind` and `unbind` find their two ends. */
export interface PairingFlags extends ClusterFlags {
  namespace?: string | undefined;
  serviceNamespace?: string;
  selector?: string;
  name?: string;
  mapper?: string[];
}

export const label = ({ kind, metadata }: KubeObject): string => printable(`${kind}/${metadata.name}`);

/** Runs a command whose plans throw NotReady for the user's mistakes. */
export function withSession<T>(
  { namespace, mapper, ...flags }: PairingFlags,
  env: NodeJS.ProcessEnv,
  run: (session: Session, namespace: string) => Promise<T>,
): Promise<T> {
  return withCluster({ ...flags, ...(namespace && { namespace }) }, env, async (client, home) => {
    const discovery = new DiscoverySnapshot(client);
    // The cluster works out its answer while the mappers' code is loaded.
    const [, mappers] = await Promise.all([discovery.apiVersions(), loadMappers(mapper)]);
    try {
      return await run({ client, discovery, mappers }, home);
    } catch (error) {
      throw error instanceof NotReady ? new StartupError(error.message) : error;
    }
  });
}

function workloadWords(service: string, workload: string | undefined, { selector }: PairingFlags): string {
  if (selector !== undefined) {
    if (workload?.includes("/"))
      throw new StartupError("with -l, give the workloads' kind alone, such as deploy");
    return `${workload ?? "deployment"}/-`;
  }
  if (workload === undefined)
    throw new StartupError("name the workload as KIND/NAME, or select some with -l");
  if (workload.split("/").length !== 3) return workload;
  const fix =
    service.split("/").length === 2 ? `the service comes first, as in ${workload} ${service}, and ` : "";
  throw new StartupError(`only the service may have a namespace before it; ${fix}-n gives the workload's`);
}

/** Finds the kinds that the arguments mean. Throws StartupError or NotReady. */
export async function pairingOf(
  [service, workload]: [string, string | undefined],
  flags: PairingFlags,
  session: Session,
  namespace: string,
): Promise<Pairing> {
  const words = service.split("/");
  const written = words.length === 3 ? words.shift() : undefined;
  const home = written ?? flags.serviceNamespace ?? namespace;
  if (home !== (flags.serviceNamespace ?? home))
    throw new StartupError(
      `--service-namespace contradicts the namespace in ${service}; leave one of them out`,
    );
  if (home === "") throw new StartupError("the service's namespace is empty; give one, or leave it out");
  const typed = parseSubject([workloadWords(service, workload, flags)]);
  const source = await resolveSubject(parseSubject(words), { ...session, namespace: home });
  const { name, ...type } = await resolveSubject(typed, { ...session, namespace });
  return {
    namespace,
    service: { ...source, namespace: home },
    workload:
      flags.selector === undefined ? { ...type, name } : { ...type, selector: parseSelector(flags.selector) },
    name: flags.name,
  };
}
