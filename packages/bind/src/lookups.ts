import { didYouMean } from "@svcbind/conventions";
import {
  describeRef,
  NotReady,
  StartupError,
  type KubeObject,
  type ObjectRef,
  type Reader,
  type TypeRef,
} from "@svcbind/kube";

/** Undefined for what the caller may not read, or the cluster does not have. */
export async function ifReadable<T>(read: Promise<T>): Promise<T | undefined> {
  try {
    return await read;
  } catch (error) {
    if (error instanceof NotReady) return undefined;
    throw error;
  }
}

export async function listIfReadable(
  reader: Reader,
  { apiVersion, kind }: TypeRef,
  namespace: string | undefined,
): Promise<KubeObject[]> {
  return (await ifReadable(reader.list({ apiVersion, kind }, namespace, {}))) ?? [];
}

/** Throws StartupError if it is absent, and NotReady if the caller may not read it. */
export async function mustFind(reader: Reader, ref: ObjectRef): Promise<KubeObject> {
  const object = await reader.get(ref);
  if (object) return object;
  const names = (await listIfReadable(reader, ref, ref.namespace)).map(({ metadata }) => metadata.name);
  throw new StartupError(
    `${describeRef(ref)} does not exist in namespace "${ref.namespace}"${didYouMean(ref.name, names)}`,
  );
}

/** The objects of those kinds that the caller may list. */
export async function listAll(
  reader: Reader,
  types: readonly TypeRef[],
  namespace: string | undefined,
): Promise<KubeObject[]> {
  return (await Promise.all(types.map((type) => listIfReadable(reader, type, namespace)))).flat();
}
