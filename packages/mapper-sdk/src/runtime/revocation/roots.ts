import { MAPPING_API_VERSION } from "@svcbind/conventions";
import { isObserved, refOf, SECRET, type KubeObject, type Reader } from "@svcbind/kube";
import { attempt } from "../attempt.js";
import { bindingNameOf, namedRef, outputName } from "../output/provenance.js";
import { emptiedUpstream, type Withdrawal } from "./decide.js";
import { grantsOf, isEmptied } from "./grants.js";

const IMPORT = { apiVersion: MAPPING_API_VERSION, kind: "BindingImport" };
const SUFFIX = outputName({ kind: IMPORT.kind, name: "" });

const GIVEN_UP: Withdrawal = {
  extent: "all",
  diagnosis: {
    cause: "the BindingImport through which shared entries came has gone, so the Secret was emptied",
    fix: "create it again, under a grant",
  },
};

export interface RootReads {
  /** The namespace of the mapper that asks. */
  home: string;
  reader: Reader;
  /** Confirms that an import has gone. Without it, none is taken to have. */
  live: Reader | undefined;
}

async function importOf(namespace: string, secret: string, reader: Reader): Promise<KubeObject | undefined> {
  if (secret.endsWith(SUFFIX))
    return reader.get({ ...IMPORT, namespace, name: secret.slice(0, -SUFFIX.length) });
  // A shortened name does not give the import's.
  return (await reader.list(IMPORT, namespace, {})).find((each) => outputName(namedRef(each)) === secret);
}

/** Only an import can tell that its grant has ended. So with none left to watch over it, the grant counts as given up. */
async function isAbandoned(namespace: string, name: string, reader: Reader): Promise<boolean> {
  const { value: bindingImport, problem } = await attempt(() => importOf(namespace, name, reader));
  if (!problem && (!bindingImport || bindingImport.metadata.deletionTimestamp)) return true;
  // An import that has had its turn and names no Secret is a namesake of the one that lent the entries.
  if (bindingImport && (bindingNameOf(bindingImport) !== undefined || !isObserved(bindingImport)))
    return false;
  const root = await attempt(() => reader.get({ ...SECRET, namespace, name }));
  return !root.problem && grantsOf(root.value).epochs[`${namespace}/${name}`] === undefined;
}

/** What has happened at these roots since their epochs. */
export async function withdrawalSince(
  epochs: readonly [string, number][],
  { home, reader, live }: RootReads,
): Promise<Withdrawal | undefined> {
  let isNarrowed = false;
  for (const [key, epoch] of epochs) {
    const [namespace = "", name] = key.split("/");
    if (!name) continue;
    const { value: root } = await attempt(() => reader.get({ ...SECRET, namespace, name }));
    if (root && isEmptied(root)) return { extent: "all", diagnosis: emptiedUpstream(refOf(root), home) };
    if (live && (await isAbandoned(namespace, name, reader)) && (await isAbandoned(namespace, name, live)))
      return GIVEN_UP;
    isNarrowed ||= (grantsOf(root).epochs[key] ?? 0) > epoch;
  }
  return isNarrowed ? { extent: "some" } : undefined;
}
