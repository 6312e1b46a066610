import { expect, test } from "vitest";
import { mapper } from "../install/support/install.js";
import { freePort } from "../servers/server.js";
import { bundle } from "../support/command.js";
import { eventually, ref, secret, useCluster, type Namespace } from "../support/index.js";
import { scriptedRedis } from "./support/redis.js";

const cluster = useCluster({ controllers: ["type-provider", "sharing"] });

const CANDIDATE = { apiVersion: "v1", kind: "Secret", name: "cache-typeprovider-candidate" };
const HELD = { status: "False", reason: "LoginRejected" };

/** Under the account and role that the command prints. */
async function startGate(ns: Namespace) {
  const { stdout } = await cluster.svcbind(["gate", "--manifests", "-n", ns.name]);
  await ns.apply(stdout);
  const kubeconfig = await cluster.serviceAccount(ns.name, "svcbind-gate");
  const gate = cluster.start([process.execPath, bundle, "gate"], { kubeconfig });
  await gate.expectLog('"msg":"started"');
  return gate;
}

async function gated(ns: Namespace, service: object) {
  const object = mapper("TypeProvider", "cache", { service, provider: "test" });
  object.metadata.annotations = { "svcbind.service.binding/gate": "true" };
  await ns.expectReady(await ns.create(object));
  return object;
}

async function setUp() {
  const [ns, redis] = await Promise.all([cluster.namespace(), scriptedRedis("first-password")]);
  const source = await ns.create(secret("cache", { ...redis.entries, password: "first-password" }));
  const link = await gated(ns, ref(source));
  const change = (stringData: object) => ns.patch(source, { stringData });
  const expectPassword = (password: string) =>
    eventually(async () => expect((await ns.entries(link)).password).toBe(password));
  return { ns, redis, link, change, expectPassword };
}

const reasonsOfEvents = async (ns: Namespace) =>
  (await ns.list({ apiVersion: "v1", kind: "Event" })).map(({ reason }) => reason);

test("a rejected password is held across a restart, leaks nowhere, and a correction passes", async () => {
  const { ns, redis, link, change, expectPassword } = await setUp();
  const gate = await startGate(ns);
  await change({ password: "mistyped-password" });
  await ns.expectCondition(link, HELD);
  await ns.expectCondition(link, { type: "UpToDate", status: "False" });

  await gate.restart();
  const before = redis.tried.length;
  await eventually(() => expect(redis.tried.length).toBeGreaterThan(before + 1));
  expect(redis.tried.join()).not.toContain("mistyped-password,mistyped-password");
  await expectPassword("first-password");
  const { stdout } = await cluster.kubectl(["get", "events,typeproviders", "-n", ns.name, "-o", "yaml"]);
  expect(stdout + gate.logs + JSON.stringify((await ns.get(CANDIDATE)).metadata)).not.toMatch(
    /-password|127\.0\.0\.1/,
  );

  redis.passwords.push("second-password");
  await change({ password: "second-password" });
  await expectPassword("second-password");
  await ns.expectReady(link);
  await ns.expectGone(CANDIDATE);
});

test("a Secret that is written before the server knows its password passes when the server does", async () => {
  const { ns, redis, link, change, expectPassword } = await setUp();
  await startGate(ns);
  await change({ password: "second-password" });
  await ns.expectCondition(link, HELD);
  redis.passwords = ["second-password"];
  await expectPassword("second-password");
});

test("an unreachable server holds nothing", async () => {
  const { ns, change, expectPassword } = await setUp();
  await startGate(ns);
  await change({ password: "second-password", port: `${await freePort()}` });
  await expectPassword("second-password");
  await eventually(async () => expect(await reasonsOfEvents(ns)).toContain("GateUnchecked"));
});

test("a gate that is down holds nothing, and no shared controller dials in its place", async () => {
  const { ns, redis, change, expectPassword } = await setUp();
  await change({ password: "second-password" });
  await expectPassword("second-password");
  await eventually(async () => expect(await reasonsOfEvents(ns)).toContain("GateSilent"));
  expect(redis.tried).toEqual([]);
});

test("a revocation passes a hold, and takes the candidate with it", async () => {
  const [data, shop, redis] = await Promise.all([
    cluster.namespace(),
    cluster.namespace(),
    scriptedRedis("first-password"),
  ]);
  const source = await data.create(secret("cache", { ...redis.entries, password: "first-password" }));
  const grant = await data.create(
    mapper("BindingExport", "cache", { service: ref(source), to: { namespaces: [shop.name] } }),
  );
  const borrowed = await shop.create(
    mapper("BindingImport", "cache", { from: { namespace: data.name, name: "cache" } }),
  );
  const link = await gated(shop, ref(borrowed));
  await startGate(shop);
  await data.patch(source, { stringData: { password: "mistyped-password" } });
  await shop.expectCondition(link, HELD);

  await data.delete(grant);
  await shop.expectEntries(link, {});
  await shop.expectGone(CANDIDATE);
});
