import { MAPPING_API_VERSION } from "@svcbind/conventions";
import { READ, splitApiVersion, type KubeObject, type PolicyRule } from "@svcbind/kube";
import { BINDING_READ_RULES, MAPPING_READ_RULES } from "./roles.js";
import { CONFIGURATION, HOOK_NAME } from "../webhook/configuration.js";

/** Where the API server reaches the webhook. */
export type ClientConfig = { url: string } | { service: { namespace: string; name: string; port: number } };

/** What the webhook needs in each namespace that it serves. It may read no Secret or workload there. */
export const WEBHOOK_READ_RULES: PolicyRule[] = [
  ...BINDING_READ_RULES,
  // For the revision, the entries and the directory in a mapper's status.
  { apiGroups: [splitApiVersion(MAPPING_API_VERSION).group], resources: ["*"], verbs: READ },
];

/** What it needs of cluster-scoped kinds. It may change one object. */
export function webhookConfigurationRules(configuration: string): PolicyRule[] {
  return [
    ...MAPPING_READ_RULES,
    {
      apiGroups: [splitApiVersion(CONFIGURATION.apiVersion).group],
      resources: [CONFIGURATION.plural],
      resourceNames: [configuration],
      verbs: [...READ, "patch"],
    },
  ];
}

/** What it needs in its own namespace, unless its certificate is mounted. */
export function webhookSecretRules(secret: string): PolicyRule[] {
  return [{ apiGroups: [""], resources: ["secrets"], resourceNames: [secret], verbs: [...READ, "patch"] }];
}

/**
 * The configuration as it is installed. It names none of the fields that the webhook writes, not even as
 * empty, so that applying it again neither conflicts with them nor clears them.
 */
export function webhookConfiguration(name: string, clientConfig: ClientConfig): KubeObject {
  const { apiVersion, kind } = CONFIGURATION;
  const hook = {
    name: HOOK_NAME,
    admissionReviewVersions: ["v1"],
    clientConfig,
    failurePolicy: "Ignore",
    matchPolicy: "Equivalent",
    // A later webhook may add a container.
    reinvocationPolicy: "IfNeeded",
    sideEffects: "None",
    timeoutSeconds: 5,
  };
  return { apiVersion, kind, metadata: { name }, webhooks: [hook] };
}

/** The Secret as it is installed: with no `data`, for the same reason. */
export function webhookSecret(namespace: string, name: string): KubeObject {
  return { apiVersion: "v1", kind: "Secret", metadata: { namespace, name }, type: "Opaque" };
}
