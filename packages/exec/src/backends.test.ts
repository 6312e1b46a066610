import { matchesSelector } from "@svcbind/kube";
import { expect, test } from "vitest";
import { findBackend, findService } from "./backends.js";

const object = (kind: string, name: string, labels: object, rest: object) => ({
  kind,
  metadata: { name, namespace: "shop", labels },
  ...rest,
});
const service = (name: string, spec: object) => object("Service", name, {}, { spec });
const pod = (name: string, ready: string) =>
  object(
    "Pod",
    name,
    { app: "pg" },
    {
      spec: { hostname: name, containers: [{ ports: [{ name: "sql", containerPort: 6432 }] }] },
      status: { conditions: [{ type: "Ready", status: ready }] },
    },
  );
const endpoint = (name: string, ready: boolean) => ({
  conditions: { ready },
  targetRef: { kind: "Pod", name },
});

const OBJECTS: any[] = [
  pod("pg-0", "False"),
  pod("pg-1", "True"),
  pod("pg-2", "True"),
  service("pg", {
    clusterIPs: ["10.0.0.7"],
    selector: { app: "pg" },
    ports: [{ port: 5432, targetPort: "sql" }],
  }),
  service("pods", { clusterIP: "None", selector: { app: "pg" } }),
  service("down", { selector: { app: "none" }, ports: [{ port: 5432 }] }),
  service("alias", { externalName: "pg.shop.svc.cluster.local" }),
  service("hosted", { externalName: "db.example.com" }),
  service("leader", { ports: [{ name: "sql", port: 5432 }] }),
  object(
    "EndpointSlice",
    "leader-1",
    { "kubernetes.io/service-name": "leader" },
    {
      ports: [
        { name: "api", port: 8008 },
        { name: "sql", port: 5433 },
      ],
      endpoints: [endpoint("pg-0", false), endpoint("pg-2", true)],
    },
  ),
];
const client: any = {
  find: async ({ kind }: any, { namespace, name }: any) =>
    OBJECTS.find(
      (each) => each.kind === kind && each.metadata.namespace === namespace && each.metadata.name === name,
    ),
  async list({ kind }: any, { labelSelector }: any) {
    const matchLabels = Object.fromEntries(labelSelector ? [labelSelector.split("=")] : []);
    return OBJECTS.filter(
      (each) => each.kind === kind && matchesSelector({ matchLabels }, each.metadata.labels),
    );
  },
};

async function follow(host: string, port: number | undefined) {
  const target = await findService({ host, port }, "shop", client);
  const backend = target && (await findBackend(target, client));
  return backend && `${backend.pod.name}:${backend.port}`;
}

test.each([
  ["pg", 5432, "pg-1:6432"],
  ["pg", undefined, "pg-1:6432"],
  ["10.0.0.7", 5432, "pg-1:6432"],
  ["alias", 5432, "pg-1:6432"],
  ["pg-2.pods.shop.svc", 7000, "pg-2:7000"],
  ["leader.shop.svc", 5432, "pg-2:5433"],
  ["db.example.com", 5432, undefined],
  ["10.0.0.8", 5432, undefined],
])("%s on port %s leads to %s", async (host, port, backend) =>
  expect(await follow(host, port)).toBe(backend),
);

test.each([
  ["absent", 5432, 'no Service "absent"'],
  ["pg", 1, "has no port 1"],
  ["down", 5432, "has no ready Pod"],
  ["hosted", 5432, "only another name for db.example.com"],
])("%s on port %s is refused", (host, port, message) => expect(follow(host, port)).rejects.toThrow(message));
