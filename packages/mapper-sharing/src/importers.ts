import { Buckets, compareText, conditionOf, isObserved } from "@svcbind/kube";
import type { KubeObject } from "@svcbind/mapper-sdk";
import {
  bindingNameOf,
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
function exportHeldBy(bindingImport: KubeObject | undefined): string | undefined {
  if (!bindingImport || !isObserved(bindingImport) || bindingNameOf(bindingImport) === undefined)
    return undefined;
  if ([NOT_GRANTED, "Revoked"].includes(conditionOf(bindingImport)?.reason ?? "")) return undefined;
  return ["namespace", "name"].map((field) => textAt(bindingImport, "spec", "from", field)).join("/");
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
  readonly #byExport = new Buckets<string>();

  /** Gives the keys of the exports whose importers this changes. */
  update(bindingImport: KubeObject | undefined, previous?: KubeObject): string[] {
    const [before, after] = [exportHeldBy(previous), exportHeldBy(bindingImport)];
    if (before === after) return [];
    if (before && previous) this.#byExport.delete(before, keyOf(previous));
    if (after && bindingImport) this.#byExport.add(after, keyOf(bindingImport));
    return [before, after].filter((key) => key !== undefined);
  }

  of(bindingExport: KubeObject): Importer[] {
    return [...(this.#byExport.get(keyOf(bindingExport)) ?? [])].sort(compareText).map((key) => {
      const [namespace = "", name = ""] = key.split("/");
      return { namespace, name };
    });
  }
}
