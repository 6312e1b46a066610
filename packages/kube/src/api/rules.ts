import { splitApiVersion, type PolicyRule } from "../objects.js";
import type { Resource } from "./resource.js";

export const READ = ["get", "list", "watch"];

export const EVENTS_RULE: PolicyRule = { apiGroups: [""], resources: ["events"], verbs: ["create"] };

export function ruleOn({ apiVersion, plural }: Resource, verbs: string[], subresource?: string): PolicyRule {
  const resource = subresource ? `${plural}/${subresource}` : plural;
  return { apiGroups: [splitApiVersion(apiVersion).group], resources: [resource], verbs };
}
