import { spawn } from "node:child_process";
import { once } from "node:events";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { createAuthority } from "../servers/authority.js";
import { bundle } from "../support/command.js";
import { FIRST_PASSWORD, startOrders, toOrders } from "./support/orders.js";
import {
  context,
  follow,
  kubectl,
  patiently,
  POD,
  rollout,
  svcbindIn,
  useNamespace,
} from "./support/target.js";
import { application, requiring, sql } from "./support/workloads.js";

const ns = useNamespace("check");
let orders: Awaited<ReturnType<typeof startOrders>>;

const serviceOf = (name: string, spec: object) => ({
  apiVersion: "v1",
  kind: "Service",
  metadata: { name },
  spec: { ports: [{ port: 80 }], ...spec },
});
const leftovers = () =>
  kubectl("get", "jobs,pods", "-n", ns.name, "-l", "svcbind.service.binding/check", "-o", "name");
const check = (...flags: string[]) => svcbindIn(ns, "check", "deploy/shop", ...flags);

async function changeSource(stringData: object) {
  const { revision } = (await ns.get(orders.recipe)).status;
  await ns.patch(orders.source, { stringData });
  await patiently(async () => expect((await ns.get(orders.recipe)).status.revision).not.toBe(revision));
}

beforeAll(async () => {
  orders = await startOrders(ns);
  await sql(ns, `CREATE ROLE shop_a LOGIN PASSWORD '${FIRST_PASSWORD}'`);
  const shop = requiring("orders", application("shop"));
  shop.spec.template.metadata.labels.peer = "yes";
  await ns.apply([
    toOrders(orders.recipe, shop),
    shop,
    serviceOf("shop", { selector: { app: "shop" } }),
    serviceOf("peers", { selector: { peer: "yes" }, clusterIP: "None", publishNotReadyAddresses: true }),
  ]);
  await rollout(ns, "shop");
});

test("it logs in from a Pod with the workload's labels, which takes no traffic and leaves nothing", async () => {
  const watch = (kind: string, template: string) =>
    follow("get", kind, "-n", ns.name, "--watch", "-o", `jsonpath=${template}{"\\n"}`);
  const served = watch("endpointslices", "{.endpoints[?(@.conditions.ready==true)].targetRef.name}");
  const pods = watch("pods", "{.metadata.name} {.metadata.labels.app} {.metadata.ownerReferences[*].kind}");
  const [before] = await ns.list(POD, "app=shop");
  await patiently(() => expect(served.map(({ text }) => text)).toContain(before!.metadata.name));

  const { code, stdout, stderr } = await check();
  expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
  expect(stdout).toMatch(
    /orders \(postgresql\): logged in[^]*server verified[^]*as shop_a; server version \d/,
  );
  expect(await leftovers()).toBe("");
  expect(served.filter(({ text }) => text.includes("svcbind-check"))).toEqual([]);
  const seen = pods
    .filter(({ text }) => text.startsWith("svcbind-check"))
    .map(({ text }) => text.replace(/^\S+ /, ""));
  expect(new Set(seen)).toEqual(new Set(["shop Job"]));
  expect((await ns.list(POD, "app=shop")).map(({ metadata }) => metadata.uid)).toEqual([
    before!.metadata.uid,
  ]);
});

test("it needs no more than the role edit", async () => {
  await kubectl("create", "rolebinding", "dev", "-n", ns.name, "--clusterrole=edit", "--user=dev");
  const { stdout: manifests } = await svcbindIn(ns, "gate", "--manifests");
  const image = /image: (\S+)/.exec(manifests)![1]!;
  expect(await check("--as", "dev", "--image", image)).toMatchObject({ code: 0, stderr: "" });
  expect(await check("--as", "stranger")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("you may not"),
  });
});

test("it names a wrong CA", async () => {
  await changeSource({ "ca.crt": (await createAuthority()).cert });
  onTestFinished(() => changeSource(orders.entries));
  expect(await check()).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/TLS +FAILED .* not signed by the binding's authority/),
  });
});

test("it names a Service with no endpoints", async () => {
  const empty = await ns.apply(serviceOf("nobody", { selector: { app: "nobody" }, ports: [{ port: 5432 }] }));
  await changeSource({ host: empty.spec.clusterIP });
  onTestFinished(() => changeSource(orders.entries));
  expect(await check()).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/connection +FAILED .* Service "nobody" .* has no endpoints/),
  });
});

test("Ctrl-C and an absent image leave nothing", async () => {
  const child = spawn(process.execPath, [
    bundle,
    "check",
    "deploy/shop",
    "--context",
    context,
    "-n",
    ns.name,
  ]);
  const exited = once(child, "exit");
  const jobs = follow("get", "jobs", "-n", ns.name, "--watch", "-o", "name");
  await expect.poll(() => jobs.length, { timeout: 300_000, interval: 10 }).toBeGreaterThan(0);
  child.kill("SIGINT");
  expect((await exited)[0]).toBe(130);
  expect(await leftovers()).toBe("");

  expect(await check("--image", "Not An Image")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("has no image"),
  });
  expect(await leftovers()).toBe("");
});
