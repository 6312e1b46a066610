import type { KubeObject } from "@svcbind/kube";
import {
  DEFAULT_PLACEMENT,
  DEFAULT_PODS,
  installationObjects,
  podObjects,
} from "@svcbind/conventions/install";
import type { Declaration } from "@svcbind/conventions/install";
import type { Mapper } from "../contract/mapper.js";
import { mapperDeclaration } from "./installation.js";
import { secretsPolicy } from "./secrets-policy.js";

export interface ManifestOptions {
  /** Its entry point must take `run` and the controllers' flags, as `runMapper` does. */
  image: string;
  /** Default: svcbind-system. */
  namespace?: string;
  /** Default: `run`. */
  args?: readonly string[];
}

/** All that installs a controller: its CRDs, roles, admission policies, account and Deployment. */
export function declaredManifests(
  declaration: Declaration,
  { image, namespace = DEFAULT_PLACEMENT.namespace, args = ["run"] }: ManifestOptions,
): KubeObject[] {
  const placement = { ...DEFAULT_PLACEMENT, namespace };
  const installation = declaration.installation(placement);
  const { name, secretKinds = [], pods = DEFAULT_PODS } = installation;
  return installationObjects(placement, installation, [
    ...(secretKinds.length > 0 ? secretsPolicy(placement, name, secretKinds) : []),
    ...podObjects(placement, name, { ...pods, image, args: [...args, ...pods.args] }),
  ]);
}

/** All that installs a mapper. */
export function mapperManifests(mapper: Mapper, options: ManifestOptions): KubeObject[] {
  return declaredManifests(mapperDeclaration(mapper), options);
}
