import { beforeAll, expect, test } from "vitest";
import {
  attempt,
  enabling,
  install,
  mapper,
  rule,
  runDeployment,
  userIn,
} from "../install/support/install.js";
import {
  eventually,
  secret,
  svcbind,
  useCluster,
  type Command,
  type Manifest,
  type Namespace,
} from "../support/index.js";

const cluster = useCluster({ crdFolders: [] });
const password = (spec: object = {}) => mapper("Password", "db", spec);
let controller: Command;

beforeAll(async () => {
  await install(cluster, enabling("password"));
  await cluster.plane.restartControllerManager();
  controller = await runDeployment(cluster, "svcbind-system", "svcbind-password");
});

async function made(spec: object = {}) {
  const ns = await cluster.namespace();
  const object = await ns.expectReady(await eventually(() => ns.create(password(spec))));
  return { ns, object, output: await ns.secretOf(object), first: (await ns.entries(object)).password! };
}

async function expectSame(ns: Namespace, first: string) {
  await ns.expectReady(password());
  await ns.expectEntries(password(), { password: first });
}

/** As a backup tool restores it: with no identity, owners or status. */
function restored({ metadata: { name, annotations }, status: _, ...rest }: Manifest): Manifest {
  return { ...rest, metadata: { name, annotations } };
}

test("a password is made once, of letters and digits, and only a new rotation replaces it", async () => {
  const { ns, object, first } = await made({ rotation: "a" });
  expect(first).toMatch(/^[A-Za-z0-9]{32}$/);
  await ns.patch(object, { spec: { length: 12, characters: "Hex" } });
  await controller.restart();
  await expectSame(ns, first);

  await ns.expectReady(await ns.patch(object, { spec: { rotation: "b" } }));
  const second = (await ns.entries(object)).password!;
  expect(second).toMatch(/^[0-9a-f]{12}$/);
  // A rollback brings an earlier value back, or none.
  for (const rotation of ["a", null]) {
    await ns.patch(object, { spec: { rotation } });
    await expectSame(ns, second);
  }
  expect(
    controller.logs +
      JSON.stringify([await ns.get(object), await ns.list({ apiVersion: "v1", kind: "Event" })]),
  ).not.toMatch(new RegExp(`${first}|${second}`));
});

test("a Secret that is deleted or edited is put back", async () => {
  const { ns, output, first } = await made();
  await ns.delete(output);
  await expectSame(ns, first);
  await ns.patch(output, { stringData: { password: "typed" } });
  await expectSame(ns, first);
});

test("a Secret that is lost while the controller is down is never replaced in silence", async () => {
  const [mended, renewed] = [await made(), await made()];
  await controller.stop();
  for (const { ns, output } of [mended, renewed]) await ns.delete(output);
  await controller.restart();
  for (const { ns, object, output } of [mended, renewed]) {
    await ns.expectNotReady(object, "PasswordLost", /restore the Secret.*new spec.rotation/);
    expect(await ns.find(output)).toBeUndefined();
  }
  await mended.ns.create(restored(mended.output));
  await expectSame(mended.ns, mended.first);
  await renewed.ns.expectReady(await renewed.ns.patch(renewed.object, { spec: { rotation: "1" } }));
  expect((await renewed.ns.entries(renewed.object)).password).not.toBe(renewed.first);
});

test("a replaced resource whose Secret a stranger took for a while gets no second password", async () => {
  const { ns, object, output } = await made();
  await controller.stop();
  await ns.patch(object, { metadata: { annotations: null } });
  await ns.delete(output);
  const stranger = await ns.create(secret(output.metadata.name, { other: "x" }));
  await controller.restart();
  await ns.expectNotReady(password(), "SecretConflict");
  await ns.delete(stranger);
  await ns.expectNotReady(password(), "PasswordLost");
  expect(await ns.find(output)).toBeUndefined();
});

test.each(["resource", "Secret"])(
  "a restore from backup keeps the password when the %s comes first",
  async (earlier) => {
    const { object, output, first } = await made({ rotation: "a" });
    const ns = await cluster.namespace();
    if (earlier === "Secret") await ns.create(restored(output));
    await ns.create(restored(object));
    if (earlier === "resource") {
      await ns.expectNotReady(password(), "PasswordLost");
      await ns.create(restored(output));
    }
    await expectSame(ns, first);
  },
);

test("a crash after the Secret is written, and before anything else is, keeps the password", async () => {
  const { ns, object, first } = await made();
  await controller.stop();
  await ns.patch(object, { metadata: { annotations: null } });
  await ns.setStatus(object, null);
  await controller.restart();
  await expectSame(ns, first);
});

test("the Secret outlives its Password unless keepSecret is false, and a namesake takes it over", async () => {
  const { ns, object, output, first } = await made();
  expect(output.metadata.ownerReferences).toBeUndefined();
  const other = await ns.expectReady(await ns.create(mapper("Password", "other", { keepSecret: false })));
  for (const each of [object, other]) await ns.delete(each);
  await ns.expectGone({ apiVersion: "v1", kind: "Secret", name: other.status.binding.name });
  await ns.create(password());
  await expectSame(ns, first);
});

test.each([
  ["paused", { metadata: { annotations: { "svcbind.service.binding/paused": "true" } } }],
  ["broken", { spec: { characters: "Digits", exclude: "123" } }],
])("keepSecret takes effect on a Password that is %s", async (_, change) => {
  const { ns, object, output, first } = await made({ keepSecret: false });
  await ns.expectCondition(await ns.patch(object, change), { type: "UpToDate", status: "False" });
  await ns.patch(object, { spec: { keepSecret: true } });
  await eventually(async () => expect((await ns.get(output)).metadata.ownerReferences).toBeUndefined());
  expect(await ns.entries(object)).toEqual({ password: first });
});

test("what is restored or typed in while the controller is down is never replaced", async () => {
  const [older, collected, typed] = [
    await made({ rotation: "a" }),
    await made({ keepSecret: false }),
    await made(),
  ];
  await older.ns.expectReady(await older.ns.patch(older.object, { spec: { rotation: "b" } }));
  const newer = await older.ns.secretOf(older.object);
  await controller.stop();
  for (const { ns, output } of [older, collected, typed]) await ns.delete(output);
  await older.ns.create(restored(older.output));
  const byHand = await typed.ns.create(secret("db-password", { password: "typed", note: "kept" }));
  await collected.ns.delete(collected.object);
  await collected.ns.create({ ...restored(collected.object), spec: {} });
  await controller.restart();

  await older.ns.expectNotReady(password(), "PasswordMismatch");
  await older.ns.expectNotReady(
    await older.ns.patch(password(), { spec: { length: 9 } }),
    "PasswordMismatch",
  );
  expect(await older.ns.entries(password())).toEqual({ password: older.first });
  await older.ns.delete(newer);
  await older.ns.create(restored(newer));
  await expectSame(older.ns, atob(newer.data.password));

  await collected.ns.expectNotReady(password(), "PasswordLost");
  // The garbage collector acts before the controller can.
  controller.signal("SIGSTOP");
  const { name, annotations, ownerReferences } = collected.output.metadata;
  await collected.ns.create({ ...collected.output, metadata: { name, annotations, ownerReferences } });
  await collected.ns.expectGone(collected.output).finally(() => controller.signal("SIGCONT"));
  await expectSame(collected.ns, collected.first);

  const { status } = await typed.ns.expectNotReady(password(), "SecretConflict");
  const [advice, command] = status.conditions[0].message.split("kubectl ");
  expect(advice).not.toContain("delete");
  expect((await cluster.kubectl(command.split(" "))).code).toBe(0);
  await typed.ns.expectReady(password());
  await typed.ns.expectEntries(password(), { password: "typed", note: "kept" });
  expect((await typed.ns.get(byHand)).metadata.uid).toBe(byHand.metadata.uid);
});

test("an author with no right on Secrets can neither overwrite a kept one nor have it deleted", async () => {
  const { ns, object, first } = await made();
  await ns.delete(object);
  const author = await userIn(cluster, ns, [rule("*", "passwords.mapping.service.binding")]);
  await attempt(cluster, author, "POST", password({ keepSecret: false })).expectRefused("delete the Secret");
  const namesake = await ns.expectNotReady(
    await author.create(password({ rotation: "mine" })),
    "PasswordMismatch",
  );
  await attempt(cluster, author, "PUT", { ...namesake, spec: { rotation: "again" } }).expectRefused(
    "update the Secret",
  );
  await attempt(cluster, author, "PUT", {
    ...namesake,
    spec: { rotation: "mine", length: 9 },
  }).expectAdmitted();
  expect(await ns.entries(namesake)).toEqual({ password: first });
  const editor = await userIn(cluster, ns, "edit");
  await attempt(cluster, editor, "PUT", {
    ...namesake,
    spec: { rotation: "again", keepSecret: false },
  }).expectAdmitted();
});

test("two leaders write one password for each rotation", async () => {
  const ns = await cluster.namespace();
  await cluster.run(["password", "-n", ns.name]);
  const all = await ns.apply(Array.from({ length: 20 }, (_, index) => mapper("Password", `p${index}`, {})));
  for (const object of all) await ns.expectReady(object);
  await Promise.all(all.map((object) => ns.patch(object, { spec: { rotation: "1" } })));
  for (const object of all) await ns.expectReady(object);
  const writes = [
    ...(await cluster.writes("svcbind", ns.name)),
    ...(await cluster.writes("system:serviceaccount:svcbind-system:svcbind-password", ns.name)),
  ];
  const landed = writes
    .filter(({ resource, code }) => resource === "secrets" && code! < 300)
    .map(({ verb }) => verb);
  expect(landed.sort()).toEqual([...all.map(() => "create"), ...all.map(() => "update")]);
});

test("render shows a marked placeholder", async () => {
  const { code, stdout } = await svcbind(["render", "--show-secrets", "-f", "-", "-o", "json"], {
    input: JSON.stringify(password()),
  });
  expect([code, atob(JSON.parse(stdout).items[1].data.password)]).toEqual([
    0,
    expect.stringMatching(/^PLACEHOLDER/),
  ]);
});

test("svcbind run all skips the mappers whose CRDs are absent, with a warning", async () => {
  const all = await cluster.run(["all", "-n", "default"]);
  await all.expectLog(/skipped: keystore needs the CRD/);
  await all.expectLog('"controller":"password","msg":"started"');
});
