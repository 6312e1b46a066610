import { MAPPING_API_VERSION } from "@svcbind/conventions";
import { parseSpec } from "@svcbind/kube";
import type { Step } from "../../contract/built-in.js";
import type { CommonSpec } from "../../contract/context.js";
import type { SecretMapper } from "../../contract/mapper.js";

/** A recipe hands every run the same object as a step's spec. */
const parsed = new WeakMap<object, { mapper: SecretMapper; spec: CommonSpec }>();

/** A step's spec with its defaults, and with the service of the mapper that runs it. Throws NotReady. */
export function stepSpec(mapper: SecretMapper, step: Step, { service, inherit }: CommonSpec): CommonSpec {
  const given = step.spec ?? {};
  if (mapper.role !== "service") return parseSpec(mapper.definition.spec, given) as CommonSpec;

  const known = parsed.get(given);
  const spec =
    known?.mapper === mapper
      ? known.spec
      : (parseSpec(mapper.definition.spec, { ...given, service }) as CommonSpec);
  // A vendor's code might change what it is given, and so must not share it between tenants.
  if (spec !== known?.spec && mapper.definition.apiVersion === MAPPING_API_VERSION)
    parsed.set(given, { mapper, spec });
  return { ...spec, service, inherit: spec.inherit && (inherit || step.entries !== undefined) };
}
