import { fieldAt, isRecord, type KubeObject } from "@svcbind/kube";

const NAMES_SHOWN = 12;

function dataOf(secret: KubeObject): Map<string, unknown> {
  const data = fieldAt(secret, "data");
  return new Map(Object.entries(isRecord(data) ? data : {}));
}

/** The message of a `Rotated` Event: the names of the entries that differ, and never a value. */
export function describeRotation(before: KubeObject | undefined, after: KubeObject): string | undefined {
  if (!before) return undefined;
  const [old, fresh] = [dataOf(before), dataOf(after)];
  const changes = Object.entries({
    changed: [...fresh.keys()].filter((name) => old.has(name) && old.get(name) !== fresh.get(name)),
    added: [...fresh.keys()].filter((name) => !old.has(name)),
    removed: [...old.keys()].filter((name) => !fresh.has(name)),
  })
    .filter(([, names]) => names.length > 0)
    .map(([verb, names]) => {
      const more = names.length > NAMES_SHOWN ? ` and ${names.length - NAMES_SHOWN} more` : "";
      return `${verb} ${names.slice(0, NAMES_SHOWN).join(", ")}${more}`;
    });
  return changes.length > 0 ? `Secret "${after.metadata.name}": ${changes.join("; ")}` : undefined;
}
