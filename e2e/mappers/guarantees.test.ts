import { describe, expect, test } from "vitest";
import { crd, eventually, ref, secret, useCluster } from "../support/index.js";

const apiVersion = "mapping.service.binding/v1alpha2";
const cluster = useCluster({
  controllers: ["type-provider", "jsonpath"],
  crds: [crd("db.example.com/v1", "Database"), crd("db.example.com/v1", "Region", { scope: "Cluster" })],
});

const mapper = (kind: string, name: string, spec: object) => ({ apiVersion, kind, metadata: { name }, spec });
const typed = (name: string, service: object) => mapper("TypeProvider", name, { service, type: "mysql" });

async function mapped(entries: Record<string, string | Uint8Array> = { password: "first" }) {
  const ns = await cluster.namespace();
  const service = await ns.create(secret("db", entries));
  const object = await ns.expectReady(await ns.create(typed("db", ref(service))));
  return { ns, service, object, output: await ns.secretOf(object) };
}

const base64 = (text: string) => Buffer.from(text).toString("base64");
const secretWrites = async (namespace: string) =>
  (await cluster.writes("svcbind", namespace)).filter(({ resource }) => resource === "secrets");

describe("the output Secret", () => {
  test("holds the bytes, the type, its owner and nothing of the service's metadata", async () => {
    const ns = await cluster.namespace();
    const given = secret("db", { password: `&<="' `, keystore: Buffer.from([0, 255, 128]), empty: "" });
    const service = await ns.create({
      ...given,
      metadata: { name: "db", labels: { a: "b" }, annotations: { c: "d" } },
    });
    const object = await ns.expectReady(await ns.create(typed("db", ref(service))));
    const { data, type, metadata } = await ns.secretOf(object);

    expect(data).toEqual({ ...given.data, type: base64("mysql") });
    expect(type).toBe("servicebinding.io/mysql");
    expect(metadata.labels).toBeUndefined();
    expect(metadata.ownerReferences).toMatchObject([{ uid: object.metadata.uid, controller: true }]);
    expect(metadata.annotations).toEqual({
      "svcbind.service.binding/mapper": "TypeProvider.mapping.service.binding/db",
      "svcbind.service.binding/inherited-from": "Secret/db",
      "svcbind.service.binding/revision": object.status.revision,
      "svcbind.service.binding/revision-time": object.status.revisionTime,
    });
  });

  test("loses a key that goes upstream, and only then gets a new revision", async () => {
    const { ns, service, object } = await mapped({ password: "first", old: "x" });
    await ns.patch(service, { metadata: { labels: { touched: "yes" } } });
    await ns.patch(object, { spec: { service: { resource: "secrets" } } });
    expect((await ns.expectReady(object)).status.revision).toBe(object.status.revision);

    await ns.patch(service, { data: { old: null } });
    await ns.expectEntries(object, { password: "first", type: "mysql" });
    await eventually(async () =>
      expect((await ns.get(object)).status.revision).not.toBe(object.status.revision),
    );
  });

  test("has a revision that says nothing of the data", async () => {
    const [first, second] = [await mapped(), await mapped()];
    expect(first.object.status.revision).not.toBe(second.object.status.revision);
  });

  test.each([
    ["deleted", undefined],
    ["edited", { data: { password: base64("wrong"), extra: base64("x") } }],
    ["stripped of its annotations", { metadata: { annotations: null } }],
    ["stripped of its owner", { metadata: { ownerReferences: null } }],
  ])("is repaired when %s, under the same revision", async (_name, patch) => {
    const { ns, object, output } = await mapped();
    await (patch ? ns.patch(output, patch) : ns.delete(output));
    const { annotations, ownerReferences } = output.metadata;
    await eventually(async () => {
      const { data, metadata } = await ns.get(output);
      expect([data, metadata.annotations, metadata.ownerReferences]).toEqual([
        output.data,
        annotations,
        ownerReferences,
      ]);
    });
    expect((await ns.expectReady(object)).status.revision).toBe(object.status.revision);
  });

  test("keeps others' labels through a rotation, and is replaced only for a new type", async () => {
    const { ns, service, object, output } = await mapped();
    await ns.patch(output, { metadata: { labels: { backup: "yes" } } });
    await ns.patch(service, { data: { password: base64("second") } });
    await ns.expectEntries(object, { password: "second", type: "mysql" });
    expect((await ns.get(output)).metadata).toMatchObject({
      uid: output.metadata.uid,
      labels: { backup: "yes" },
    });

    await ns.patch(object, { spec: { type: "mariadb" } });
    await ns.expectReady(object);
    expect(await ns.get(output)).toMatchObject({
      type: "servicebinding.io/mariadb",
      metadata: { labels: { backup: "yes" } },
    });
  });

  test("survives a new type that the cluster refuses, and the refusal shows no value", async () => {
    const { ns, object, output } = await mapped({ password: "canary-password" });
    const policy = { apiVersion: "admissionregistration.k8s.io/v1", metadata: { name: "no-oracle" } };
    const rule = { apiGroups: [""], apiVersions: ["v1"], operations: ["CREATE"], resources: ["secrets"] };
    const validation = {
      expression: "object.type != 'servicebinding.io/oracle'",
      messageExpression: "'no ' + object.data.password",
    };
    await ns.apply([
      {
        ...policy,
        kind: "ValidatingAdmissionPolicy",
        spec: { matchConstraints: { resourceRules: [rule] }, validations: [validation] },
      },
      {
        ...policy,
        kind: "ValidatingAdmissionPolicyBinding",
        spec: { policyName: "no-oracle", validationActions: ["Deny"] },
      },
    ]);
    let probes = 0;
    await eventually(() =>
      expect(
        ns.create({ ...secret(`probe-${probes++}`, { password: "x" }), type: "servicebinding.io/oracle" }),
      ).rejects.toThrow("no-oracle"),
    );

    await ns.patch(object, { spec: { type: "oracle" } });
    await ns.expectNotReady(object, "OutputRejected", "no [hidden]");
    expect(await ns.get(output)).toEqual(output);
  });

  test("that somebody made immutable is reported, and made again once deleted", async () => {
    const { ns, service, object, output } = await mapped();
    await ns.patch(output, { immutable: true });
    await ns.patch(service, { data: { password: base64("second") } });
    await ns.expectNotReady(object, "OutputRejected", "immutable");
    await ns.delete(output);
    await ns.expectEntries(object, { password: "second", type: "mysql" });
  });

  test("is never a stranger's", async () => {
    const ns = await cluster.namespace();
    const stranger = await ns.create(secret("db-typeprovider", { mine: "yes" }));
    const object = await ns.create(typed("db", ref(await ns.create(secret("db", {})))));
    const { status } = await ns.expectNotReady(object, "SecretConflict", '"db-typeprovider"');
    expect(status.binding).toBeUndefined();
    expect(await ns.get(stranger)).toEqual(stranger);

    await ns.delete(stranger);
    await ns.expectEntries(object, { type: "mysql" });
  });

  test("is reclaimed after a restore from backup, with its revision", async () => {
    const { object, output } = await mapped();
    const ns = await cluster.namespace();
    const service = await ns.create(secret("db", { password: "first" }));
    const restored = await ns.create({
      ...output,
      metadata: { name: output.metadata.name, annotations: output.metadata.annotations },
    });
    const again = await ns.expectReady(await ns.create(typed("db", ref(service))));

    expect(again.status.revision).toBe(object.status.revision);
    expect((await ns.get(restored)).metadata).toMatchObject({
      uid: restored.metadata.uid,
      ownerReferences: [{ uid: again.metadata.uid }],
    });
  });

  test.each([
    ["foreground", false],
    ["background", false],
    ["orphan", true],
  ])("after a %s deletion of the mapper, stays: %s", async (cascade, stays) => {
    const { ns, object, output } = await mapped();
    const result = await cluster.kubectl([
      "delete",
      "typeprovider/db",
      "-n",
      ns.name,
      `--cascade=${cascade}`,
    ]);
    expect(result.code).toBe(0);
    await ns.expectGone(object);
    await eventually(async () => {
      const left = await ns.find(output);
      expect([left !== undefined, left?.metadata.ownerReferences]).toEqual([stays, undefined]);
    });
  });

  test("has its own name for each of two long names", async () => {
    const ns = await cluster.namespace();
    const service = ref(await ns.create(secret("db", {})));
    const names = new Set();
    for (const last of "ab") {
      const object = await ns.expectReady(await ns.create(typed("a.".repeat(126) + last, service)));
      names.add((await ns.secretOf(object)).metadata.name);
    }
    expect(names.size).toBe(2);
  });

  test("is repaired ever more slowly against a rival, which is named", async () => {
    const { ns, object, output } = await mapped();
    await eventually(async () => {
      const patch = JSON.stringify({ stringData: { password: "rival" } });
      await cluster.kubectl([
        "patch",
        "secret",
        output.metadata.name,
        "-n",
        ns.name,
        "--field-manager=rival",
        "-p",
        patch,
      ]);
      expect((await ns.get(object)).status.conditions[0]).toMatchObject({
        reason: "OutputContested",
        message: expect.stringContaining('"rival"'),
      });
    });
    await ns.expectEntries(object, { password: "first", type: "mysql" });
    await ns.expectReady(object);
  });
});

describe("inputs", () => {
  test("when one breaks the last good Secret stays, downstream stays Ready, and events tell", async () => {
    const { ns, service, object, output } = await mapped();
    const downstream = await ns.expectReady(await ns.create(typed("next", ref(object))));
    await ns.delete(service);
    const { status } = await ns.expectNotReady(object, "ServiceNotFound", 'Secret "db"');
    expect(status).toMatchObject({ binding: object.status.binding, revision: object.status.revision });
    expect(await ns.get(output)).toEqual(output);

    await ns.create(secret("db", { password: "second" }));
    await ns.expectEntries(downstream, { password: "second", type: "mysql" });
    await eventually(async () => {
      const events = await ns.list({ apiVersion: "v1", kind: "Event" });
      expect(
        events.map((event) => `${event.involvedObject.name} ${event.type} ${event.reason}`).sort(),
      ).toEqual([
        "db Normal Mapped",
        "db Normal Rotated",
        "db Warning ServiceNotFound",
        "next Normal Rotated",
      ]);
    });
  });

  test("an inherited binding that is lost breaks the mapper, and drops nothing", async () => {
    const ns = await cluster.namespace();
    await ns.create(secret("creds", { password: "first" }));
    const status = { binding: { name: "creds" }, host: "h" };
    const service = await ns.create({
      apiVersion: "db.example.com/v1",
      kind: "Database",
      metadata: { name: "db" },
      status,
    });
    const mappings = [{ name: "host", path: ".status.host" }];
    const object = await ns.expectReady(
      await ns.create(mapper("JSONPath", "db", { service: ref(service), mappings })),
    );

    await ns.setStatus(service, { binding: null });
    await ns.expectNotReady(object, "ServiceMissingBinding", "inherit");
    expect(await ns.entries(object)).toEqual({ host: "h", password: "first" });
    await ns.patch(object, { spec: { inherit: false } });
    await ns.expectEntries(object, { host: "h" });
  });

  test.each([
    [{ apiVersion: "db.example.com/v1", kind: "Region", name: "eu" }, "WrongScope", "cluster-scoped"],
    [{ apiVersion: "v1", kind: "secret", name: "db" }, "KindNotFound", "did you mean Secret?"],
    [{ apiVersion: "v1/../v1", kind: "Secret", name: "db" }, "KindNotFound", "v1/../v1"],
    [{ apiVersion: "v1", kind: "Secret", name: "../test-1/secrets/db" }, "ServiceNotFound", "../test-1"],
    [{ apiVersion: "v1", kind: "Secret", name: "db", resource: "pods" }, "ResourceMismatch", '"secrets"'],
    [{ apiVersion: "v1", kind: "Binding", name: "db" }, "ApiUnavailable", "cannot be watched"],
  ])("the service %j gives %s", async (service, reason, message) => {
    const ns = await cluster.namespace();
    await ns.expectNotReady(await ns.create(typed("db", service)), reason, message);
  });
});

describe("a cycle", () => {
  test("of services is named by each member, writes no Secret, and can be undone", async () => {
    const { ns, service, object } = await mapped();
    const next = await ns.expectReady(
      await ns.create(
        mapper("JSONPath", "next", { service: ref(object), mappings: [{ name: "a", value: "b" }] }),
      ),
    );
    const before = await secretWrites(ns.name);

    await ns.patch(object, { spec: { service: ref(next) } });
    await ns.expectNotReady(object, "CycleDetected", "TypeProvider/db → JSONPath/next → TypeProvider/db");
    await ns.expectNotReady(next, "CycleDetected", "JSONPath/next → TypeProvider/db → JSONPath/next");
    expect(await secretWrites(ns.name)).toEqual(before);

    await ns.patch(object, { spec: { service: ref(service) } });
    await ns.expectReady(object);
    await ns.expectReady(next);
  });

  test("through output Secrets named as sources is found too", async () => {
    const ns = await cluster.namespace();
    const service = ref(await ns.create(secret("db", {})));
    const reading = (name: string, other: string) =>
      mapper("JSONPath", name, {
        service,
        sources: [
          { id: "other", apiVersion: "v1", kind: "Secret", name: `${other}-jsonpath`, optional: true },
        ],
        // Each write changes the other's input, so only the check ends this.
        mappings: [{ name: "seen", source: "other", path: ".metadata.resourceVersion", optional: true }],
      });
    for (const object of await ns.apply([reading("a", "b"), reading("b", "a")])) {
      await ns.expectNotReady(object, "CycleDetected");
    }
  });
});

test("a restart writes nothing, and catches up on what changed meanwhile", async () => {
  const [quiet, changed] = [await mapped(), await mapped()];
  const before = await cluster.writes("svcbind", quiet.ns.name);
  await cluster.controllers.stop();
  await changed.ns.patch(changed.service, { data: { password: base64("second") } });
  await cluster.controllers.restart();

  await changed.ns.expectEntries(changed.object, { password: "second", type: "mysql" });
  await mapped();
  expect(await cluster.writes("svcbind", quiet.ns.name)).toEqual(before);
});
