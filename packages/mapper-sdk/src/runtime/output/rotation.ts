import { fieldAt, isRecord, type KubeObject } from "@svcbind/kube";
import { isAuthorityName, isCredentialName } from "./entry-kinds.js";

const NAMES_SHOWN = 12;

/** How a Secret's data has changed. It names entries, and never a value. */
export interface DataChange {
  /** The reason of its Event. */
  reason: "Rotated" | "AuthorityChanged";
  message: string;
  /** What a client logs in with is new. */
  isOfCredentials: boolean;
}

function dataOf(secret: KubeObject): Map<string, unknown> {
  const data = fieldAt(secret, "data");
  return new Map(Object.entries(isRecord(data) ? data : {}));
}

export function changeBetween(before: KubeObject, after: KubeObject): DataChange | undefined {
  const [old, fresh] = [dataOf(before), dataOf(after)];
  const changes = Object.entries({
    changed: [...fresh.keys()].filter((name) => old.has(name) && old.get(name) !== fresh.get(name)),
    added: [...fresh.keys()].filter((name) => !old.has(name)),
    removed: [...old.keys()].filter((name) => !fresh.has(name)),
  }).filter(([, names]) => names.length > 0);
  if (changes.length === 0) return undefined;

  const parts = changes.map(([verb, names]) => {
    const more = names.length > NAMES_SHOWN ? ` and ${names.length - NAMES_SHOWN} more` : "";
    return `${verb} ${names.slice(0, NAMES_SHOWN).join(", ")}${more}`;
  });
  const others = changes.flatMap(([, names]) => names).filter((name) => !isAuthorityName(name));
  // With no entry that is named as a password, any other may hold one, as a URL does.
  const namesCredentials = [...old.keys(), ...fresh.keys()].some(
    (name) => isCredentialName(name) && !isAuthorityName(name),
  );
  return {
    reason: others.length > 0 ? "Rotated" : "AuthorityChanged",
    message: `Secret "${after.metadata.name}": ${parts.join("; ")}`,
    isOfCredentials: namesCredentials ? others.some(isCredentialName) : others.length > 0,
  };
}
