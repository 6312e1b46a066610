import { compareText, fieldAt, splitApiVersion, type Resource } from "@svcbind/kube";
import * as z from "zod";
import { isImmutable } from "../binding/plan.js";

/** A kind of workload that has a binding in a namespace. */
export interface BoundKind {
  namespace: string;
  resource: Resource;
}

const names = z.array(z.string());
const ruleSchema = z.object({
  apiGroups: names,
  apiVersions: names,
  resources: names,
  operations: names,
  scope: z.string(),
});
const selectorSchema = z.looseObject({
  matchExpressions: z
    .array(z.object({ key: z.string(), operator: z.string(), values: names.optional() }))
    .default([]),
});

type Rule = z.output<typeof ruleSchema>;

/** Which requests reach the webhook. Replicas that know the same targets arrive at the same value. */
export interface Coverage {
  rules: Rule[];
  namespaces: string[];
}

const NAME_LABEL = "kubernetes.io/metadata.name";

function ruleFor(resource: Resource): Rule {
  const { group, version } = splitApiVersion(resource.apiVersion);
  return {
    apiGroups: [group],
    apiVersions: [version],
    resources: [resource.plural],
    operations: isImmutable(resource) ? ["CREATE"] : ["CREATE", "UPDATE"],
    scope: "Namespaced",
  };
}

export function unite(...parts: Coverage[]): Coverage {
  const rules = new Map(parts.flatMap((part) => part.rules.map((rule) => [JSON.stringify(rule), rule])));
  return {
    rules: [...rules].sort(([a], [b]) => compareText(a, b)).map(([, rule]) => rule),
    namespaces: [...new Set(parts.flatMap(({ namespaces }) => namespaces))].sort(),
  };
}

export function coverageOf(targets: readonly BoundKind[]): Coverage {
  // Discovery gives one object for each kind, so the set is small.
  const rules = [...new Set(targets.map(({ resource }) => resource))].map(ruleFor);
  return unite({ rules, namespaces: targets.map(({ namespace }) => namespace) });
}

/** A webhook's namespace selector, and the index of our requirement in it, which is -1 if there is none. */
function readSelector(hook: unknown): { selector: z.output<typeof selectorSchema>; index: number } {
  const selector = selectorSchema.parse(fieldAt(hook, "namespaceSelector") ?? {});
  const index = selector.matchExpressions.findIndex(
    ({ key, operator }) => key === NAME_LABEL && (operator === "In" || operator === "DoesNotExist"),
  );
  return { selector, index };
}

/** The coverage that a webhook has, sorted. Undefined if its selector lacks our requirement. */
export function readCoverage(hook: unknown): Coverage | undefined {
  const { selector, index } = readSelector(hook);
  const requirement = selector.matchExpressions[index];
  const rules = z.array(ruleSchema).safeParse(fieldAt(hook, "rules") ?? []).data;
  return requirement && rules && unite({ rules, namespaces: requirement.values ?? [] });
}

/**
 * The fields that give a webhook this coverage. The rest of its selector stays, because AKS, for one,
 * adds requirements to every webhook and puts them back when they are removed.
 */
export function coverageFields(
  hook: unknown,
  { rules, namespaces }: Coverage,
): { rules: Rule[]; namespaceSelector: object } {
  // `In` needs at least one value. Every namespace has the label, so `DoesNotExist` selects none.
  const requirement =
    namespaces.length > 0 ? { operator: "In", values: namespaces } : { operator: "DoesNotExist" };
  const { selector, index } = readSelector(hook);
  selector.matchExpressions.splice(Math.max(index, 0), index < 0 ? 0 : 1, {
    key: NAME_LABEL,
    ...requirement,
  });
  return { rules, namespaceSelector: selector };
}
