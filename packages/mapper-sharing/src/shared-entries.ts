import { NotReady, type Inputs } from "@svcbind/mapper-sdk";
import { bindingNameOf, describeRef, isSecret } from "@svcbind/mapper-sdk/internal";
import type { ExportSpec } from "./export-kind.js";

/** What an export offers. `read` is in the export's namespace. Throws NotReady. */
export async function sharedEntries(
  { service: ref, entries: allowed }: ExportSpec,
  read: Inputs,
): Promise<Map<string, Buffer>> {
  const service = await read.find(ref);
  const what = `the exported ${describeRef(ref)}`;
  if (!service)
    throw new NotReady("ServiceNotFound", {
      cause: `${what} does not exist`,
      fix: "its owner must create it, or correct the BindingExport",
    });
  if (!isSecret(service) && bindingNameOf(service) === undefined) {
    throw new NotReady("ServiceMissingBinding", {
      cause: `${what} has no status.binding`,
      fix: "wait for it, or have its owner export a Recipe that reads it",
    });
  }
  const listed = allowed && new Set(allowed);
  return new Map([...(await read.entries(service))].filter(([name]) => listed?.has(name) ?? true));
}
