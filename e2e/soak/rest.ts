import { isDeepStrictEqual } from "node:util";
import { conditionOf } from "@svcbind/kube";
import { render } from "../support/render.js";
import { MEMO_ANNOTATION } from "@svcbind/mapper-sdk/internal";
import type { Manifest } from "../support/manifests.js";
import { unrevoked } from "./grant-invariants.js";
import { idOf } from "./journal.js";
import { inFixedOrder, isWorkload, mountedBindings, withoutProjections } from "./projections.js";
import type { Stage } from "./stage.js";
import { isStrangers, type Users } from "./users.js";
import { UNGRANTED_IMPORT } from "./world/sharing.js";

/** This only ends a run that would hang. */
export const PATIENCE_MS = Number(process.env.WAIT_MS ?? 300_000);
const QUIET_MS = 2000;

const isOutput = (object: Manifest) => object.kind === "Secret" && !isStrangers(object);
const hasOurStatus = ({ apiVersion }: Manifest) => /service\.?binding/.test(apiVersion);

/** The objects as their users wrote them, with no trace of a controller. */
function inputsOf(objects: Manifest[]): Manifest[] {
  return objects
    .filter((object) => !isOutput(object))
    .map((object) => {
      if (isWorkload(object)) return withoutProjections(object);
      if (!hasOurStatus(object)) return object;
      const { [MEMO_ANNOTATION]: _, ...annotations } = object.metadata.annotations ?? {};
      return { ...object, metadata: { ...object.metadata, annotations }, status: undefined };
    });
}

/** Revisions are random, so `render` makes none. */
function withoutRevisions(value: object) {
  const text = JSON.stringify(value)
    .replaceAll(/,\\"revision\\":\\"\w+\\"/g, "")
    .replaceAll(/"svcbind\.service\.binding\/revision-\w+":"\w+",?/g, "");
  return JSON.parse(text.replaceAll(",}", "}"));
}

/** The part of an object on which the cluster and `render` must agree. */
function outcomeOf(object: Manifest) {
  // Only the cluster knows a generated password.
  if (object.metadata.name.endsWith("-password")) return { type: object.type };
  if (object.kind === "Secret") return { type: object.type, data: object.data ?? {} };
  if (isWorkload(object))
    return inFixedOrder(withoutRevisions({ labels: object.metadata.labels, spec: object.spec }));
  const { status, reason } = conditionOf(object) ?? {};
  const { observedGeneration, binding } = object.status ?? {};
  return { status, reason, observedGeneration, binding };
}

/** All that a controller writes. */
function everythingOf({
  metadata: { labels, annotations, ownerReferences },
  type,
  data = {},
  spec,
  status,
}: Manifest) {
  return JSON.parse(JSON.stringify({ labels, annotations, ownerReferences, type, data, spec, status }));
}

async function differences(stage: Stage, given: Manifest[], partOf: (object: Manifest) => object) {
  const { mappers, secrets, bindings, workloads } = await render([...given, ...stage.crds]);
  const rendered = [...mappers, ...secrets, ...bindings, ...workloads] as Manifest[];
  const expected = new Map(
    [...given.filter(isWorkload), ...rendered].map((object) => [idOf(object), object]),
  );

  return [...expected].flatMap(([id, object]) => {
    const [has, wants] = [stage.journal.find(object), object].map((side) => side && partOf(side));
    if (isDeepStrictEqual(has, wants)) return [];
    return `${id}\n  cluster: ${JSON.stringify(has)}\n  render:  ${JSON.stringify(wants)}`;
  });
}

export function notReady(objects: Manifest[]) {
  return objects
    .filter(
      (object) =>
        hasOurStatus(object) &&
        object.metadata.namespace &&
        object.metadata.name !== UNGRANTED_IMPORT.name &&
        conditionOf(object)?.status !== "True",
    )
    .map((object) => `${idOf(object)} is sound, but has the status ${JSON.stringify(object.status)}`);
}

/** The core's second patch, which gives up the fields that would conflict with an owner who applies. It leaves no time. */
function pendingHandovers(stage: Stage) {
  return stage.journal
    .objects()
    .filter((object) => isWorkload(object) && mountedBindings(object).length > 0)
    .filter(({ metadata: { managedFields = [] } }) => {
      const managers = managedFields as { manager: string; operation: string; time?: string }[];
      return (
        managers.some(({ operation }) => operation === "Apply") &&
        managers.some(({ manager, time }) => manager === "svcbind" && time)
      );
    })
    .map((workload) => `${idOf(workload)} still has fields of svcbind that would conflict`);
}

/** A broken input leaves the last good output, so only once all are `mended` do the inputs alone decide. */
async function whatIsAmiss(stage: Stage, mended: boolean) {
  await stage.journal.catchUp();
  const live = stage.journal.objects();
  const found = [...unrevoked(live), ...(await differences(stage, live, mended ? everythingOf : outcomeOf))];
  if (!mended || found.length > 0) return found;
  return [
    ...(await differences(stage, inputsOf(live), outcomeOf)),
    ...notReady(live),
    ...pendingHandovers(stage),
  ];
}

/** Waits until the cluster is as `render` computes. Gives the seconds that it took. */
export async function expectCurrent(stage: Stage, { mended }: { mended: boolean }) {
  const startedAt = performance.now();
  let found: string[] = [];
  if (
    !(await stage.until(async () => (found = await whatIsAmiss(stage, mended)).length === 0, PATIENCE_MS))
  ) {
    stage.report.violation("at rest, the cluster is as render computes", found.slice(0, 5).join("\n"));
  }
  stage.report.signal.throwIfAborted();
  return (performance.now() - startedAt) / 1000;
}

/** Writes must cease. Then every controller is restarted, so that it goes over everything, and must write nothing. */
export async function expectNoMoreWrites(stage: Stage) {
  const { proxy, report } = stage;
  let count = 0;
  const hasWritten = () => proxy.writes.length > count;
  const broken = (how: string) =>
    report.violation(
      "at rest, no more writes occur",
      [how, ...proxy.writes.slice(count).slice(-10)].join("\n"),
    );

  const restartAtRest = async () => {
    count = proxy.writes.length;
    await report.pause(QUIET_MS);
    if (hasWritten() || (await whatIsAmiss(stage, true)).length > 0) return false;
    const replicas = [...stage.replicas];
    await Promise.all(replicas.map((replica) => stage.retire(replica, "SIGTERM")));
    // A controller whose watch lagged may have written at the last moment. With none running, nothing can.
    const isCurrent = (await whatIsAmiss(stage, true)).length === 0;
    count = proxy.writes.length;
    for (const { name } of replicas) stage.addReplica(name);
    return isCurrent;
  };
  if (!(await stage.until(restartAtRest, PATIENCE_MS))) broken("They do not cease:");

  for (const replica of stage.replicas) {
    if (await stage.until(async () => hasWritten() || replica.isIdle(), PATIENCE_MS)) continue;
    report.violation("no controller gives up", `${replica.name} has not come to rest after a restart`);
  }
  await report.pause(QUIET_MS);
  if (hasWritten()) broken("A restart caused these:");
  report.signal.throwIfAborted();
}

/** The core names a rival for a quarter of an hour after the last repair, which is too long to wait. */
async function forgetFlaps(stage: Stage) {
  await expectCurrent(stage, { mended: false });
  if (
    !stage.journal.objects().some(({ status }) => JSON.stringify(status ?? {}).includes("but another writer"))
  )
    return;
  await stage.retire(stage.replicaOf("core"), "SIGTERM");
  stage.addReplica("core");
}

/** Makes every input sound, and waits until the inputs alone decide what the cluster holds. */
export async function expectMended(stage: Stage, users: Users) {
  await users.mend();
  await forgetFlaps(stage);
  await users.startAfresh();
  await expectCurrent(stage, { mended: true });
}
