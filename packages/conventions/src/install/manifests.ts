import type { KubeObject } from "@svcbind/kube";
import { stringify } from "yaml";
import { toCrd } from "../kinds.js";
import type { Installation } from "./declaration.js";
import type { Placement } from "./placement.js";
import { grantObjects } from "./roles.js";

/** A whole installation. `account` is the controller's account, its Deployment, and whatever confines them. */
export function installationObjects(
  placement: Placement,
  { name, kinds, grants, objects, authorPolicy, policies = [] }: Installation,
  account: readonly KubeObject[],
): KubeObject[] {
  const roles = grants.flatMap((grant) => grantObjects(placement, name, grant));
  // kubectl applies in order, so the policy is there before the kind can be written.
  return [...authorPolicy, ...policies, ...kinds.map(toCrd), ...objects, ...roles, ...account];
}

/** As one stream of documents. Kubernetes reads YAML 1.1, in which more words need quotes. */
export function toYaml(objects: readonly object[]): string {
  const options = { version: "1.1", aliasDuplicateObjects: false, lineWidth: 110 } as const;
  return objects.map((object) => stringify(object, options)).join("---\n");
}
