import { expect, test } from "vitest";
import { revisionLag } from "./revision.js";

const PREFIX = "svcbind.service.binding";
const at = (seconds: number) => new Date(Date.UTC(2030, 0, 1, 12, 0, seconds)).toISOString();
const ROTATED = 1000;

const secret = (metadata: object) => ({
  name: "db",
  secret: {
    apiVersion: "v1",
    kind: "Secret",
    metadata: { name: "db", creationTimestamp: at(0), ...metadata },
  },
});
const output = (time: number) =>
  secret({ annotations: { [`${PREFIX}/revision`]: "new", [`${PREFIX}/revision-time`]: at(time) } });
const written = (key: string, time: number) => ({
  time: at(time),
  fieldsV1: { "f:data": { [`f:${key}`]: {} } },
});

const WAYS = {
  variable: { env: [{ name: "P", valueFrom: { secretKeyRef: { name: "db", key: "password" } } }] },
  files: { volumeMounts: [{ name: "db", mountPath: "/db" }] },
  "fixed file": { volumeMounts: [{ name: "db", mountPath: "/p", subPath: "password" }] },
};

function pod(
  way: string,
  made: number,
  { started = made, revision = "", ready = "True", annotations = {} }: any = {},
) {
  const entry = {
    binding: "servicebinding.io/db",
    secret: "db",
    directory: "db",
    containers: ["app"],
    revision,
  };
  const record = JSON.stringify({ version: 1, kind: "Deployment.apps", roots: [], bindings: [entry] });
  const state = started === null ? { waiting: {} } : { running: { startedAt: at(started) } };
  return {
    apiVersion: "v1",
    kind: "Pod",
    metadata: {
      name: "p",
      creationTimestamp: at(made),
      annotations: { [`${PREFIX}/record.deployment.apps`]: record, ...annotations },
    },
    spec: {
      containers: [{ name: "app", ...WAYS[way as keyof typeof WAYS] }],
      volumes: [{ name: "db", secret: { secretName: "db" } }],
    },
    status: { conditions: [{ type: "Ready", status: ready }], containerStatuses: [{ name: "app", state }] },
  };
}

const touched = { annotations: { [`${PREFIX}/refreshed`]: at(ROTATED + 5) } };

test.each([
  ["variable", 10, {}, 10, "OldRevision"],
  ["variable", 10, {}, 9999, "OldRevision"],
  ["variable", 10, { started: ROTATED + 5 }, 10, undefined],
  ["variable", 10, { started: null }, 10, undefined],
  ["variable", ROTATED, {}, 10, "Unknown"],
  ["variable", ROTATED, { revision: "new" }, 10, undefined],
  ["variable", ROTATED, { revision: "old" }, 10, "OldRevision"],
  ["fixed file", 10, {}, 9999, "OldRevision"],
  ["fixed file", 10, { started: ROTATED + 5 }, 10, "Unknown"],
  ["fixed file", ROTATED + 5, {}, 10, undefined],
  ["files", 10, {}, 10, "AwaitingKubelet"],
  ["files", 10, touched, 10, "AwaitingKubelet"],
  ["files", 10, { started: ROTATED + 5 }, 10, "AwaitingKubelet"],
  ["files", 10, {}, 120, "Presumed"],
  ["files", 10, { ready: "False" }, 120, "Unknown"],
  ["files", 10, { revision: "old" }, 120, "OldRevision"],
  ["files", ROTATED + 1, {}, 10, "AwaitingKubelet"],
  ["files", ROTATED + 2, {}, 10, undefined],
])("a Pod with a %s, made at %i with %j, %i s after the rotation: %s", (way, made, options, later, lag) => {
  expect(revisionLag(pod(way, made, options), output(ROTATED), new Date(at(ROTATED + later)))).toBe(lag);
});

test.each(Object.keys(WAYS))("a Secret that never changed is held by a Pod with a %s at once", (way) => {
  expect(revisionLag(pod(way, 0), output(0), new Date(at(1)))).toBeUndefined();
});

test("of a Secret with no revision, only the writer of the entry counts", () => {
  const lag = (...managedFields: object[]) =>
    revisionLag(pod("variable", 10), secret({ managedFields }), new Date(at(9999)));
  expect(lag(written("password", 0), written("other", ROTATED))).toBeUndefined();
  expect(lag(written("other", 0), written("password", ROTATED))).toBe("OldRevision");
  expect(lag()).toBe("Unknown");
});

test("a caller who may not read the Secret goes by its service's status", () => {
  const service = {
    apiVersion: "a/v1",
    kind: "A",
    metadata: { name: "db" },
    status: { revisionTime: at(ROTATED) },
  };
  expect(revisionLag(pod("variable", 10), { name: "db", service }, new Date(at(9999)))).toBe("OldRevision");
  expect(revisionLag(pod("variable", 10), { name: "db" }, new Date(at(9999)))).toBe("Unknown");
});
