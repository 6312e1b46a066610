import { fileURLToPath } from "node:url";
import { toCrd } from "@svcbind/conventions";
import { beforeAll, expect, test } from "vitest";
import { binding } from "../core/support/bindings.js";
import {
  deployment,
  eventually,
  ref,
  secret,
  useCluster,
  type Command,
  type Manifest,
} from "../support/index.js";
import { unusedPort } from "../webhook/support/webhook.js";

const FIXTURE = fileURLToPath(new URL("fixtures/faulty-mappers.mjs", import.meta.url));
const PASSWORD = "canary-password";
const { default: mappers } = await import(FIXTURE);
const cluster = useCluster({ crds: mappers.map(({ definition }: any) => toCrd(definition)) });
const source = secret("db", { password: PASSWORD });
const faulty = (fault: string, name = "db"): Manifest => ({
  apiVersion: "mapping.example.com/v1",
  kind: "Faulty",
  metadata: { name },
  spec: { service: ref(source), fault },
});
let controllers: Command;
let health: string;

beforeAll(async () => {
  health = `127.0.0.1:${await unusedPort()}`;
  controllers = await cluster.run([
    "core",
    "--mapper",
    FIXTURE,
    "--leader-elect",
    "--lease-duration=6",
    "--health-probe-bind-address",
    health,
  ]);
});

async function withFault(fault: string) {
  const ns = await cluster.namespace();
  await ns.create(source);
  return { ns, object: await ns.create(faulty(fault)) };
}

async function expectNeighbourServed() {
  const { ns, object } = await withFault("none");
  await ns.create(deployment("app"));
  await ns.expectReady(await ns.create(binding("db", deployment("app"), { service: ref(object) })));
  expect(controllers.logs).not.toContain(PASSWORD);
}

test("a mapper that throws at first is retried, with no change to wake it", async () => {
  const { ns, object } = await withFault("throwsAtFirst");
  await ns.expectEntries(object, { password: PASSWORD, mapped: "yes" });
  expect(controllers.logs).toContain('"reason":"MapperFailed"');
  await expectNeighbourServed();
});

test("runs that never settle end at the deadline, say so, and free their workers", async () => {
  const { ns, object } = await withFault("neverSettles");
  const more = await ns.apply(
    Array.from({ length: 20 }, (_, index) => faulty("neverSettles", `more-${index}`)),
  );
  await expectNeighbourServed();
  for (const each of [object, ...more]) await ns.expectNotReady(each, "MapperTimedOut", "deadline of 2 s");
  expect(controllers.logs).toContain('{"aborted":"db"}');
  await ns.expectEntries(await ns.patch(object, { spec: { fault: "none" } }), {
    password: PASSWORD,
    mapped: "yes",
  });

  // With runs under way, the Lease goes to somebody who never renews it.
  const lease = { apiVersion: "coordination.k8s.io/v1", kind: "Lease", name: "svcbind-faulty" };
  await cluster.in("default").patch(lease, { spec: { holderIdentity: "somebody", leaseDurationSeconds: 1 } });
  await controllers.expectLog("lost the Lease");
  await expectNeighbourServed();
  expect((await fetch(`http://${health}/healthz`)).status).toBe(200);
  for (const each of more) await ns.delete(each);
});

test("a rejection that nobody awaits is that mapper's failure, and ends no process", async () => {
  const { ns, object } = await withFault("forgetsToAwait");
  const { status } = await ns.expectNotReady(object, "MapperFailed", "did not await");
  expect(JSON.stringify(status)).not.toContain(PASSWORD);
  await ns.delete(object);

  const late = await withFault("forgetsToAwaitLater");
  await controllers.expectLog(new RegExp(`"namespace":"${late.ns.name}".*did not await`));
  await expectNeighbourServed();
});

test("reading a kind that was not declared is warned of", async () => {
  const { ns, object } = await withFault("readsUndeclared");
  await ns.expectReady(object);
  await controllers.expectLog("reads ServiceAccount without declaring it");
});

test("a mapper with no service sees its previous output, and is run again when it asks", async () => {
  const ns = await cluster.namespace();
  const counter = await ns.create({
    apiVersion: "mapping.example.com/v1",
    kind: "Counter",
    metadata: { name: "n" },
    spec: {},
  });
  await eventually(async () => expect(await ns.entries(counter)).toEqual({ count: "3" }));
});

test("a vendor's mapper can be a step of a recipe", async () => {
  await cluster.run(["recipe", "--mapper", FIXTURE, "-n", "steps"]);
  const ns = await cluster.namespace("steps");
  const type = { apiVersion: "mapping.service.binding/v1alpha2", metadata: { name: "steps" } };
  const steps = [
    { kind: "Faulty", spec: { fault: "none" } },
    { kind: "TypeProvider", spec: { type: "mysql" } },
  ];
  const recipe = { ...type, kind: "Recipe", spec: { service: ref(source) } };
  await ns.apply([
    source,
    { ...type, kind: "ClusterRecipe", spec: { service: { kind: "Secret" }, steps } },
    recipe,
  ]);
  await ns.expectEntries(recipe, { password: PASSWORD, mapped: "yes", type: "mysql" });
});
