import { DEFAULT_PLACEMENT, EVENTS_RULE, grantObjects, podObjects, READ } from "@svcbind/conventions/install";
import type { KubeObject } from "@svcbind/kube";

/** An account, its rights and a Deployment, all within one namespace, so that its own administrator can apply them. */
export function gateManifests(namespace: string, image: string): KubeObject[] {
  const placement = { ...DEFAULT_PLACEMENT, namespace };
  const rules = [{ apiGroups: [""], resources: ["secrets"], verbs: [...READ, "patch"] }, EVENTS_RULE];
  const pods = podObjects(placement, "gate", { image, args: ["gate"] }).map((object) =>
    // Two gates at once would each try a refused password.
    object.kind === "Deployment"
      ? { ...object, spec: { ...(object.spec as object), strategy: { type: "Recreate" } } }
      : object,
  );
  return [...grantObjects(placement, "gate", { suffix: "", scope: "home", rules }), ...pods];
}
