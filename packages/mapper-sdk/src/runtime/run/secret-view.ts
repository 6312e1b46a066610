import { isSecret, type KubeObject } from "@svcbind/kube";

// Tools keep what they last applied in an annotation. Some compress it, so it is known by name too.
const COPY_NAME = /last-?applied|\/applied$|\/original$|token-secret\.value$/i;
const COPY_CONTENT = /"(?:data|stringData)"\s*:/;

/** What a path may see of an object: all of it, but of a Secret nothing that holds its values. */
export function visiblePart(object: KubeObject): object {
  if (!isSecret(object)) return object;

  const { apiVersion, kind, type, immutable } = object;
  const { annotations, ...metadata } = object.metadata;
  const harmless = Object.entries(annotations ?? {}).filter(
    ([name, value]) => !COPY_NAME.test(name) && !COPY_CONTENT.test(value),
  );
  return {
    apiVersion,
    kind,
    metadata: harmless.length > 0 ? { ...metadata, annotations: Object.fromEntries(harmless) } : metadata,
    ...(type !== undefined && { type }),
    ...(immutable !== undefined && { immutable }),
  };
}
