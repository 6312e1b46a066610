import { compareText, conditionOf, isObserved } from "@svcbind/kube";
import type { KubeObject } from "@svcbind/mapper-sdk";
import {
  bindingNameOf,
  entryNamesOf,
  fieldAt,
  MAPPING_API_VERSION,
  textAt,
  type ObjectRef,
} from "@svcbind/mapper-sdk/internal";
import type { Importer } from "./export-kind.js";

export const IMPORT = { apiVersion: MAPPING_API_VERSION, kind: "BindingImport" };
export const NOT_GRANTED = "NotGranted";

export const keyOf = ({ metadata }: KubeObject): string => `${metadata.namespace}/${metadata.name}`;

/** The key of the export whose entries an import holds, by its own status. */
export function exportHeldBy(bindingImport: KubeObject | undefined): string | undefined {
  if (!bindingImport) return undefined;
  const keyAt = (...path: string[]): string =>
    ["namespace", "name"].map((field) => textAt(bindingImport, ...path, field)).join("/");
  if (fieldAt(bindingImport, "status", "grant")) return keyAt("status", "grant");
  // One that has been paused or broken since before status.grant existed holds what its spec names.
  const isEmpty = bindingNameOf(bindingImport) === undefined || entryNamesOf(bindingImport)?.length === 0;
  const isRefused = [NOT_GRANTED, "Revoked"].includes(conditionOf(bindingImport)?.reason ?? "");
  return isObserved(bindingImport) && !isEmpty && !isRefused ? keyAt("spec", "from") : undefined;
}

/** The imports that an export's status lists. */
export function listedImporters(bindingExport: KubeObject): ObjectRef[] {
  return [fieldAt(bindingExport, "status", "importers")].flat().flatMap((importer) => {
    const [namespace, name] = ["namespace", "name"].map((field) => textAt(importer, field));
    return namespace && name ? { ...IMPORT, namespace, name } : [];
  });
}

/** Leads from an export to the imports that hold its entries, so that a change of one import looks at no other. */
export class Importers {
  readonly #byExport = new Map<string, Map<string, Importer>>();

  /** Gives the keys of the exports whose importers this changes. */
  update(bindingImport: KubeObject | undefined, previous?: KubeObject): string[] {
    const [before, after] = [exportHeldBy(previous), exportHeldBy(bindingImport)];
    const [was, since] = [previous, bindingImport].map((each) => textAt(each, "status", "grant", "since"));
    if (before === after && was === since) return [];
    if (before && previous) {
      const importers = this.#byExport.get(before);
      importers?.delete(keyOf(previous));
      if (importers?.size === 0) this.#byExport.delete(before);
    }
    if (after && bindingImport) {
      const { namespace = "", name } = bindingImport.metadata;
      const importers = this.#byExport.get(after) ?? new Map<string, Importer>();
      this.#byExport.set(
        after,
        importers.set(keyOf(bindingImport), { namespace, name, ...(since && { since }) }),
      );
    }
    return [before, after].filter((key) => key !== undefined);
  }

  of(bindingExport: KubeObject): Importer[] {
    const importers = [...(this.#byExport.get(keyOf(bindingExport)) ?? [])];
    return importers.sort(([a], [b]) => compareText(a, b)).map(([, importer]) => importer);
  }
}
