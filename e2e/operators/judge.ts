import { ref, type Manifest } from "../support/manifests.js";
import { render } from "../support/render.js";
import { faultsOf } from "./compare.js";
import { Made, type Operator } from "./operator.js";
import type { Observation } from "./stage.js";

export interface Verdict {
  title: string;
  /** An example may be refused, since many lack a Secret or a parameter. `untouched` is the operator's own refusal. */
  result: "agrees" | "refused" | "untouched" | "fault";
  remarks: string[];
}

async function bind(made: Made, parameters: Record<string, string>) {
  const service = made.objects[0]!;
  const { namespace } = service.metadata;
  const recipe = {
    apiVersion: "mapping.service.binding/v1alpha2",
    kind: "Recipe",
    metadata: { name: "binding" },
    spec: { service: ref(service), parameters, directory: "/bindings/binding" },
  };
  const objects = made.objects.filter(({ kind }) => kind !== "StatefulSet" && kind !== "Deployment");
  const { mappers, secrets } = await render([...objects, recipe], { namespace });
  const { status, message } = (mappers[0] as Manifest).status.conditions[0];
  return status === "True"
    ? { entries: made.entries(secrets[0] as Manifest) }
    : { message: message as string };
}

/** Runs the recipe on what the operator made, with each set of parameters. */
export async function judge(operator: Operator, observation: Observation): Promise<Verdict[]> {
  const { isExample, isRefused, objects, parameters = [{}] } = observation;
  const made = new Made(objects);
  const isTouched = made.all("Service").length > 0 || objects[0]?.status?.binding;
  if (!isTouched) return [{ title: observation.title, result: "untouched", remarks: [] }];

  const verdicts: Verdict[] = [];
  for (const given of parameters) {
    const isDefault = Object.keys(given).length === 0;
    const title = isDefault ? observation.title : `${observation.title}, with ${JSON.stringify(given)}`;
    const { entries, message } = await bind(made, given);
    if (!entries) {
      verdicts.push({ title, result: isExample || isRefused ? "refused" : "fault", remarks: [message] });
      continue;
    }
    const remarks = faultsOf(entries, made, isDefault ? operator.published?.(made, objects[0]!) : undefined);
    if (isRefused) remarks.push("the Recipe is Ready, and should not be");
    verdicts.push({ title, result: remarks.length > 0 ? "fault" : "agrees", remarks });
  }
  return verdicts;
}
