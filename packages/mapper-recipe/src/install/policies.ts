import type { KubeObject } from "@svcbind/kube";
import {
  mayAccess,
  metadataOf,
  policyObjects,
  targetVariables,
  writesOf,
} from "@svcbind/conventions/install";
import type { Placement, Policy, Validation } from "@svcbind/conventions/install";
import { clusterRecipeKind, MAX_KINDS_READ } from "../cluster-recipe.js";
import type { Recipe } from "../library.js";
import { recipeMapper } from "../mapper.js";
import { kindsNamedIn } from "../sources.js";
import { ANNOTATIONS_KIND } from "../steps.js";

// A Recipe names only its service. These two policies check its author's right to the further kinds that its recipe reads.

const SERVICE_GROUP =
  "(object.spec.service.apiVersion.contains('/') ? object.spec.service.apiVersion.split('/')[0] : '')";

/** `reads` is CEL for a list of texts, each an API version, a kind and a plural or none, with spaces between. */
function mayReadAll(reads: string, count: number): Policy {
  const refs = `dyn(${reads}.map(r, {'apiVersion': r.split(' ')[0], 'kind': r.split(' ')[1], 'resource': r.split(' ')[2]}))`;
  const validations: Validation[] = [
    {
      expression: `size(variables.targets) <= ${count}`,
      message: `a recipe may read at most ${count} sources that are not Secrets`,
    },
    ...Array.from({ length: count }, (_, index) => mayAccess(index, "get", "state it in the recipe")),
  ];
  return {
    resourceRules: [writesOf(recipeMapper.definition)],
    when: { name: "spec-changed", expression: "oldObject == null || object.spec != oldObject.spec" },
    variables: targetVariables(refs),
    validations,
  };
}

export function builtInReadsPolicy(placement: Placement, recipes: readonly Recipe[]): KubeObject[] {
  const byKind = new Map<string, Set<string>>();
  for (const { spec } of recipes) {
    const kind = `${spec.service.kind}.${spec.service.group}`;
    for (const { apiGroup, resource } of spec.steps.flatMap((step) => kindsNamedIn(step.spec, ["sources"])))
      byKind.set(kind, (byKind.get(kind) ?? new Set()).add(`'${apiGroup}/v - ${resource}'`));
  }
  const table = `{${[...byKind].map(([kind, texts]) => `'${kind}': [${[...texts].join(", ")}]`).join(", ")}}`;
  const reads = `${table}[?(object.spec.service.kind + '.' + ${SERVICE_GROUP})].orValue([])`;
  const count = Math.max(...[...byKind.values()].map(({ size }) => size));
  return policyObjects(metadataOf(placement, "recipe", "-reads"), mayReadAll(reads, count));
}

export function clusterRecipeReadsPolicy(placement: Placement): KubeObject[] {
  const recipe = "dyn(params).spec";
  const isChosen = `has(${recipe}.service) && ${recipe}.service.kind == object.spec.service.kind && ${recipe}.service.?group.orValue('') == ${SERVICE_GROUP} && object.spec.?recipe.orValue(${recipe}.?onlyByName.orValue(false) ? '' : params.metadata.name) == params.metadata.name`;
  const sources =
    "s.?spec.?sources.orValue([]).map(r, r.?apiVersion.orValue('v1') + ' ' + r.?kind.orValue('Secret') + ' ' + r.?resource.orValue('')).filter(r, !r.startsWith('v1 Secret '))";
  // Older versions of Kubernetes cannot flatten a list of lists, so the lists pass through one text.
  const ofSteps = `${recipe}.steps.map(s, s.kind == '${ANNOTATIONS_KIND}' ? 'v1 ConfigMap ' : ${sources}.join(',')).join(',').split(',')`;
  const stated = `${recipe}.?reads.orValue([]).map(r, r.apiGroup + '/v - ' + r.resource)`;
  const reads = `(${isChosen} ? (${ofSteps} + ${stated}).filter(r, r != '') : [])`;
  const { apiVersion, kind } = clusterRecipeKind;
  return policyObjects(metadataOf(placement, "recipe", "-cluster-reads"), {
    ...mayReadAll(reads, MAX_KINDS_READ),
    forEach: { apiVersion, kind },
  });
}
