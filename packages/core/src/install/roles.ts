import { CONTROLLER_LABEL } from "@svcbind/conventions";
import { EVENTS_RULE, READ, ruleOn, type PolicyRule } from "@svcbind/kube";
import { BINDING_KINDS } from "../api/service-binding.js";
import { workloadMappingKind } from "../api/workload-mapping.js";

export const GRANT_HINT = `grant that in a ClusterRole labelled ${CONTROLLER_LABEL}: "true"`;

export const BINDING_READ_RULES: PolicyRule[] = BINDING_KINDS.map((kind) => ruleOn(kind, READ));

/** Cluster-scoped, so only a ClusterRoleBinding grants it. */
export const MAPPING_READ_RULES: PolicyRule[] = [
  { apiGroups: ["servicebinding.io"], resources: [workloadMappingKind.plural], verbs: READ },
];

/** For a Role in the namespace that `--oam-namespace` names. */
export const OAM_READ_RULES: PolicyRule[] = [
  { apiGroups: ["core.oam.dev"], resources: ["workloaddefinitions", "componentdefinitions"], verbs: READ },
];

/** What the core needs in each namespace that it serves, apart from workloads and services. */
export const CORE_RULES: PolicyRule[] = [
  ...BINDING_READ_RULES,
  ...BINDING_KINDS.map((kind) => ruleOn(kind, ["patch"], "status")),
  EVENTS_RULE,
];

/** Kubernetes' own workloads. Jobs and Pods are bound by the webhook, and are only read. */
export const WORKLOAD_RULES: PolicyRule[] = [
  {
    apiGroups: ["apps"],
    resources: ["daemonsets", "deployments", "replicasets", "statefulsets"],
    verbs: [...READ, "patch"],
  },
  { apiGroups: ["batch"], resources: ["cronjobs"], verbs: [...READ, "patch"] },
  { apiGroups: [""], resources: ["replicationcontrollers"], verbs: [...READ, "patch"] },
  { apiGroups: ["batch"], resources: ["jobs"], verbs: READ },
  { apiGroups: [""], resources: ["pods"], verbs: READ },
];
