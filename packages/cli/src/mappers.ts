import type { Mapper } from "@svcbind/mapper-sdk";
import { MAPPERS } from "./catalog.js";
import { loadVendorMappers } from "./vendor-mappers.js";

/** The built-in mappers, then those that `--mapper` names. */
export async function loadMappers(specifiers: readonly string[] = []): Promise<Mapper[]> {
  const builtIn = await Promise.all(Object.values(MAPPERS).map(async (load) => (await load()).default));
  return [...builtIn, ...(await loadVendorMappers(specifiers))];
}
