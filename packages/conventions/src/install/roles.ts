import { READ, ruleOn, type Resource, type KubeObject, type PolicyRule } from "@svcbind/kube";
import type { Grant } from "./declaration.js";
import { metadataOf, type Placement } from "./placement.js";

const RBAC = "rbac.authorization.k8s.io";

/** The right to its own Lease, and to no other controller's. RBAC cannot limit `create` by name. */
export function leaseGrant({ leaseSuffix = "" }: Placement, controller: string): Grant {
  const leases = { apiGroups: ["coordination.k8s.io"], resources: ["leases"] };
  const rules = [
    { ...leases, verbs: ["create"] },
    { ...leases, resourceNames: [`svcbind-${controller}${leaseSuffix}`], verbs: ["get", "update"] },
  ];
  return { suffix: "-lease", scope: "home", rules };
}

/** A role, and its binding to the controller's account. */
export function grantObjects(
  placement: Placement,
  controller: string,
  { suffix, scope, rules }: Grant,
): [role: KubeObject, binding: KubeObject] {
  const { namespace } = placement;
  const kind = scope === "home" ? "Role" : "ClusterRole";
  const metadata = { ...metadataOf(placement, controller, suffix), ...(scope === "home" && { namespace }) };
  // An aggregated role must not state `rules`, even empty: applying it again would conflict or clear them.
  const content =
    "aggregate" in rules
      ? {
          aggregationRule: {
            clusterRoleSelectors: rules.aggregate.map((label) => ({ matchLabels: { [label]: "true" } })),
          },
        }
      : { rules };
  return [
    { apiVersion: `${RBAC}/v1`, kind, metadata, ...content },
    {
      apiVersion: `${RBAC}/v1`,
      kind: `${kind}Binding`,
      metadata,
      roleRef: { apiGroup: RBAC, kind, name: metadata.name },
      subjects: [{ kind: "ServiceAccount", namespace, name: metadataOf(placement, controller).name }],
    },
  ];
}

/** A ClusterRole that nobody is bound to, and that the roles which select one of `labels` take in. */
export function offeredRole(
  placement: Placement,
  controller: string,
  suffix: string,
  labels: readonly string[],
  rules: readonly PolicyRule[],
): KubeObject {
  const metadata = metadataOf(placement, controller, suffix);
  for (const label of labels) metadata.labels[label] = "true";
  return { apiVersion: `${RBAC}/v1`, kind: "ClusterRole", metadata, rules };
}

/** Adds namespaced kinds to `view`, `edit` and `admin`. Roles that select one of `readers` may read them too. */
export function userRoles(
  placement: Placement,
  controller: string,
  kinds: readonly Resource[],
  readers: readonly string[] = [],
): KubeObject[] {
  const write = ["create", "update", "patch", "delete", "deletecollection"];
  const role = (name: string, verbs: string[], labels: readonly string[]): KubeObject =>
    offeredRole(
      placement,
      controller,
      `-${name}`,
      [`${RBAC}/aggregate-to-${name}`, ...labels],
      kinds.map((kind) => ruleOn(kind, verbs)),
    );
  return [role("view", READ, readers), role("edit", write, [])];
}
