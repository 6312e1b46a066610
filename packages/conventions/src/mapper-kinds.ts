import { NotReady, splitApiVersion, type TypeRef, type Reader } from "@svcbind/kube";

export const MAPPING_API_VERSION = "mapping.service.binding/v1alpha2";
/** Every mapper's CRD is in this category, by which discovery tells mappers from other services. */
export const MAPPER_CATEGORY = "bindingmappers";

export async function isMapperKind(type: TypeRef, namespace: string, reader: Reader): Promise<boolean> {
  const { group } = splitApiVersion(type.apiVersion);
  if (group === "") return false;
  // Our own group also has kinds that are no mappers. Where nothing says which this is, it is taken for one.
  const isOurs = group === splitApiVersion(MAPPING_API_VERSION).group;
  try {
    const { categories = [], isGuess } = await reader.resource(
      { apiVersion: type.apiVersion, kind: type.kind },
      namespace,
    );
    return isGuess ? isOurs : categories.includes(MAPPER_CATEGORY);
  } catch (error) {
    if (isOurs && error instanceof NotReady) return true;
    throw error;
  }
}
