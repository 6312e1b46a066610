import { DEFAULT_PLACEMENT } from "@svcbind/conventions/install";
import { fieldAt, textAt, type Client } from "@svcbind/kube";
import { CLUSTER_ROLE_BINDINGS, DEPLOYMENTS, listIfAllowed } from "./resources.js";

const labelSelector = "app.kubernetes.io/name=svcbind";

/**
 * The image that the cluster's own svcbind runs, if the caller may see it. The image gets credentials, and any
 * tenant can label a Deployment, so only namespaces that a cluster's administrator chose are looked at.
 */
export async function installedImage(client: Client): Promise<string | undefined> {
  const grants = (await listIfAllowed(client, CLUSTER_ROLE_BINDINGS, { labelSelector })) ?? [];
  const homes = grants
    .flatMap(({ subjects = [] }) => subjects as unknown[])
    .flatMap((each) => textAt(each, "namespace") ?? []);
  for (const namespace of new Set([...homes, DEFAULT_PLACEMENT.namespace])) {
    const [deployment] = (await listIfAllowed(client, DEPLOYMENTS, { namespace, labelSelector })) ?? [];
    const [container] = (fieldAt(deployment, "spec", "template", "spec", "containers") ?? []) as unknown[];
    const image = textAt(container, "image");
    if (image) return image;
  }
  return undefined;
}
