import { expect, test } from "vitest";
import { secretReferences } from "./secret-references.js";

const podSpec = {
  initContainers: [
    {
      name: "migrate",
      envFrom: [{ prefix: "DB_", secretRef: { name: "a" } }, { configMapRef: { name: "x" } }],
    },
  ],
  containers: [
    {
      name: "app",
      env: [
        { name: "URL", valueFrom: { secretKeyRef: { name: "b", key: "uri", optional: true } } },
        { name: "A", value: "b" },
      ],
      volumeMounts: [
        { name: "plain", mountPath: "/c" },
        { name: "projected", mountPath: "/d/ca", subPath: "ca" },
      ],
    },
  ],
  volumes: [
    { name: "plain", secret: { secretName: "c" } },
    {
      name: "projected",
      projected: { sources: [{ secret: { name: "d", items: [{ key: "ca.crt", path: "ca" }] } }] },
    },
    { name: "unmounted", secret: { secretName: "e" } },
  ],
};
const referencesIn = (spec: unknown) =>
  secretReferences({ apiVersion: "v1", kind: "Any", metadata: { name: "w" }, spec });

test.each([
  ["a Pod", podSpec],
  ["a Deployment", { template: { spec: podSpec } }],
  ["a CronJob", { jobTemplate: { spec: { template: { spec: podSpec } } } }],
  ["a custom workload", { roles: [{ pod: podSpec }] }],
])("finds each way in which %s reads a Secret", (_name, spec) => {
  expect(referencesIn(spec)).toMatchObject([
    { secret: "a", container: "migrate", via: "envFrom", prefix: "DB_", isOptional: false },
    { secret: "b", container: "app", via: "env", variable: "URL", key: "uri", isOptional: true },
    { secret: "c", via: "volume", mountPath: "/c", subPath: undefined, items: undefined },
    { secret: "d", via: "volume", subPath: "ca", items: [{ key: "ca.crt", path: "ca" }] },
  ]);
});

test.each([undefined, null, { containers: [null, { env: "x", volumeMounts: [{}] }], volumes: 1 }])(
  "the malformed spec %j reads nothing",
  (spec) => expect(referencesIn(spec)).toEqual([]),
);
