import { didYouMean } from "@svcbind/conventions";
import { isProblem, resolveBinding } from "@svcbind/core";
import { SECRET, type KubeObject, type ObjectRef, type Reader } from "@svcbind/kube";
import { ownEntries } from "@svcbind/mapper-sdk/internal";

/** The entries that a binding's variables and files name, and its Secret lacks. The core cannot see those. */
export async function entryMistakes(
  binding: KubeObject,
  reader: Reader,
  isOpen: (secret: ObjectRef) => boolean,
): Promise<string[]> {
  const { request } = await resolveBinding(binding, reader);
  if (isProblem(request)) return [];
  const { secret: name, env = [], files = [], type, provider } = request.projection;
  const { namespace } = binding.metadata;
  const ref = { ...SECRET, namespace, name };
  const secret = await reader.get(ref);
  if (!secret || isOpen(ref)) return [];

  const present = [
    ...(ownEntries(secret)?.names() ?? []),
    ...(type ? ["type"] : []),
    ...(provider ? ["provider"] : []),
  ];
  const wanted = new Set([...env.map(({ key }) => key), ...files.map(({ entry }) => entry)]);
  return [...wanted]
    .filter((entry) => !present.includes(entry))
    .map(
      (entry) =>
        `${binding.kind} ${namespace}/${binding.metadata.name} names the entry "${entry}", which Secret "${name}" lacks${didYouMean(entry, present)}`,
    );
}
