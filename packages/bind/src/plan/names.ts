import { serviceBindingKind } from "@svcbind/core";
import { requirements, SECRET, shortenName, type Reader, type TypeRef } from "@svcbind/kube";
import { outputName } from "@svcbind/mapper-sdk/internal";
import { IMPORT, RECIPE } from "../kinds.js";
import { ifReadable } from "../lookups.js";
import type { Pairing, WorkloadTarget } from "../request.js";

/** Leaves room for a number, and for the kind in a Secret's name. */
const MAX_LENGTH = 230;

function stemOf({ name, kind, selector = {} }: WorkloadTarget): string {
  const words = requirements(selector).flatMap(({ key, values }) => values ?? key.split("/").at(-1));
  return name ?? (words.join("-") || kind);
}

/** The name of the binding and of its mappers. No two workloads share a mapper, so each one's can be deleted. */
export function usualName({ workload, service, name = service.name }: Pairing): string {
  const words = `${stemOf(workload)}-${name}`.toLowerCase().replaceAll(/[^a-z0-9.]+/g, "-");
  return shortenName(words.replaceAll(/-*\.[-.]*/g, ".").replaceAll(/^[-.]+|[-.]+$/g, ""), MAX_LENGTH);
}

/** `name`, or the first of `name-2`, `name-3` and so on that passes. */
export async function firstFree(name: string, isFree: (name: string) => Promise<boolean>): Promise<string> {
  for (let number = 1; ; number++) {
    const candidate = number === 1 ? name : `${name}-${number}`;
    if (await isFree(candidate)) return candidate;
  }
}

/** Whether no object of these kinds has the name, and no Secret has the one that such a mapper's output would. */
export async function isUnused(
  types: readonly TypeRef[],
  namespace: string,
  name: string,
  reader: Reader,
): Promise<boolean> {
  const refs = types.flatMap(({ apiVersion, kind }) => [
    { apiVersion, kind, name },
    ...(kind === RECIPE.kind || kind === IMPORT.kind
      ? [{ ...SECRET, name: outputName({ kind, name }) }]
      : []),
  ]);
  const found = await Promise.all(refs.map((ref) => ifReadable(reader.get({ ...ref, namespace }))));
  return found.every((object) => object === undefined);
}

export function bindingName(pairing: Pairing, reader: Reader): Promise<string> {
  return firstFree(usualName(pairing), (name) =>
    isUnused([serviceBindingKind], pairing.namespace, name, reader),
  );
}
