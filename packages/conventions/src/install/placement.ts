import type { ObjectMeta } from "@svcbind/kube";

/** Where an installation goes, and what its objects are called. */
export interface Placement {
  /** Every name starts with it. */
  prefix: string;
  namespace: string;
  /** What follows the controller's name in its Lease's, if it watches only some namespaces. */
  leaseSuffix?: string;
}

export const DEFAULT_PLACEMENT: Placement = { prefix: "svcbind", namespace: "svcbind-system" };

/** The metadata of a controller's object. With no suffix, the name is that of its account and Deployment. */
export function metadataOf(
  { prefix }: Placement,
  controller: string,
  suffix = "",
): ObjectMeta & { labels: Record<string, string> } {
  return {
    name: `${prefix}-${controller}${suffix}`,
    labels: {
      "app.kubernetes.io/name": "svcbind",
      "app.kubernetes.io/instance": prefix,
      "app.kubernetes.io/component": controller,
    },
  };
}
