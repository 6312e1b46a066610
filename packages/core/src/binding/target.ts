import {
  checkSelector,
  fieldAt,
  groupKind,
  labelSelectorSchema,
  matchesSelector,
  splitApiVersion,
  textAt,
  type KubeObject,
  type LabelSelector,
  type TypeRef,
} from "@svcbind/kube";
import { legacyBindingKind } from "../api/service-binding.js";
import { asProblem } from "../problem.js";

/** The workloads that a binding names. It has neither `name` nor `selector` if the binding's are unusable. */
export interface Target extends TypeRef {
  name?: string;
  selector?: LabelSelector;
}

/** Names a binding within its namespace, in records and outcomes: `servicebinding.io/db`. A restore keeps it. */
export function bindingKey({ apiVersion, metadata }: KubeObject): string {
  return `${splitApiVersion(apiVersion).group}/${metadata.name}`;
}

export const bindingNameIn = (key: string): string => key.slice(key.indexOf("/") + 1);

/** Names a binding across namespaces, in indexes and queues: `shop/servicebinding.io/db`. */
export function bindingId(binding: KubeObject): string {
  return `${binding.metadata.namespace ?? ""}/${bindingKey(binding)}`;
}

export function isLegacy({ apiVersion }: TypeRef): boolean {
  return apiVersion === legacyBindingKind.apiVersion;
}

/** Reads as much as it can, since a binding with a mistake in it must keep its workloads. */
export function targetOf(binding: KubeObject): Target {
  const reference = fieldAt(binding, "spec", isLegacy(binding) ? "application" : "workload");
  const type = { apiVersion: textAt(reference, "apiVersion") ?? "", kind: textAt(reference, "kind") ?? "" };
  const name = textAt(reference, "name");
  if (name) return { ...type, name };
  const given = fieldAt(reference, "selector");
  const selector = given ? labelSelectorSchema.safeParse(given).data : undefined;
  if (!selector) return type;
  try {
    checkSelector(selector);
    return { ...type, selector };
  } catch (error) {
    asProblem(error);
    return type;
  }
}

/** Whether a binding still has a claim on a workload. One whose reference is unusable keeps what it has. */
export function holdsOn(binding: KubeObject, workload: KubeObject): boolean {
  const target = targetOf(binding);
  if (binding.metadata.deletionTimestamp || groupKind(target) !== groupKind(workload)) return false;
  if (target.name) return target.name === workload.metadata.name;
  return !target.selector || matchesSelector(target.selector, workload.metadata.labels);
}
