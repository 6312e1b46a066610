import { posix } from "node:path";
import { defineMapper, NotReady } from "@svcbind/mapper-sdk";
import { MAPPING_API_VERSION, splitApiVersion, textAt } from "@svcbind/mapper-sdk/internal";
import type { KubeObject } from "@svcbind/mapper-sdk";
import { isAdministrator, MODELLED_TYPES, mountOf, needsDirectory, typeIn } from "@svcbind/service-model";
import type { Facts } from "@svcbind/service-model";
import { chooseRecipe } from "./choose.js";
import { clusterRecipeKind } from "./cluster-recipe.js";
import { derive } from "./derive.js";
import { refuseDowngrade } from "./downgrade.js";
import { follow, titleOf, within, type Stated } from "./follow.js";
import { bindsSecrets, describeKind, recipeNames, type Recipe } from "./library.js";
import { resolveParameters } from "./parameters.js";
import { pinsFor, publicChoices, withoutPins, type Request } from "./pins.js";
import { checkFramework, renderPresets } from "./presets.js";
import { specSchema, statusSchema, type RecipeStatus } from "./schemas.js";
import { isShown } from "./shown-names.js";

/** A recipe states this for the status alone. */
const ADMINISTRATOR = "administrator";

/** Whose account and which database the output has, as far as that can be said without a Secret's value. */
function describeLogin(
  { entries, choices }: Stated,
  facts: Facts | undefined,
  { parameters }: Request,
  service: KubeObject,
  recipe: Recipe,
): RecipeStatus {
  const chosen = publicChoices(choices);
  const shown = (name: string | undefined): string | undefined =>
    name && isShown(name, service, recipe.spec) ? name : undefined;
  const stated = entries.get(ADMINISTRATOR)?.toString();
  return {
    account: parameters.user ?? chosen.user ?? shown(facts?.username ?? entries.get("username")?.toString()),
    database: parameters.database ?? chosen.database ?? shown(facts?.database),
    administrator: stated ? stated === "true" : facts !== undefined && isAdministrator(facts),
    choices: Object.keys(chosen).length > 0 ? chosen : undefined,
  };
}

function noFacts(framework: string, hasType: boolean): NotReady {
  const lacking = hasType ? "host" : "type";
  return new NotReady("InvalidFacts", {
    cause: `${framework} needs the service's ${lacking}, and there is no such entry`,
    fix: `set the parameter ${lacking}, or for an entry that holds a URL use --url-key`,
  });
}

export const recipeMapper = defineMapper({
  apiVersion: MAPPING_API_VERSION,
  kind: "Recipe",
  description: "Recipe makes a binding from a service, by a built-in recipe or a ClusterRecipe.",
  spec: specSchema,
  status: statusSchema,
  columns: [
    { name: "Recipe", type: "string", jsonPath: ".status.recipe", priority: 1 },
    { name: "Account", type: "string", jsonPath: ".status.account", priority: 1 },
    { name: "Database", type: "string", jsonPath: ".status.database", priority: 1 },
  ],
  bindingOptional: true,
  runsSteps: true,
  durableMemo: true,
  otherKinds: [clusterRecipeKind],
  alsoReads: [{ apiGroup: "", resource: "secrets" }],

  async map(context) {
    const { spec, service, metadata, memo } = context;
    const kind = { group: splitApiVersion(spec.service.apiVersion).group, kind: spec.service.kind };
    const clusterRecipes = await context.read.listClusterScoped(clusterRecipeKind);
    // These names are often the values of the entries "provider" and "type".
    context.markPublic([...recipeNames(clusterRecipes), ...MODELLED_TYPES].join(" "));
    const hasBinding = textAt(service, "status", "binding", "name") !== undefined;
    const recipe = chooseRecipe(spec.recipe, kind, clusterRecipes, hasBinding);
    const title = titleOf(recipe);
    const parameters = await within(title, () => resolveParameters(recipe.spec.parameters, spec.parameters));
    if (spec.for !== undefined) checkFramework(spec.for, undefined, clusterRecipes);

    const request = { service: `${describeKind(kind)}/${spec.service.name}`, parameters };
    context.remember(withoutPins(memo));
    const stated = await follow(recipe, request, context);
    context.remember(pinsFor(stated.choices, request));
    if (bindsSecrets(recipe.spec) && describeKind(kind) !== "Secret" && !hasBinding)
      throw new NotReady("ServiceMissingBinding", `${title}: the service has no status.binding yet`);

    const directory = spec.directory && posix.resolve(spec.directory);
    const { entries, facts } = await within(title, () =>
      derive(stated.entries, recipe.spec, {
        directory,
        needsFacts: spec.for !== undefined,
        hasParameters: Object.values(spec.parameters ?? {}).some(Boolean),
        warn: context.warn,
      }),
    );
    const { model, omit = [], omitIfEmpty = [] } = recipe.spec;
    if (model) refuseDowngrade(context.previous, facts);
    if (model && !bindsSecrets(recipe.spec)) entries.delete(ADMINISTRATOR);
    for (const name of omit) entries.delete(name);
    for (const name of omitIfEmpty) if (entries.get(name)?.length === 0) entries.delete(name);

    if (spec.for !== undefined) {
      const type = facts?.type ?? typeIn(entries);
      const presets = checkFramework(spec.for, type, clusterRecipes);
      if (!facts) throw noFacts(spec.for, type !== undefined);
      const name = directory === undefined ? metadata.name : posix.basename(directory);
      const { variables, files } = await renderPresets(spec.for, presets, facts, { directory, name });
      for (const [entry, value] of [...files, ...variables]) entries.set(entry, value);
      context.report({ variables: [...variables.keys()].sort() });
    }

    if (directory !== undefined) context.mountAt(directory);
    context.report({
      recipe: recipe.name,
      type: facts?.type,
      ...describeLogin(stated, facts, request, service, recipe),
      ...(facts &&
        model && {
          tls: mountOf(facts, directory).tls,
          needsDirectory: (directory === undefined && needsDirectory(facts)) || undefined,
        }),
    });
    return entries;
  },
});
