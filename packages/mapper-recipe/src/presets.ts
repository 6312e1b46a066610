import { suggestion } from "@svcbind/conventions";
import { entryNameSchema, NotReady, type KubeObject } from "@svcbind/mapper-sdk";
import { textAt } from "@svcbind/mapper-sdk/internal";
import { presetEntries, PresetFailure, type Facts, type Preset } from "@svcbind/service-model";
import type { PresetEntries, PresetPlacement } from "@svcbind/service-model";
import { builtInPresets } from "./built-in.js";
import { presetSchema } from "./cluster-recipe.js";

const parsed = new WeakMap<KubeObject, readonly Preset[]>();

function presetsIn(object: KubeObject): readonly Preset[] {
  // The API server has checked the spec.
  const presets = parsed.get(object) ?? presetSchema.parse(object.spec).presets;
  parsed.set(object, presets);
  return presets;
}

const frameworkOf = (object: KubeObject): string | undefined => textAt(object, "spec", "for");

/** The built-in presets, then the cluster's in the order of their names. A namesake replaces the built-in ones. */
export function presetsFor(framework: string, clusterRecipes: readonly KubeObject[] = []): Preset[] {
  const own = clusterRecipes
    .filter((object) => frameworkOf(object) === framework)
    .sort((a, b) => (a.metadata.name < b.metadata.name ? -1 : 1));
  const isReplaced = own.some(({ metadata }) => metadata.name === framework);
  return [...builtInPresets.objects((name) => name === framework && !isReplaced), ...own].flatMap(presetsIn);
}

/** The types of service that each framework has a preset for. */
export function frameworks(clusterRecipes: readonly KubeObject[] = []): Map<string, string[]> {
  const names = [
    ...builtInPresets.texts().keys(),
    ...clusterRecipes.flatMap((each) => frameworkOf(each) ?? []),
  ];
  const typesOf = (name: string): string[] =>
    [...new Set(presetsFor(name, clusterRecipes).flatMap(({ types }) => types))].sort();
  return new Map([...new Set(names)].sort().map((name) => [name, typesOf(name)]));
}

/** Throws NotReady for a framework that there is not, or that has no use for the type. */
export function checkFramework(
  framework: string,
  type: string | undefined,
  clusterRecipes: readonly KubeObject[],
): Preset[] {
  const presets = presetsFor(framework, clusterRecipes);
  if (presets.some(({ types }) => type === undefined || types.includes(type))) return presets;

  const all = frameworks(clusterRecipes);
  if (presets.length === 0) {
    throw new NotReady(
      "PresetNotFound",
      `there is no preset for ${JSON.stringify(framework)}${suggestion(framework, [...all.keys()])}`,
    );
  }
  const fitting = [...all].flatMap(([name, types]) => (types.includes(type!) ? name : []));
  throw new NotReady("PresetUnsuitable", {
    // A type that no preset knows may be any text of a Secret.
    cause: `${framework} goes with ${all.get(framework)!.join(", ")}, and not with ${fitting.length > 0 ? type : "this type of service"}`,
    fix:
      fitting.length > 0
        ? `for ${type}, choose one of: ${fitting.join(", ")}`
        : "name no framework, or add a preset for the type with a ClusterRecipe",
  });
}

export async function renderPresets(
  framework: string,
  presets: readonly Preset[],
  facts: Facts,
  placement: PresetPlacement,
): Promise<PresetEntries> {
  const failure = (cause: string): NotReady =>
    new NotReady("PresetFailed", `the preset for ${framework}: ${cause}`);
  const entries = await presetEntries(presets, facts, placement).catch((error: unknown) => {
    throw error instanceof PresetFailure ? failure(error.message) : error;
  });
  const names = [...entries.variables.keys(), ...entries.files.keys()];
  if (names.some((name) => !entryNameSchema.safeParse(name).success))
    throw failure("a name holds more than letters, digits, -, _ and .");
  return entries;
}
