import { checkSelector, fieldAt, isSecret, NotReady, parseSpec, type KubeObject } from "@svcbind/kube";
import { ROOT_VARIABLE } from "../api/names.js";
import { bindingSpecSchema, legacySpecSchema, type BindingSpec } from "../api/service-binding.js";
import { CORE_LIMITS, enforceLimit } from "../limits.js";
import { optionsOf, type BindingOptions } from "./options.js";
import { isLegacy } from "./target.js";

/** A binding of either kind, with its defaults and the options in its annotations. */
export interface CheckedSpec extends BindingSpec, BindingOptions {
  name: string;
  restartsOnChange: boolean;
}

const invalid = (message: string): NotReady => new NotReady("InvalidSpec", message);

function specOf(binding: KubeObject): BindingSpec {
  if (!isLegacy(binding)) return parseSpec(bindingSpecSchema, binding.spec);
  const { application, mappings = [], ...shared } = parseSpec(legacySpecSchema, binding.spec);
  if (mappings.length > 0) {
    const message =
      "spec.mappings is not supported, since the core never reads a Secret; move the mappings to a " +
      "GoV1Template (mapping.service.binding/v1alpha2), and name that as spec.service";
    throw new NotReady("MappingsUnsupported", message);
  }
  return { ...shared, workload: application };
}

function checkWorkload(workload: BindingSpec["workload"], field: string): void {
  if (Boolean(workload.name) === Boolean(workload.selector)) {
    throw invalid(`${field} needs exactly one of name and selector`);
  }
  if (isSecret(workload)) throw invalid(`${field} names a Secret, which is not a workload`);
  if (workload.selector) checkSelector(workload.selector);
}

function checkEnv(env: NonNullable<BindingSpec["env"]>): void {
  const names = new Set<string>();
  for (const [index, { name, key }] of env.entries()) {
    const field = `spec.env[${index}]`;
    if (!/^[ -<>-~]+$/.test(name)) throw invalid(`${field}.name must be printable ASCII with no "="`);
    if (name === ROOT_VARIABLE) throw invalid(`${field}.name cannot be ${name}; set that in the workload`);
    if (names.has(name)) throw invalid(`${field}.name repeats ${name}; remove one of them`);
    if (!/^[-.\w]{1,253}$/.test(key)) {
      throw invalid(`${field}.key must be a Secret's key: up to 253 letters, digits, "-", "_" and "."`);
    }
    names.add(name);
  }
}

function checkSizes({ spec }: KubeObject, workloadField: string): void {
  for (const path of [["env"], [workloadField, "containers"]]) {
    const list = fieldAt(spec, ...path);
    if (Array.isArray(list))
      enforceLimit(list.length, CORE_LIMITS.variables, `spec.${path.join(".")} has`, "items");
  }
}

/** Throws NotReady (`InvalidSpec`, `InvalidSelector`, `LimitExceeded`, `MappingsUnsupported`). */
export function checkSpec(binding: KubeObject): CheckedSpec {
  const workloadField = isLegacy(binding) ? "application" : "workload";
  checkSizes(binding, workloadField);
  const spec = specOf(binding);
  checkWorkload(spec.workload, `spec.${workloadField}`);
  checkEnv(spec.env ?? []);

  const name = spec.name || binding.metadata.name;
  if (!/^[a-z0-9.-]{1,253}$/.test(name) || name === "." || name === "..") {
    throw invalid(
      `spec.name must be one directory's name: up to 253 lower-case letters, digits, "-" and "."`,
    );
  }
  const options = optionsOf(binding.metadata.annotations);
  // Kubernetes never changes the variables or the fixed files of a running container.
  const goesStale = Boolean(spec.env?.length) || options.envFrom !== undefined || options.files.length > 0;
  return { ...spec, name, ...options, restartsOnChange: options.restart ?? goesStale };
}
