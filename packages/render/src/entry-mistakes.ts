import { isProblem, resolveBinding } from "@svcbind/core";
import { checkEntries } from "@svcbind/explain";
import { describeDiagnosis, SECRET, type KubeObject, type ObjectRef, type Reader } from "@svcbind/kube";
import { ownEntries } from "@svcbind/mapper-sdk/internal";

/** The entries that a binding's variables and files name, and its Secret lacks. The core cannot see those. */
export async function entryMistakes(
  binding: KubeObject,
  reader: Reader,
  isOpen: (secret: ObjectRef) => boolean,
): Promise<string[]> {
  const resolved = await resolveBinding(binding, reader);
  if (isProblem(resolved.request)) return [];
  const { namespace, name } = binding.metadata;
  const ref = { ...SECRET, namespace, name: resolved.request.projection.secret };
  const secret = await reader.get(ref);
  if (!secret || isOpen(ref)) return [];

  return checkEntries(resolved, ownEntries(secret)?.names() ?? [])
    .filter(({ reason }) => reason !== "TypeMissing")
    .map((fault) => `${binding.kind} ${namespace}/${name}: ${describeDiagnosis(fault)}`);
}
