import { splitApiVersion, type TypeRef } from "./objects.js";
import type { Reader } from "./reader.js";

export const MAPPING_API_VERSION = "mapping.service.binding/v1alpha2";
/** Every mapper's CRD is in this category, by which discovery tells mappers from other services. */
export const MAPPER_CATEGORY = "bindingmappers";

export async function isMapperKind(type: TypeRef, namespace: string, reader: Reader): Promise<boolean> {
  const { group } = splitApiVersion(type.apiVersion);
  if (group === "") return false;
  if (group === splitApiVersion(MAPPING_API_VERSION).group) return true;
  const { apiVersion, kind } = type;
  return (
    (await reader.resource({ apiVersion, kind }, namespace)).categories?.includes(MAPPER_CATEGORY) ?? false
  );
}
