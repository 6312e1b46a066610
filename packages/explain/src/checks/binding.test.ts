import { bindAll, resolveBinding } from "@svcbind/core";
import { MemoryReader } from "@svcbind/kube";
import { expect, test } from "vitest";
import { Inspection } from "../inspection.js";
import { bindingFault } from "./binding.js";

const PREFIX = "svcbind.service.binding";
const metadata = (name: string) => ({ name, namespace: "shop", generation: 1 });
const service = {
  apiVersion: "db.example.com/v1",
  kind: "Database",
  metadata: metadata("db"),
  status: { binding: { name: "a" }, revision: "1" },
};
const template = { spec: { containers: [{ name: "app" }] } };
const deployment = {
  apiVersion: "apps/v1",
  kind: "Deployment",
  metadata: metadata("app"),
  spec: { template },
};
const ref = ({ apiVersion, kind, metadata: { name } }: any) => ({ apiVersion, kind, name });
const binding = {
  apiVersion: "servicebinding.io/v1",
  kind: "ServiceBinding",
  metadata: { ...metadata("db"), annotations: { [`${PREFIX}/restart-on-change`]: "true" } },
  spec: { service: ref(service), workload: ref(deployment) },
};

// No core runs here, so each change leaves a binding whose status still says Ready.
test.each<[string, (world: any) => unknown, string | undefined]>([
  ["nothing", () => {}, undefined],
  ["a new revision", (world) => (world.service.status.revision = "2"), "ControllerNotRunning"],
  ["another Secret", (world) => (world.service.status.binding.name = "b"), "ControllerNotRunning"],
  ["no Secret", (world) => delete world.service.status, "ControllerNotRunning"],
  [
    "a new annotation",
    (world) => (world.binding.metadata.annotations[`${PREFIX}/env-from`] = "A_"),
    "ControllerNotRunning",
  ],
  [
    "an invalid annotation",
    (world) => (world.binding.metadata.annotations[`${PREFIX}/files`] = "x"),
    "ControllerNotRunning",
  ],
  [
    "an apply that drops the volumes",
    (world) => delete world.workload.spec.template.spec.volumes,
    "ControllerNotRunning",
  ],
])("after %s", async (_name, change, reason) => {
  const { bindings, workloads } = await bindAll([binding], new MemoryReader([service, deployment]));
  const world = structuredClone({ service, binding: bindings[0]!, workload: workloads[0]! });
  change(world);
  const reader = new MemoryReader([world.service]);
  const means = {
    reader,
    mappers: [],
    mapperKinds: async () => [],
    review: async () => true,
    renewals: new Map(),
  };
  const fault = await bindingFault(
    await resolveBinding(world.binding, reader),
    [world.workload],
    new Inspection(means, "shop"),
  );
  expect(fault?.reason).toBe(reason);
});
