import { MAPPING_API_VERSION, PREFIX } from "@svcbind/conventions";
import { READ, splitApiVersion, type KubeObject, type PolicyRule } from "@svcbind/kube";
import {
  leaseGrant,
  metadataOf,
  policyObjects,
  type Declaration,
  type Placement,
} from "@svcbind/conventions/install";
import { REFRESHED_ANNOTATION } from "../api/names.js";
import { BINDING_READ_RULES } from "./roles.js";

const RULES: PolicyRule[] = [
  ...BINDING_READ_RULES,
  { apiGroups: [splitApiVersion(MAPPING_API_VERSION).group], resources: ["*"], verbs: READ },
  { apiGroups: [""], resources: ["pods"], verbs: ["list", "watch", "patch"] },
];

/** The right to patch a Pod would also change its image. This leaves the account its one annotation. */
function annotationPolicy(placement: Placement): KubeObject[] {
  const account = metadataOf(placement, "refresh").name;
  const annotations = (of: string): string => `${of}.metadata.?annotations.orValue({})`;
  const isSame = (field: string, none: string): string =>
    `object.metadata.?${field}.orValue(${none}) == oldObject.metadata.?${field}.orValue(${none})`;
  const keeps = (from: string, to: string): string =>
    `${annotations(from)}.all(key, key == '${REFRESHED_ANNOTATION}' || key in ${annotations(to)} && ${annotations(to)}[key] == ${annotations(from)}[key])`;
  return policyObjects(metadataOf(placement, "refresh", "-annotation"), {
    resourceRules: [{ apiGroups: [""], apiVersions: ["v1"], operations: ["UPDATE"], resources: ["pods"] }],
    // In any namespace: Kustomize moves the account and not this text, and a policy that misses it allows all.
    when: {
      name: "is-refresh",
      expression: `request.userInfo.username.startsWith('system:serviceaccount:') && request.userInfo.username.endsWith(':${account}')`,
    },
    variables: {},
    validations: [
      {
        expression: [
          "object.spec == oldObject.spec",
          isSame("labels", "{}"),
          isSame("finalizers", "[]"),
          isSame("ownerReferences", "[]"),
          isSame("generateName", "''"),
          keeps("object", "oldObject"),
          keeps("oldObject", "object"),
        ].join(" && "),
        message: `refresh may change only the annotation ${REFRESHED_ANNOTATION}`,
      },
    ],
  });
}

export const refreshDeclaration: Declaration = {
  description:
    "Makes a rotated password reach the files of running Pods at once. It has no right on Secrets.",
  installation: (placement) => ({
    name: "refresh",
    kinds: [],
    grants: [
      { suffix: "", scope: "watched", rules: RULES },
      // Vendors' mappers publish revisions too. The core's label would also grant writes on workloads.
      { suffix: "-reads", scope: "watched", rules: { aggregate: [`${PREFIX}/mapper-reads`] } },
      leaseGrant(placement, "refresh"),
    ],
    objects: [],
    authorPolicy: [],
    policies: annotationPolicy(placement),
  }),
};
