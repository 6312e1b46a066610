import { suggestion } from "@svcbind/conventions";
import { formatFieldPath } from "@svcbind/kube";
import { NotReady } from "@svcbind/mapper-sdk";
import { isRecord, MAPPING_API_VERSION } from "@svcbind/mapper-sdk/internal";
import type { Mapper, SecretMapper } from "@svcbind/mapper-sdk";
import type { RecipeSpec, RecipeStep } from "./cluster-recipe.js";
import { kindsNamedIn } from "./sources.js";

export const ANNOTATIONS_KIND = "BindingAnnotations";

const ANY_SERVICE = { apiVersion: "v1", kind: "Secret", name: "service" };

const invalid = (cause: string, fix?: string): NotReady => new NotReady("InvalidRecipe", { cause, fix });

/** A step runs in memory, so it can keep no state, and hold no grant. */
function canBeStep(mapper: Mapper): mapper is SecretMapper {
  if (mapper.role === "service") return !mapper.runsSteps;
  return mapper.role === "generator" && !mapper.stateful;
}

function mapperFor({ kind, apiVersion }: RecipeStep, catalog: readonly Mapper[]): SecretMapper {
  const ofKind = catalog.filter(({ definition }) => definition.kind === kind);
  const exact = ofKind.filter(
    ({ definition }) => definition.apiVersion === (apiVersion ?? MAPPING_API_VERSION),
  );
  const [mapper, other] = exact.length > 0 || apiVersion !== undefined ? exact : ofKind;
  if (other) throw invalid(`several mappers have the kind ${kind}`, "set the step's apiVersion");
  if (mapper && canBeStep(mapper)) return mapper;
  if (mapper) throw invalid(`a ${kind} cannot be a step`, "make it a resource of its own");
  const kinds = catalog.filter(canBeStep).map(({ definition }) => definition.kind);
  throw invalid(
    `no mapper that can be a step has the kind ${kind}${apiVersion ? ` in ${apiVersion}` : ""}${suggestion(kind, kinds)}`,
    "load a vendor's mapper with --mapper",
  );
}

/** The API server drops a null field of a mapper's spec, but cannot look into a step's. */
function withoutNulls(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutNulls);
  if (!isRecord(value)) return value;
  const fields = Object.entries(value).filter(([, field]) => field !== null);
  return Object.fromEntries(fields.map(([name, field]) => [name, withoutNulls(field)]));
}

/** The path of the first field that parsing has dropped. */
function unknownField(given: unknown, kept: unknown): PropertyKey[] | undefined {
  if (typeof given !== "object" || typeof kept !== "object" || !given || !kept) return undefined;
  for (const [name, field] of Object.entries(given)) {
    const below = Object.hasOwn(kept, name) ? unknownField(field, Reflect.get(kept, name)) : [];
    if (below) return [Array.isArray(given) ? Number(name) : name, ...below];
  }
  return undefined;
}

function checkSpec({ definition, role }: SecretMapper, spec: Record<string, unknown>): void {
  if ("service" in spec) throw invalid("a step has no spec.service, since the Recipe gives it", "remove it");
  const { data, error } = definition.spec.safeParse(
    role !== "service" ? spec : { ...spec, service: ANY_SERVICE },
  );
  if (error) {
    throw invalid(
      error.issues.map(({ path, message }) => `${formatFieldPath(["spec", ...path])}: ${message}`).join("; "),
    );
  }
  const unknown = unknownField(spec, data);
  if (unknown)
    throw invalid(`${formatFieldPath(["spec", ...unknown])}: unknown field`, "correct or remove it");
}

/** The admission policy learns what a ClusterRecipe reads from its steps' `sources`, and from `spec.reads`. */
function checkReads(mapper: SecretMapper, spec: unknown, { reads = [] }: RecipeSpec): void {
  const known = [...reads, { apiGroup: "", resource: "secrets" }];
  if (mapper.definition.kind === ANNOTATIONS_KIND) known.push({ apiGroup: "", resource: "configmaps" });
  const needed = [
    ...mapper.alsoReads.filter(({ clusterScoped, skipAuthorCheck }) => !clusterScoped && !skipAuthorCheck),
    ...kindsNamedIn(
      spec,
      mapper.references.filter((field) => field !== "sources"),
    ),
  ];
  for (const { apiGroup, resource } of needed) {
    if (known.some((read) => read.apiGroup === apiGroup && read.resource === resource)) continue;
    throw invalid(
      `the mapper reads ${resource}, and nothing checks that a Recipe's author may`,
      `add ${JSON.stringify({ apiGroup, resource })} to the ClusterRecipe's spec.reads`,
    );
  }
}

export interface PreparedStep {
  mapper: SecretMapper;
  spec: Record<string, unknown>;
}

// A ClusterRecipe that is edited comes with new objects for its steps.
const prepared = new WeakMap<RecipeStep, PreparedStep>();

/** Finds a step's mapper, and holds its spec to the rules that the API server has for that mapper's own resources. */
export function prepareStep(step: RecipeStep, recipe: RecipeSpec, catalog: readonly Mapper[]): PreparedStep {
  const mapper = mapperFor(step, catalog);
  const known = prepared.get(step);
  if (known?.mapper === mapper) return known;

  const spec = withoutNulls(step.spec ?? {}) as Record<string, unknown>;
  checkSpec(mapper, spec);
  checkReads(mapper, spec, recipe);
  prepared.set(step, { mapper, spec });
  return { mapper, spec };
}
