import { MemoryReader } from "@svcbind/kube";
import { expect, test } from "vitest";
import { checkAddress } from "./address.js";

const service = (name: string, spec: object) => ({
  apiVersion: "v1",
  kind: "Service",
  metadata: { name, namespace: "data" },
  spec,
});
const reader = new MemoryReader([
  service("pg", { ports: [{ port: 5432, targetPort: 6432 }] }),
  service("pods", { clusterIP: "None", ports: [{ port: 80, targetPort: 8080 }] }),
  service("alias", { type: "ExternalName", externalName: "db.example.com" }),
]);

test.each([
  ["pg", 5432, []],
  ["PG.data.svc.cluster.local.", "5432", []],
  ["pg.data", undefined, []],
  ["pg.data.svc", 6432, ["PortNotServed"]],
  ["pg.data.svc.corp.example", 1, ["PortNotServed"]],
  ["pg-0.pods.data.svc", 8080, []],
  ["pg-0.pods.data", 81, ["PortNotServed"]],
  ["alias", 1, []],
  ["pg-rw", 5432, ["HostNotFound"]],
  ["pg.other.svc.cluster.local", 5432, ["HostNotFound"]],
  ["pg-0.gone.data.svc", 5432, ["HostNotFound"]],
  ["db.example.com", 5432, []],
  ["example.com", 5432, []],
  ["a.b.svc.example.com", 5432, []],
  ["10.0.0.1", 5432, []],
  ["2001:db8::7", 5432, []],
  ["localhost", 5432, []],
])("%s on port %s gives %j", async (host, port, reasons) => {
  const { warnings } = await checkAddress({ namespace: "data", host, port }, reader);
  expect(warnings.map(({ reason }) => reason)).toEqual(reasons);
});
