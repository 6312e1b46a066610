import { guessPlural, READ, ruleOn, type KubeObject, type PolicyRule } from "@svcbind/kube";
import { grantObjects, type Declaration, type Grant, type Placement } from "@svcbind/conventions/install";
import annotations from "@svcbind/mapper-annotations";
import type { FixedRead } from "@svcbind/mapper-sdk";
import { mapperDeclaration } from "@svcbind/mapper-sdk/internal/install";
import { clusterRecipeKind } from "../cluster-recipe.js";
import { allRecipes, type Recipe } from "../library.js";
import { recipeMapper } from "../mapper.js";
import { kindsNamedIn } from "../sources.js";
import { builtInReadsPolicy, clusterRecipeReadsPolicy } from "./policies.js";

function kindsReadBy({ spec: { service, steps } }: Recipe): FixedRead[] {
  const own = { apiGroup: service.group, resource: service.resource ?? guessPlural(service.kind) };
  const reads = [own, ...steps.flatMap((step) => kindsNamedIn(step.spec, ["sources"]))];
  // Every mapper has its right on Secrets.
  return reads.filter(({ apiGroup, resource }) => apiGroup !== "" || resource !== "secrets");
}

function readOnlyRules(reads: readonly FixedRead[]): PolicyRule[] {
  return [...new Set(reads.map(({ apiGroup }) => apiGroup))].sort().map((group) => ({
    apiGroups: [group],
    resources: [
      ...new Set(reads.filter(({ apiGroup }) => apiGroup === group).map(({ resource }) => resource)),
    ].sort(),
    verbs: READ,
  }));
}

export function recipeDeclaration(): Declaration {
  const recipes = allRecipes();
  const standard = mapperDeclaration(recipeMapper);
  // A BindingAnnotations step reads what that mapper reads.
  const ofAnnotations = annotations.alsoReads.filter(({ apiGroup }) => apiGroup !== "");
  const namespaced = [
    ...recipes.flatMap(kindsReadBy),
    ...ofAnnotations.filter((read) => !read.clusterScoped),
  ];
  const grants: Grant[] = [
    { suffix: "-operators", scope: "watched", rules: readOnlyRules(namespaced) },
    {
      suffix: "-definitions",
      scope: "cluster",
      rules: readOnlyRules(ofAnnotations.filter((read) => read.clusterScoped)),
    },
  ];
  return {
    ...standard,
    installation: (placement) => {
      const installation = standard.installation(placement);
      return {
        ...installation,
        grants: [...installation.grants, ...grants],
        objects: [...installation.objects, ...recipeReaders(placement)],
        authorPolicy: [
          ...installation.authorPolicy,
          ...builtInReadsPolicy(placement, recipes),
          ...clusterRecipeReadsPolicy(placement),
        ],
      };
    },
  };
}

/** Recipes hold nothing private, and `svcbind bind` and `svcbind recipes` read them with the user's own rights. */
function recipeReaders(placement: Placement): KubeObject[] {
  const [role, binding] = grantObjects(placement, "recipe", {
    suffix: "-readers",
    scope: "cluster",
    rules: [ruleOn(clusterRecipeKind, READ)],
  });
  return [
    role,
    {
      ...binding,
      subjects: [{ apiGroup: "rbac.authorization.k8s.io", kind: "Group", name: "system:authenticated" }],
    },
  ];
}
