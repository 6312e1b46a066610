import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { install, type CondaEnvironment, type InstallOptions } from "./conda.js";
import { ControlPlaneError } from "./errors.js";

const kubernetes: CondaEnvironment = {
  name: "kubernetes-1.34.3-etcd-3.4.16",
  title: "Kubernetes 1.34.3 and etcd 3.4.16",
  packages: ["kubernetes-server==1.34.3", "kubernetes-client==1.34.3", "etcd==3.4.16"],
  programs: ["etcd", "kube-apiserver", "kube-controller-manager", "kubectl"],
};

const helm: CondaEnvironment = {
  name: "helm-4.2.0",
  title: "Helm 4.2.0",
  packages: ["kubernetes-helm==4.2.0"],
  programs: ["helm"],
};

/**
 * The folder that holds etcd, kube-apiserver, kube-controller-manager and kubectl: `KUBE_BIN`, or else one in
 * the user's cache, which is filled on first use.
 */
export async function findKubernetes(options: InstallOptions): Promise<string> {
  if (!options.env.KUBE_BIN) return cached(kubernetes, options);
  const bin = resolve(options.env.KUBE_BIN);
  const missing = missingFrom(bin, kubernetes);
  if (missing.length > 0) {
    throw new ControlPlaneError(
      `KUBE_BIN is ${bin}, which lacks ${missing.join(", ")}. Add what is missing, or unset KUBE_BIN to download them all.`,
    );
  }
  return bin;
}

/** The path of helm: in `KUBE_BIN` if it is there, or else in the user's cache, as above. */
export async function findHelm(options: InstallOptions): Promise<string> {
  const given = options.env.KUBE_BIN && resolve(options.env.KUBE_BIN, "helm");
  return given && existsSync(given) ? given : join(await cached(helm, options), "helm");
}

/** The `bin` folder of a conda environment in the user's cache, which is filled on first use. */
export async function cached(environment: CondaEnvironment, options: InstallOptions): Promise<string> {
  const cache = options.env.XDG_CACHE_HOME || join(homedir(), ".cache");
  const prefix = resolve(cache, "svcbind", environment.name);
  const bin = join(prefix, "bin");
  if (!existsSync(prefix)) await install(environment, prefix, options);
  const missing = missingFrom(bin, environment);
  if (missing.length > 0) {
    throw new ControlPlaneError(`${prefix} lacks ${missing.join(", ")}. Delete it to download it again.`);
  }
  return bin;
}

function missingFrom(bin: string, { programs }: CondaEnvironment): string[] {
  return programs.filter((program) => !existsSync(join(bin, program)));
}
