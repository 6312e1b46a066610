import type { Mapper } from "@svcbind/mapper-sdk";
import { builtInMappers } from "./catalog.js";
import { loadVendorMappers } from "./vendor-mappers.js";

/** The built-in mappers, then those that `--mapper` names. */
export async function loadMappers(specifiers: readonly string[] = []): Promise<Mapper[]> {
  return [...(await builtInMappers()), ...(await loadVendorMappers(specifiers))];
}
