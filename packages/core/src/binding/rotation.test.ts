import { expect, test } from "vitest";
import {
  annotated,
  deployment,
  mapper,
  plan,
  statusOf,
  through,
  type Manifest,
} from "../../test/builders.js";

const ENV = { env: [{ name: "PASSWORD", key: "password" }] };
const STALE: [string, Record<string, string>, object][] = [
  ["spec.env", {}, ENV],
  ["env-from", { "env-from": "" }, {}],
  ["files", { files: "password=/etc/password" }, {}],
];
const db = (revision: string | undefined, entries = true) =>
  mapper("db", { revision, ...(entries && { entries: ["password"] }) });

/** Runs the core over one binding and its workload, and tells whether the Pods were replaced. */
function cluster(annotations: Record<string, string>, spec: object) {
  const subject = annotated("db", annotations, { ...through("db"), ...spec });
  const state = { subject, workload: deployment(), sees };
  async function sees(...services: Manifest[]) {
    const { workload, patch } = await plan(state.workload, [subject], services);
    state.workload = workload;
    subject.status = await statusOf(subject, [workload, ...services]);
    expect((await plan(workload, [subject], services)).patch).toEqual([]);
    return patch.length > 0;
  }
  return state;
}

test.each<[string, Record<string, string>, object, boolean]>([
  ...STALE.map((row): [string, Record<string, string>, object, boolean] => [...row, true]),
  ["only the directory", {}, { env: [] }, false],
  ["the directory, when asked to", { "restart-on-change": "true" }, {}, true],
  ["variables, when asked not to", { "restart-on-change": "false", "env-from": "" }, ENV, false],
])("a rotation rolls out a workload with %s", async (_, annotations, spec, rollsOut) => {
  const { sees, subject } = cluster(annotations, spec);
  await sees(db("1"));
  expect(await sees(db("2"))).toBe(rollsOut);
  expect(subject.status.RevisionAdopted).toBeUndefined();
});

test.each(STALE)(
  "%s that was bound with no revision rolls out at the next one, and not before",
  async (_, ...given) => {
    const state = cluster(...given);
    await state.sees(db(undefined, false));
    expect(await state.sees(db("1"))).toBe(false);
    expect(state.subject.status.RevisionAdopted.message).toBe('{"revision":"1","entries":1}');
    // A service that is gone for a while does not make the binding forget.
    expect(await state.sees()).toBe(false);

    expect(await state.sees(db("2"))).toBe(true);
    expect(state.workload.spec.template.spec.containers[0].envFrom).toBeUndefined();
    await state.sees(db("2"));
    expect(state.subject.status.RevisionAdopted).toBeUndefined();
    expect(await state.sees(db("3"))).toBe(true);
  },
);

test("the upgrade of a mapper is no rotation, although it changes the output", async () => {
  const { sees } = cluster({ "env-from": "" }, {});
  await sees(db(undefined, false));
  expect([await sees(db("1", false)), await sees(db("2")), await sees(db("3"))]).toEqual([
    false,
    false,
    true,
  ]);
});

test.each([
  ["gains entries soon", ["password", "sslmode"], 1, false],
  ["gains entries much later", ["password", "sslmode"], 60, true],
  ["is revoked soon", [], 1, true],
])("a mapper that %s after the upgrade", async (_, entries, minutes, rollsOut) => {
  const { sees } = cluster({}, ENV);
  await sees(db(undefined, false));
  await sees(db("1"));
  const revisionTime = new Date(Date.now() + minutes * 60_000).toISOString();
  expect(await sees(mapper("db", { revision: "2", revisionTime, entries }))).toBe(rollsOut);
});

test("a rotation is followed before the mapper is upgraded", async () => {
  const { sees } = cluster({}, ENV);
  await sees(db(undefined, false));
  expect([await sees(db("1", false)), await sees(db("2", false))]).toEqual([false, true]);
});

test("a source that its owner's apply has removed comes back as named variables", async () => {
  const state = cluster({ "env-from": "" }, {});
  await state.sees(db(undefined, false));
  state.workload.spec.template.spec.containers[0].envFrom = [{ configMapRef: { name: "own" } }];
  await state.sees(db("1"));
  expect(state.workload.spec.template.spec.containers[0]).toMatchObject({
    env: [{ name: "SERVICE_BINDING_ROOT" }, { name: "password" }],
    envFrom: [{ configMapRef: { name: "own" } }],
  });
});

test("variables that are in use follow a rotation while another one clashes", async () => {
  const state = cluster({}, { env: [...ENV.env, { name: "HOST", key: "host" }] });
  await state.sees(db("1"));
  state.workload.spec.template.spec.containers[0].env[2] = { name: "HOST", value: "own" };
  await state.sees(db("1"));
  expect(await state.sees(db("2"))).toBe(true);
  expect(state.subject.status.Ready.reason).toBe("VariableConflict");
});
