import { isDeepStrictEqual } from "node:util";
import type { Manifest } from "../support/manifests.js";
import { evidenceOf, type Change } from "./journal.js";
import { isWorkload } from "./projections.js";
import { expectCurrent, notReady, PATIENCE_MS } from "./rest.js";
import type { Stage } from "./stage.js";
import type { Users } from "./users.js";
import { EXPORT, LENT, TENANTS } from "./world/sharing.js";

const CHANGE_GAP_MS = 40;
// The first tenant may change what all of them share, so it is not the busy one.
const BUSY = TENANTS[2]!;

/** What an upgrade must leave as it is. */
function lasting(object: Manifest | undefined) {
  if (!object) return undefined;
  const { kind, metadata, spec, data, status } = object;
  if (isWorkload(object)) return [metadata.generation, metadata.annotations, spec];
  return kind === "Secret"
    ? [metadata.uid, data, metadata.annotations?.["svcbind.service.binding/revision"]]
    : [status?.revision, status?.binding];
}

/** Lets the earlier release bind everything, and switches to this one while one tenant keeps changing its objects. */
export async function upgradeUnderLoad(stage: Stage, users: Users) {
  const { journal, report } = stage;
  const isBound = async () => journal.catchUp().then(() => notReady(journal.objects()).length === 0);
  if (!(await stage.until(isBound, PATIENCE_MS))) throw new Error(notReady(journal.objects()).join("\n"));
  await expectCurrent(stage, { mended: false });

  const check = (change: Change) => {
    const { before, after } = change;
    if (!before || before.metadata.namespace === BUSY) return;
    if (isDeepStrictEqual(lasting(before), lasting(after))) return;
    report.violation("an upgrade rolls nothing out, and changes no output", evidenceOf(change));
  };
  journal.listeners.push(check);
  let isUpgrading = true;
  const changing = async () => {
    while (isUpgrading) await users.change(BUSY).then(() => report.pause(CHANGE_GAP_MS));
  };
  const upgrading = async () => {
    await stage.upgrade();
    await stage.until(() => [...stage.replicas].every(({ isServing }) => isServing), PATIENCE_MS);
  };
  // What the busy tenant lends is an input of the next one.
  await users.keepOff(
    [
      [LENT, BUSY],
      [EXPORT, BUSY],
    ],
    async () => {
      await Promise.all([upgrading().finally(() => (isUpgrading = false)), changing()]);
    },
  );
  await users.removePods();
  await expectCurrent(stage, { mended: false });
  const isRewritten = () =>
    journal
      .objects()
      .every(
        ({ metadata, status }) =>
          metadata.namespace === BUSY ||
          !status?.binding ||
          !status.conditions ||
          status.conditions.some(({ type }: Manifest) => type === "UpToDate"),
      );
  await stage.until(isRewritten, PATIENCE_MS);
  journal.listeners.splice(journal.listeners.indexOf(check), 1);
}
