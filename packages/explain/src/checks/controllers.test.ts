import { MemoryReader } from "@svcbind/kube";
import { expect, test } from "vitest";
import { Inspection } from "../inspection.js";
import { controllerFault } from "./controllers.js";

const PREFIX = "svcbind.service.binding";
const ago = (seconds: number) => new Date(Date.now() - seconds * 1000).toISOString();

function lease(
  name: string,
  renewed: number,
  { holder = "pod_1", namespaces = "", controller = "core" } = {},
) {
  const annotations = namespaces ? { [`${PREFIX}/namespaces`]: namespaces } : {};
  return {
    apiVersion: "coordination.k8s.io/v1",
    kind: "Lease",
    metadata: { name, namespace: "system", labels: { [`${PREFIX}/controller`]: controller }, annotations },
    spec: { holderIdentity: holder, leaseDurationSeconds: 600, renewTime: ago(renewed) },
  };
}
const pod = {
  apiVersion: "v1",
  kind: "Pod",
  metadata: { name: "pod", namespace: "system" },
  spec: { serviceAccountName: "core" },
};

async function faultWith(
  objects: any[],
  { written = 9000, review = (_: any): any => true, renewals = new Map() } = {},
) {
  const managedFields = [{ manager: "svcbind", subresource: "status", time: ago(written) }];
  const binding = {
    apiVersion: "servicebinding.io/v1",
    kind: "ServiceBinding",
    metadata: { name: "db", namespace: "shop", managedFields },
  };
  const reader = new MemoryReader([binding, pod, ...objects]);
  const means = {
    reader,
    mappers: [],
    mapperKinds: async () => [],
    review: async (question: any) => review(question),
    renewals,
  };
  return (await controllerFault(binding, new Inspection(means, "shop")))?.reason;
}

test.each([
  ["no Lease", [], undefined],
  ["a held Lease", [lease("a", 1)], undefined],
  ["a lapsed Lease", [lease("a", 700)], "ControllerNotRunning"],
  ["a released Lease", [lease("a", 1, { holder: "" })], "ControllerNotRunning"],
  ["another controller's lapsed Lease", [lease("a", 700, { controller: "recipe" })], undefined],
  ["a lapsed Lease beside a held one", [lease("a", 700), lease("b", 1)], undefined],
  ["another shard's lapsed Lease", [lease("a", 700, { namespaces: "x,y" })], undefined],
  [
    "only another shard's held",
    [lease("a", 700, { namespaces: "x,shop" }), lease("b", 1, { namespaces: "y" })],
    "ControllerNotRunning",
  ],
])("with %s", async (_name, leases, reason) => expect(await faultWith(leases)).toBe(reason));

test("a status that was written after the Lease lapsed shows a controller that has none", async () => {
  expect(await faultWith([lease("a", 700)], { written: 200 })).toBe("ControllerNotRunning");
  expect(await faultWith([lease("a", 700)], { written: 10 })).toBeUndefined();
});

test("a Lease that is renewed between two looks is held, however far ahead the caller's clock is", async () => {
  const renewals = new Map();
  expect(await faultWith([lease("a", 702)], { renewals })).toBe("ControllerNotRunning");
  expect(await faultWith([lease("a", 700)], { renewals })).toBeUndefined();
});

test.each([
  ["may not write a status", ({ subresource }: any) => !subresource, "ControllerForbidden"],
  ["has its rights in this namespace alone", ({ namespace }: any) => namespace === "shop", undefined],
  ["has rights that the caller may not ask about", () => undefined, undefined],
])("a leader that %s", async (_name, review, reason) => {
  expect(await faultWith([lease("a", 1)], { review })).toBe(reason);
});
