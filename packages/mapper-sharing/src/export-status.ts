import { parseSpec, withFindings, type Finding, type Reader } from "@svcbind/kube";
import { NotReady, type KubeObject } from "@svcbind/mapper-sdk";
import { checkSelector, describeRef, inputsIn } from "@svcbind/mapper-sdk/internal";
import { exportSpecSchema, MAX_LISTED_IMPORTERS, type Importer } from "./export-kind.js";
import { selectsAny } from "./grant.js";
import { IMPORT, Importers } from "./importers.js";
import { sharedEntries } from "./shared-entries.js";

const MOST_NAMED = 10;

async function describeOffer(bindingExport: KubeObject, reader: Reader): Promise<string> {
  const spec = parseSpec(exportSpecSchema, bindingExport.spec);
  const { namespaces = [], selector } = spec.to ?? {};
  if (selector) checkSelector(selector);
  const entries = await sharedEntries(spec, inputsIn(bindingExport.metadata.namespace ?? "", reader));

  const absent = spec.entries?.filter((name) => !entries.has(name)).slice(0, MOST_NAMED) ?? [];
  return [
    `offers ${entries.size} ${entries.size === 1 ? "entry" : "entries"} of ${describeRef(spec.service)}`,
    ...(absent.length > 0 ? [`which lacks ${absent.join(", ")}`] : []),
    ...(namespaces.length === 0 && !selectsAny(selector) ? ["but spec.to grants to no namespace"] : []),
  ].join(", ");
}

async function readiness(bindingExport: KubeObject, reader: Reader): Promise<Omit<Finding, "type">> {
  try {
    return { status: "True", reason: "Exported", message: await describeOffer(bindingExport, reader) };
  } catch (error) {
    if (!(error instanceof NotReady)) throw error;
    return {
      status: error.reason === "UpstreamPending" ? "Unknown" : "False",
      reason: error.reason,
      message: error.message,
    };
  }
}

export async function exportStatus(
  bindingExport: KubeObject,
  importers: readonly Importer[],
  reader: Reader,
  now: Date,
): Promise<Record<string, unknown>> {
  const ready = { type: "Ready", ...(await readiness(bindingExport, reader)) };
  return {
    observedGeneration: bindingExport.metadata.generation,
    conditions: withFindings(bindingExport, [ready], now),
    ...(importers.length > 0 && { importers: importers.slice(0, MAX_LISTED_IMPORTERS) }),
    importerCount: importers.length,
  };
}

export async function previewExportStatus(
  bindingExport: KubeObject,
  reader: Reader,
  now: Date,
): Promise<Record<string, unknown>> {
  const importers = new Importers();
  for (const bindingImport of await reader.list(IMPORT, undefined, {})) importers.update(bindingImport);
  return exportStatus(bindingExport, importers.of(bindingExport), reader, now);
}
