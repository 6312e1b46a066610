import { Budget, JsonPathError } from "@svcbind/jsonpath";
import { NotReady, type Inputs, type KubeObject } from "@svcbind/mapper-sdk";
import { isSecret, LIMITS, visiblePart } from "@svcbind/mapper-sdk/internal";
import type { Declaration } from "./declarations.js";
import { Elements, onlyValue, type Entry } from "./elements.js";
import { checkCount, pastLimit } from "./limits.js";
import { NamedObjects } from "./objects.js";
import { compileAnnotationPath, VALUE_NOT_FOUND } from "./path.js";
import { checkName, type Rule } from "./rule.js";

/** The reasons that `optional` excuses. */
const ABSENCES = new Set([VALUE_NOT_FOUND, "SourceNotFound", "EntryNotFound"]);

const ABSENCE_FIX = "wait for it, correct or override the annotation, or add optional=true";
const SECRET_FIX =
  "a path never sees a Secret's data, so read it with path={.metadata.name},objectType=Secret";

interface Step {
  label: string;
  layer: number;
  rule: Rule;
  entries(root: object, objects: NamedObjects): Promise<Iterable<Entry>>;
}

/** Within a layer, what names one entry overrides what happens to give an entry of that name. */
function precision(rule: Rule): number {
  if (rule.type === "object") return rule.key === undefined ? 0 : 2;
  return rule.type === "constant" || rule.type === "string" ? 2 : 1;
}

function compile(rule: Rule, budget: Budget): Step["entries"] {
  if (rule.type === "constant") return async () => [[rule.name, rule.text]];
  const path = compileAnnotationPath(rule, budget);
  if (rule.type !== "object") return async (root) => new Elements(rule, budget).entries(path(root));

  const { kind, key } = rule;
  if (key !== undefined) checkName(rule.name || key);
  return async (root, objects) => {
    const entries = await objects.entries(kind, onlyValue(path(root)));
    return key === undefined ? entries : [[rule.name || key, entries.bytes(key)]];
  };
}

/** Makes an error quote the annotation that caused it. */
function blame(label: string, error: unknown, absenceFix = ABSENCE_FIX): unknown {
  if (error instanceof JsonPathError) {
    const reason = error.kind === "limit" ? "LimitExceeded" : "InvalidAnnotation";
    return new NotReady(reason, `${label}: in its path, ${error.message}`);
  }
  if (!(error instanceof NotReady)) return error;
  const fix = ABSENCES.has(error.reason) ? absenceFix : undefined;
  return new NotReady(error.reason, { cause: `${label}: ${error.message}`, fix });
}

/** Compiles all that is in force, so that a mistake shows at once, even while an input is absent. */
function plan(layers: readonly (readonly Declaration[])[]): Step[] {
  const inForce = new Map(
    layers.flatMap((declarations, layer) => declarations.map((each) => [each.key, { ...each, layer }])),
  );
  checkCount(inForce.size);

  const budget = new Budget();
  const byKey = [...inForce.values()].sort((a, b) => (a.key < b.key ? -1 : 1));
  const steps = byKey.map((declaration) => {
    const { label, layer } = declaration;
    try {
      const rule = declaration.parse();
      return { label, layer, rule, entries: compile(rule, budget) };
    } catch (error) {
      throw blame(label, error);
    }
  });
  return steps.sort((a, b) => a.layer - b.layer || precision(a.rule) - precision(b.rule));
}

/** The entries that the declarations give for a service. Each layer overrides those before it. */
export async function generate(
  layers: readonly (readonly Declaration[])[],
  service: KubeObject,
  read: Inputs,
): Promise<Map<string, string | Buffer>> {
  const root = visiblePart(service);
  const objects = new NamedObjects(read);
  const output = new Map<string, string | Buffer>();
  for (const step of plan(layers)) {
    try {
      for (const [name, value] of await step.entries(root, objects)) {
        if (output.set(name, value).size > LIMITS.outputEntries)
          throw pastLimit(LIMITS.outputEntries, "entries");
      }
    } catch (error) {
      const reason = error instanceof NotReady ? error.reason : "";
      if (step.rule.type !== "constant" && step.rule.optional && ABSENCES.has(reason)) continue;
      throw blame(
        step.label,
        error,
        reason === VALUE_NOT_FOUND && isSecret(service) ? SECRET_FIX : undefined,
      );
    }
  }
  return output;
}
