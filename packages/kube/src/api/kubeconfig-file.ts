import { readFileSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { load } from "js-yaml";
import * as z from "zod";
import { messageOf, StartupError } from "../errors.js";

// Tools write unset fields as null or as empty text, and kubectl takes both for absent.
const text = z
  .string()
  .nullish()
  .transform((value) => value || undefined);
const listOf = <Item extends z.ZodType>(item: Item) =>
  z
    .array(item)
    .nullish()
    .transform((items) => items ?? []);

const cluster = z.object({
  server: text,
  "certificate-authority": text,
  "certificate-authority-data": text,
  "insecure-skip-tls-verify": z.boolean().nullish(),
  "tls-server-name": text,
  "proxy-url": text,
  extensions: listOf(z.object({ name: text, extension: z.unknown() })),
});

const exec = z.object({
  apiVersion: text,
  command: text,
  args: listOf(z.string()),
  env: listOf(z.object({ name: z.string(), value: text })),
  installHint: text,
  interactiveMode: text,
  provideClusterInfo: z.boolean().nullish(),
});

const user = z.object({
  "client-certificate": text,
  "client-certificate-data": text,
  "client-key": text,
  "client-key-data": text,
  token: text,
  tokenFile: text,
  // @kubernetes/client-node's spelling, which kubectl ignores.
  "token-file": text,
  username: text,
  password: text,
  as: text,
  "as-uid": text,
  "as-groups": listOf(z.string()),
  "as-user-extra": z.record(z.string(), z.array(z.string())).nullish(),
  "auth-provider": z.unknown().optional(),
  exec: exec.nullish(),
});

const context = z.object({ cluster: text, user: text, namespace: text });

const kubeconfigFile = z.object({
  "current-context": text,
  clusters: listOf(z.object({ name: text, cluster: cluster.nullish() })),
  users: listOf(z.object({ name: text, user: user.nullish() })),
  contexts: listOf(z.object({ name: text, context: context.nullish() })),
});

export type ClusterEntry = z.output<typeof cluster>;
export type UserEntry = z.output<typeof user>;
export type ExecEntry = z.output<typeof exec>;
export type KubeconfigFile = z.output<typeof kubeconfigFile>;

/**
 * Reads one file, and makes its paths absolute. @kubernetes/client-node's own reader drops fields that kubectl
 * honours, and refuses a whole file for one incomplete entry that nothing uses.
 */
export function readKubeconfigFile(path: string): KubeconfigFile {
  const refuse = (cause: string): StartupError =>
    new StartupError(`cannot read the kubeconfig ${path}: ${cause}`);
  let document: unknown;
  try {
    document = load(readFileSync(path, "utf8"), { json: true });
  } catch (error) {
    // A YAML error goes on to quote the file, credentials included.
    throw refuse(messageOf(error).replace(/\n[^]*/, ""));
  }
  const { data: file, error } = kubeconfigFile.safeParse(document ?? {});
  if (!file)
    throw refuse(error.issues.map(({ path, message }) => `${path.join(".")}: ${message}`).join("; "));

  const absolute = (name: string | undefined): string | undefined => name && resolve(dirname(path), name);
  for (const { cluster } of file.clusters)
    if (cluster) cluster["certificate-authority"] = absolute(cluster["certificate-authority"]);
  for (const { user } of file.users) {
    if (!user) continue;
    user["client-certificate"] = absolute(user["client-certificate"]);
    user["client-key"] = absolute(user["client-key"]);
    user.tokenFile = absolute(user.tokenFile ?? user["token-file"]);
    // A bare name is looked up in PATH.
    if (user.exec?.command && basename(user.exec.command) !== user.exec.command)
      user.exec.command = absolute(user.exec.command);
  }
  return file;
}
