import { refOf, SECRET, type Reader } from "@svcbind/kube";
import { attempt } from "../attempt.js";
import { emptiedUpstream, type Withdrawal } from "./decide.js";
import { grantsOf, isEmptied } from "./grants.js";

/** What has happened at these roots since their epochs, as a mapper in `home` may be told. */
export async function withdrawalSince(
  epochs: readonly [string, number][],
  home: string,
  reader: Reader,
): Promise<Withdrawal | undefined> {
  let isNarrowed = false;
  for (const [key, epoch] of epochs) {
    const [namespace = "", name] = key.split("/");
    if (!name) continue;
    const { value: root } = await attempt(() => reader.get({ ...SECRET, namespace, name }));
    if (root && isEmptied(root)) return { extent: "all", diagnosis: emptiedUpstream(refOf(root), home) };
    isNarrowed ||= (grantsOf(root).epochs[key] ?? 0) > epoch;
  }
  return isNarrowed ? { extent: "some" } : undefined;
}
