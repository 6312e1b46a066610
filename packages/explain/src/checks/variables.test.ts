import { planWorkload } from "@svcbind/core";
import { MemoryReader } from "@svcbind/kube";
import { expect, test } from "vitest";
import { checkVariables } from "./variables.js";

const metadata = (name: string, more = {}) => ({ name, namespace: "shop", ...more });
const configMap = (name: string, data: object) => ({
  apiVersion: "v1",
  kind: "ConfigMap",
  metadata: metadata(name),
  data,
});
const reader = new MemoryReader([
  {
    apiVersion: "v1",
    kind: "Secret",
    metadata: metadata("old"),
    stringData: { password: "canary", URL: "canary" },
  },
  configMap("root", { SERVICE_BINDING_ROOT: "/etc/bindings" }),
  configMap("same-root", { SERVICE_BINDING_ROOT: "/bindings/" }),
]);
const old = { secretRef: { name: "old" } };
const from = (name: string) => ({ envFrom: [{ configMapRef: { name } }] });

async function check(container: object, prefix: string | undefined, env: object[] = []) {
  const annotations = prefix === undefined ? {} : { "svcbind.service.binding/env-from": prefix };
  const binding = {
    apiVersion: "servicebinding.io/v1",
    kind: "ServiceBinding",
    metadata: metadata("db", { annotations }),
    spec: {
      service: { apiVersion: "v1", kind: "Secret", name: "db" },
      workload: { apiVersion: "apps/v1", kind: "Deployment", name: "shop" },
      env,
    },
  };
  const spec = { template: { spec: { containers: [{ name: "app", ...container }] } } };
  const deployment = { apiVersion: "apps/v1", kind: "Deployment", metadata: metadata("shop"), spec };
  const { workload } = await planWorkload(deployment, [binding], reader);
  const checkup = await checkVariables({ workload, binding, entries: ["host", "password"] }, reader);
  expect(JSON.stringify(checkup)).not.toContain("canary");
  return checkup;
}

test.each([
  [
    "envFrom with the same names",
    { envFrom: [old] },
    "",
    "VariablesHidden",
    /Secret "old" hides the binding's password,/,
  ],
  [
    "envFrom with the same prefix",
    { envFrom: [{ ...old, prefix: "DB_" }] },
    "DB_",
    "VariablesHidden",
    /DB_password/,
  ],
  [
    "env with the same name",
    { env: [{ name: "host", value: "canary" }] },
    "",
    "VariablesHidden",
    /its env hides the binding's host,/,
  ],
  ["a root from envFrom", from("root"), undefined, "BindingRootHidden", /ConfigMap "root"/],
])("%s is a fault", async (_name, container, prefix, reason, cause) => {
  expect((await check(container, prefix)).faults).toMatchObject([
    { reason, cause: expect.stringMatching(cause) },
  ]);
});

test.each([
  ["another prefix", { envFrom: [old] }, "DB_"],
  ["no variables", { envFrom: [old] }, undefined],
  ["an absent source", from("absent"), ""],
  ["the default root from envFrom", from("same-root"), undefined],
  [
    "a root that env sets too",
    { ...from("root"), env: [{ name: "SERVICE_BINDING_ROOT", value: "/b" }] },
    undefined,
  ],
])("%s is none", async (_name, container, prefix) => {
  expect(await check(container, prefix)).toEqual({ faults: [], warnings: [], unseen: [] });
});

test("a variable of spec.env that hides one of the container's is only warned of", async () => {
  expect(await check({ envFrom: [old] }, undefined, [{ name: "URL", key: "host" }])).toMatchObject({
    faults: [],
    warnings: [{ reason: "OwnVariablesHidden", cause: expect.stringContaining("hides URL") }],
  });
});
