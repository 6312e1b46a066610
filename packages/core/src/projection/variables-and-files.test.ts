import { describe, expect, test } from "vitest";
import { annotated, binding, deployment, mapping, object, plan, SECRET } from "../../test/builders.js";
import { unproject } from "./unproject.js";

const ours = (prefix?: string) => ({ ...(prefix && { prefix }), secretRef: { name: SECRET.name } });
const OWN = { configMapRef: { name: "own" } };

describe("env-from", () => {
  test.each([
    ["DB_", [], [ours("DB_")]],
    ["", [OWN], [ours(), OWN]],
    [" DB_\n", [ours("OTHER_")], [ours("DB_"), ours("OTHER_")]],
    ["", [ours("OTHER_")], [ours(), ours("OTHER_")]],
    ["DB_", [OWN, ours("DB_")], [OWN, ours("DB_")]],
  ])("%j beside %j comes first, and goes without a trace", async (prefix, envFrom, expected) => {
    const [original, bindings] = [deployment({ envFrom }), [annotated("db", { "env-from": prefix })]];
    const { workload, container, reasons } = await plan(original, bindings);
    expect([reasons, container.envFrom]).toEqual([{ db: "Projected" }, expected]);
    expect((await plan(workload, bindings)).patch).toEqual([]);
    expect(unproject(workload)).toEqual(original);
  });

  test.each([
    ["DB_", "VariableConflict"],
    ["", "Projected"],
  ])("a second binding with the same prefix %j gives %s", async (prefix, reason) => {
    const { reasons } = await plan(
      deployment(),
      ["a", "b"].map((name) => annotated(name, { "env-from": prefix }, { service: { ...SECRET, name } })),
    );
    expect(reasons).toEqual({ a: "Projected", b: reason });
  });
});

describe("files", () => {
  test.each(["a=/app/a.yml,b=/app/b", " a = /app//a.yml ,\r\n b=/app/./b,\n", "a=/app/a.yml\nb=/app/b\n"])(
    "%j mounts each entry from a volume that waits for it",
    async (files) => {
      const [original, bindings] = [deployment(), [annotated("db", { files })]];
      const { workload, container, podSpec } = await plan(original, bindings);
      const { name, projected } = podSpec.volumes[1];
      expect(projected.sources).toEqual([
        {
          secret: {
            name: SECRET.name,
            items: [
              { key: "a", path: "a" },
              { key: "b", path: "b" },
            ],
          },
        },
      ]);
      expect(container.volumeMounts.slice(1)).toEqual([
        { name, mountPath: "/app/a.yml", subPath: "a", readOnly: true },
        { name, mountPath: "/app/b", subPath: "b", readOnly: true },
      ]);
      expect((await plan(workload, bindings)).patch).toEqual([]);
      expect(unproject(workload)).toEqual(original);
    },
  );

  test("an overridden type comes from the override, which the Secret need not have", async () => {
    const { podSpec } = await plan(deployment(), [annotated("db", { files: "type=/t" }, { type: "mysql" })]);
    expect(podSpec.volumes[1].projected.sources).toMatchObject([
      { downwardAPI: { items: [{ path: "type" }] } },
    ]);
  });

  test.each([
    "a",
    "a=b",
    "=/a",
    "../a=/a",
    "a=/",
    "a=/dir/",
    "a=/x/../y",
    "a=/x,b=/x",
    "a=/x,b=/x/y",
    "a=/x b=/y",
  ])("%j is refused", async (files) => {
    const { reasons, patch } = await plan(deployment(), [annotated("db", { files })]);
    expect([reasons, patch]).toEqual([{ db: "InvalidSpec" }, []]);
  });

  test.each([
    ["/app/config", {}, "Projected"],
    ["/app/config", { readOnly: true }, "MountPathConflict"],
    ["/app/config/db.yml", {}, "MountPathConflict"],
    ["/app/config/db", {}, "Projected"],
  ])("beside a mount at %s with %j gives %s", async (mountPath, more, reason) => {
    const workload = deployment(
      { volumeMounts: [{ name: "own", mountPath, ...more }] },
      { volumes: [{ name: "own", emptyDir: {} }] },
    );
    expect((await plan(workload, [annotated("db", { files: "a=/app/config/db.yml" })])).reasons).toEqual({
      db: reason,
    });
  });

  test.each(["a=/etc/a", "a=/bindings/first/a", "a=/bindings/second/a", "a=/bindings"])(
    "%s clashes, and the older binding wins",
    async (files) => {
      const { reasons } = await plan(deployment(), [
        annotated("first", { files: "a=/etc/a" }),
        annotated("second", { files }),
      ]);
      expect(reasons).toEqual({ first: "Projected", second: "MountPathConflict" });
    },
  );
});

test("both follow a custom mapping, and only a record that uses them has format 2", async () => {
  const task = object("example.com/v1", "Task", "app", { spec: { steps: [{ settings: {} }] } });
  const others = [
    mapping("tasks.example.com", {
      version: "*",
      annotations: ".metadata.annotations",
      volumes: ".spec.volumes",
      containers: [{ path: ".spec.steps[*]", env: ".settings.env" }],
    }),
  ];
  const spec = { workload: { apiVersion: task.apiVersion, kind: task.kind, name: "app" } };
  const { workload, record } = await plan(
    task,
    [annotated("db", { "env-from": "DB_", files: "a=/a" }, spec)],
    others,
  );
  expect(workload.spec.steps[0]).toMatchObject({
    settings: { envFrom: [ours("DB_")] },
    volumeMounts: [{}, { subPath: "a" }],
  });
  expect(unproject(workload)).toEqual(task);
  expect([record?.version, (await plan(workload, [binding("db", spec)], others)).record?.version]).toEqual([
    2, 1,
  ]);
});

test.each([
  [{ emptyDir: {} }, {}, "Projected"],
  [{ emptyDir: {} }, { readOnly: true }, "InvalidBindingRoot"],
  [{ image: { reference: "data:1" } }, {}, "InvalidBindingRoot"],
  [{ configMap: { name: "own" } }, { readOnly: true }, "Projected"],
  [{ secret: { secretName: "own" } }, { subPath: "part" }, "InvalidBindingRoot"],
])("a binding root inside the volume %j, mounted with %j, is %s", async (volume, mount, reason) => {
  const container = {
    env: [{ name: "SERVICE_BINDING_ROOT", value: "/own/bindings" }],
    volumeMounts: [{ name: "own", mountPath: "/own", ...mount }],
  };
  const { reasons } = await plan(deployment(container, { volumes: [{ name: "own", ...volume }] }), [
    binding("db"),
  ]);
  expect(reasons).toEqual({ db: reason });
});
