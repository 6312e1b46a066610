import { statSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";
// The package's index would also load every generated client, which triples the memory of a controller.
import { KubeConfig } from "@kubernetes/client-node/dist/config.js";
import type { Cluster, User } from "@kubernetes/client-node/dist/config_types.js";
import { StartupError } from "../errors.js";
import { readKubeconfigFile, type ClusterEntry, type UserEntry } from "./kubeconfig-file.js";
import { proxyFromEnvironment } from "./proxy-variables.js";

export interface ClusterOptions {
  kubeconfig?: string | undefined;
  context?: string | undefined;
  /** The user to impersonate, in place of any that the kubeconfig names. */
  as?: string | undefined;
  asGroup?: string[] | undefined;
  asUid?: string | undefined;
  /** Where `KUBECONFIG`, the proxy variables and the signs of running in a Pod are looked up. */
  env?: NodeJS.ProcessEnv;
}

export type Impersonation = Pick<UserEntry, "as" | "as-uid" | "as-groups" | "as-user-extra">;

/** Nothing says where a cluster is. */
export class NoKubeconfig extends StartupError {}

/** One cluster and one user. */
export interface Access {
  /** The address as it was written. */
  server: string;
  url: URL;
  namespace: string;
  isProxied: boolean;
  impersonation: Impersonation | undefined;
  /** Supplies certificates, the way through a proxy, and the credentials that it understands. */
  library: KubeConfig;
  /** The kubeconfig's own entries, for the fields that the library lacks. A Pod has none. */
  entries?: { cluster: ClusterEntry; user: UserEntry | undefined };
}

interface Choice extends Pick<Access, "entries"> {
  cluster: Cluster;
  user: User;
  namespace: string | undefined;
}

function fromPod(): Choice {
  const config = new KubeConfig();
  config.loadFromCluster();
  return { cluster: config.clusters[0]!, user: config.users[0]!, namespace: config.contexts[0]?.namespace };
}

// As in kubectl, the first file to set something wins.
function fromFiles(paths: string[], wanted: string | undefined): Choice {
  const files = paths.map(readKubeconfigFile);
  const contexts = files.flatMap((file) => file.contexts);
  const name = wanted ?? files.find((file) => file["current-context"])?.["current-context"];
  const context = contexts.find((each) => name && each.name === name)?.context;
  const cluster = files
    .flatMap((file) => file.clusters)
    .find((each) => each.name === context?.cluster)?.cluster;
  if (!context || !cluster?.server) {
    const lack = name ? `cluster for the context "${name}"` : "current context";
    const known = contexts.map((each) => each.name).join(", ") || "none";
    throw new StartupError(`no cluster: the kubeconfig has no ${lack}; pass --context (it has: ${known})`);
  }
  // kubectl sends no credentials in the clear. We do where the file waives TLS in so many words.
  const isInTheClear = cluster.server.startsWith("http:") && !cluster["insecure-skip-tls-verify"];
  const named = files.flatMap((file) => file.users).find((each) => each.name === context.user)?.user;
  const user = named && isInTheClear ? impersonationOf(named) : (named ?? undefined);
  return {
    cluster: {
      name: "cluster",
      server: cluster.server.replace(/\/$/, ""),
      caFile: cluster["certificate-authority"],
      caData: cluster["certificate-authority-data"],
      skipTLSVerify: cluster["insecure-skip-tls-verify"] === true,
      tlsServerName: cluster["tls-server-name"],
      proxyUrl: cluster["proxy-url"],
    } as Cluster,
    user: {
      name: "user",
      certFile: user?.["client-certificate"],
      certData: user?.["client-certificate-data"],
      keyFile: user?.["client-key"],
      keyData: user?.["client-key-data"],
      token: user?.token,
      username: user?.username,
      password: user?.password,
      authProvider: user?.["auth-provider"],
    } as User,
    namespace: context.namespace,
    entries: { cluster, user },
  };
}

function impersonationOf(user: UserEntry): UserEntry {
  return Object.fromEntries(Object.entries(user).filter(([field]) => /^as\b/.test(field))) as UserEntry;
}

function choose({ kubeconfig, context, env = {} }: ClusterOptions): Choice {
  if (kubeconfig !== undefined) return fromFiles([kubeconfig], context);
  const candidates = env.KUBECONFIG ? env.KUBECONFIG.split(delimiter) : [join(homedir(), ".kube", "config")];
  const paths = candidates.filter((path) => statSync(path, { throwIfNoEntry: false })?.size);
  if (paths.length > 0) return fromFiles(paths, context);
  if (env.KUBERNETES_SERVICE_HOST && context === undefined) return fromPod();
  throw new NoKubeconfig(
    `no cluster: there is no kubeconfig at ${candidates.join(" or ")}; set KUBECONFIG or pass --kubeconfig`,
  );
}

function askedImpersonation({ as, asGroup = [], asUid }: ClusterOptions): Impersonation | undefined {
  if (as) return { as, "as-uid": asUid, "as-groups": asGroup };
  if (as === undefined && asUid === undefined && asGroup.length === 0) return undefined;
  throw new StartupError("to impersonate, give a user with --as");
}

/** Finds the cluster as kubectl does: the flag, `KUBECONFIG`, `~/.kube/config`, then the Pod's own account. */
export function findAccess(options: ClusterOptions): Access {
  const { cluster, user, namespace = "default", entries } = choose(options);
  const { server } = cluster;
  // As in kubectl, a bare host:port means HTTPS.
  const url = URL.parse(server.includes("://") ? server : `https://${server}`);
  if (!url) throw new StartupError(`no cluster: the server ${JSON.stringify(server)} is not a URL`);
  const proxyUrl = cluster.proxyUrl ?? proxyFromEnvironment(url, options.env ?? {});
  // The library takes an http:// server only together with this flag.
  const skipTLSVerify = cluster.skipTLSVerify || url.protocol === "http:";
  const library = new KubeConfig();
  library.loadFromClusterAndUser(
    { ...cluster, server: url.href, skipTLSVerify, ...(proxyUrl && { proxyUrl }) },
    user,
  );
  const impersonation = askedImpersonation(options) ?? entries?.user;
  return {
    server,
    url,
    namespace,
    isProxied: proxyUrl !== undefined,
    impersonation,
    library,
    ...(entries && { entries }),
  };
}
