import { isRecord, type KubeObject } from "@svcbind/kube";

/** Not base64, so the API server refuses it, and nobody can apply it as a password. */
const MASK = "(masked; see --show-secrets)";

/** It holds a copy of the data, if somebody once applied this Secret with kubectl. */
const LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration";

export function masked(secret: KubeObject): KubeObject {
  const { [LAST_APPLIED]: _, ...annotations } = secret.metadata.annotations ?? {};
  const names = Object.keys(isRecord(secret.data) ? secret.data : {});
  return {
    ...secret,
    metadata: { ...secret.metadata, annotations },
    data: Object.fromEntries(names.map((name) => [name, MASK])),
  };
}
