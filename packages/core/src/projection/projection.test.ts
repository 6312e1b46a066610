import { describe, expect, test } from "vitest";
import { APP, binding, deployment, fromSecret, object, plan, ROOT } from "../../test/builders.js";
import { readRecord } from "./record.js";
import { unproject } from "./unproject.js";

const HOST = { env: [{ name: "HOST", key: "host" }] };
const names = (items: { name: string }[]) => items.map(({ name }) => name);

describe("the mount", () => {
  test.each([
    [undefined, {}, "/bindings/db"],
    [undefined, { name: "accounts.v2" }, "/bindings/accounts.v2"],
    ["/etc/bindings", {}, "/etc/bindings/db"],
    ["/etc/bindings/", {}, "/etc/bindings/db"],
    ["/", {}, "/db"],
  ])("is at the root and the binding's name: %s, %j", async (root, spec, mountPath) => {
    const own = root && [{ ...ROOT, value: root }];
    const { container, podSpec } = await plan(deployment(own ? { env: own } : {}), [binding("db", spec)]);
    expect(container.volumeMounts).toEqual([{ name: podSpec.volumes[0].name, mountPath, readOnly: true }]);
    expect(container.env).toEqual(own ?? [ROOT]);
  });

  test.each([[{ value: "" }], [{ value: "bindings" }], [{ value: "/$(HOME)" }], [{ valueFrom: {} }]])(
    "is refused where the root is %j",
    async (root) => {
      const { reasons, patch } = await plan(deployment({ env: [{ name: ROOT.name, ...root }] }), [
        binding("db"),
      ]);
      expect({ reasons, patch }).toEqual({ reasons: { db: "InvalidBindingRoot" }, patch: [] });
    },
  );

  test.each([[{}], [{ value: "bindings" }], [{ valueFrom: {} }]])(
    "stays where it is when the root of a bound container becomes %j",
    async (root) => {
      const bindings = [binding("db", { env: [{ name: "HOST", key: "host" }] })];
      const { workload, container } = await plan(deployment({ env: [{ ...ROOT, value: "/own" }] }), bindings);
      container.env[1] = { name: ROOT.name, ...root };

      const broken = await plan(workload, [...bindings, binding("new")]);
      expect(broken.reasons).toEqual({ db: "InvalidBindingRoot", new: "InvalidBindingRoot" });
      expect(broken.patch).toEqual([]);
      expect((await plan(workload, [])).container).toEqual({ name: "app", env: [container.env[1]] });
    },
  );

  test("overrides type and provider, in files and in variables", async () => {
    const env = [
      { name: "T", key: "type" },
      { name: "P", key: "provider" },
    ];
    const { workload, podSpec, container } = await plan(deployment(), [
      binding("db", { type: "a$(HOME)", provider: "acme", env }),
    ]);
    const [secret, { downwardAPI }] = podSpec.volumes[0].projected.sources;
    expect(secret).toEqual({ secret: { name: "db-secret" } });
    const { annotations } = workload.spec.template.metadata;
    const files = downwardAPI.items.map(({ path, fieldRef }: any) => [
      path,
      annotations[fieldRef.fieldPath.split("'")[1]],
    ]);
    expect(files).toEqual([
      ["type", "a$(HOME)"],
      ["provider", "acme"],
    ]);
    expect(container.env).toEqual([ROOT, { name: "T", value: "a$$(HOME)" }, { name: "P", value: "acme" }]);
  });

  test.each([
    [undefined, 0o644],
    ["0400", 0o400],
    ["640", 0o640],
    ["0o440", 0o440],
  ])("has the file mode %s", async (text, mode) => {
    const annotations = text ? { "svcbind.service.binding/file-mode": text } : {};
    const { podSpec } = await plan(deployment(), [binding("db", {}, { annotations })]);
    expect(podSpec.volumes[0].projected.defaultMode).toBe(mode);
  });

  test.each([
    [undefined, ["app", "side", "init"]],
    [
      ["side", "init", "absent"],
      ["side", "init"],
    ],
    [[], []],
  ])("goes into the listed containers: %j", async (containers, expected) => {
    const workload = deployment(
      {},
      { containers: [{ name: "app" }, { name: "side" }], initContainers: [{ name: "init" }] },
    );
    const { podSpec } = await plan(workload, [binding("db", { workload: { ...APP, containers } })]);
    const changed = [...podSpec.containers, ...podSpec.initContainers].filter(
      (each) => each.env ?? each.volumeMounts,
    );
    expect(names(changed)).toEqual(expected);
  });
});

describe("variables", () => {
  const url = { name: "URL", value: "db://$(HOST)" };

  test("come before the user's, who may use them", async () => {
    const { container } = await plan(deployment({ env: [url] }), [binding("db", HOST)]);
    expect(container.env).toEqual([ROOT, fromSecret("HOST", "host"), url]);
  });

  test.each([
    [url, ["SERVICE_BINDING_ROOT", "HOST", "URL"]],
    [{ name: "URL", value: "fixed" }, ["URL", "SERVICE_BINDING_ROOT", "HOST"]],
  ])("are moved ahead again only if it matters: %j", async (own, order) => {
    const first = await plan(deployment(), [binding("db", HOST)]);
    first.container.env.unshift(own);
    expect(names((await plan(first.workload, [binding("db", HOST)])).container.env)).toEqual(order);
  });

  test("that a server has defaulted cause no write, but a narrowed mount is repaired", async () => {
    const { workload, container } = await plan(deployment(), [binding("db", HOST)]);
    container.env[1].valueFrom.secretKeyRef.optional = false;
    container.volumeMounts[0].mountPropagation = "None";
    expect((await plan(workload, [binding("db", HOST)])).patch).toEqual([]);
    container.volumeMounts[0].subPath = "host";
    expect((await plan(workload, [binding("db", HOST)])).container.volumeMounts[0].subPath).toBeUndefined();
  });
});

describe("a clash", () => {
  test.each([
    ["VariableConflict", { env: [{ name: "HOST", value: "mine" }] }],
    ["MountPathConflict", { volumeMounts: [{ name: "mine", mountPath: "/bindings/db" }] }],
    ["MountPathConflict", { volumeMounts: [{ name: "mine", mountPath: "/bindings//db/" }] }],
    ["MountPathConflict", { volumeMounts: [{ name: "mine", mountPath: "/bindings/db/type" }] }],
  ])("with the workload gives %s, and overwrites nothing: %j", async (reason, own) => {
    const { reasons, workload } = await plan(deployment(own), [binding("db", HOST), binding("d")]);
    expect(reasons).toEqual({ db: reason, d: "Projected" });
    expect(workload).toEqual((await plan(deployment(own), [binding("d")])).workload);
  });

  test("between bindings is won by the oldest, then by name", async () => {
    const at = (second: number) => ({ creationTimestamp: `2026-01-01T00:00:0${second}Z` });
    const bindings = [binding("a", HOST, at(2)), binding("c", HOST, at(1)), binding("b", HOST, at(1))];
    expect((await plan(deployment(), bindings)).reasons).toEqual({
      a: "VariableConflict",
      b: "Projected",
      c: "VariableConflict",
    });
  });

  test("that arises later leaves a running workload its mount", async () => {
    const { workload, container } = await plan(deployment(), [binding("db", HOST)]);
    container.env[1] = { name: "HOST", value: "mine" };
    const again = await plan(workload, [binding("db", HOST)]);
    expect(again.reasons).toEqual({ db: "VariableConflict" });
    expect(again.container).toEqual(container);
    expect(unproject(again.workload)).toEqual(deployment({ env: [{ name: "HOST", value: "mine" }] }));
  });
});

describe("unbinding", () => {
  test("leaves the user's variables and volumes, even those that read the same Secret", async () => {
    const original = deployment(
      {
        env: [ROOT, fromSecret("HOST", "host"), fromSecret("MINE", "host")],
        volumeMounts: [{ name: "db", mountPath: "/db" }],
      },
      { volumes: [{ name: "db", secret: { secretName: "db-secret" } }] },
    );
    const { workload, reasons } = await plan(original, [binding("db", HOST)]);
    expect(reasons).toEqual({ db: "Projected" });
    expect(unproject(workload)).toEqual(original);
  });

  test("takes the root with the last binding, unless somebody has changed it", async () => {
    const both = await plan(deployment(), [binding("a"), binding("b")]);
    const { workload, container } = await plan(both.workload, [binding("b")]);
    expect(container.env).toEqual([ROOT]);
    expect(unproject(workload)).toEqual(deployment());
    container.env[0].value = "/mine";
    expect(unproject(workload)).toEqual(deployment({ env: [{ ...ROOT, value: "/mine" }] }));
  });

  test("follows a container that was renamed", async () => {
    const { workload, container } = await plan(deployment(), [binding("db", HOST)]);
    container.name = "web";
    expect(unproject(workload)).toEqual(deployment({ name: "web" }));
  });

  test("never removes what a child inherited", async () => {
    const { workload } = await plan(deployment(), [binding("db", HOST)]);
    const { template } = workload.spec;
    const pod = object("v1", "Pod", "app", {
      ...template,
      metadata: { ...template.metadata, labels: { a: "b" } },
    });
    expect((await plan(pod, [])).patch).toEqual([]);
    const own = await plan(pod, [
      binding("cache", { workload: { apiVersion: "v1", kind: "Pod", name: "app" } }),
    ]);
    expect(own.workload.spec.containers[0].volumeMounts).toHaveLength(2);
    expect(unproject(own.workload)).toEqual(pod);
  });
});

describe("the record", () => {
  const RECORD = "svcbind.service.binding/record.deployment.apps";

  test("is not proof: stripped mounts are put back", async () => {
    const { workload } = await plan(deployment(), [binding("db", HOST)]);
    const stripped = structuredClone(workload);
    stripped.spec.template.spec.containers = [{ name: "app" }];
    expect((await plan(stripped, [binding("db", HOST)])).workload).toEqual(workload);
  });

  test("may be lost: the projection is adopted, not doubled", async () => {
    const { workload, podSpec } = await plan(deployment(), [binding("db", HOST)]);
    delete workload.spec.template.metadata.annotations[RECORD];
    const again = await plan(workload, [binding("db", HOST)]);
    expect(again.podSpec).toEqual(podSpec);
    expect(readRecord(again.workload)?.bindings).toHaveLength(1);
  });

  test("does not depend on a binding's UID or age, so a restore writes nothing", async () => {
    const at = (uid: string) => ({ uid, creationTimestamp: `202${uid}-01-01T00:00:00Z` });
    const { workload } = await plan(deployment(), [binding("a", {}, at("1")), binding("b", {}, at("2"))]);
    expect((await plan(workload, [binding("a", {}, at("4")), binding("b", {}, at("3"))])).patch).toEqual([]);
  });

  test.each([
    ['{"version":3}', "format 3"],
    ["{", "damaged"],
    ['{"version":1}', "damaged"],
  ])("%s is left alone, and reported", async (text, message) => {
    const { workload } = await plan(deployment(), [binding("db")]);
    workload.spec.template.metadata.annotations[RECORD] = text;
    const { patch, problem, reasons } = await plan(workload, [binding("other")]);
    expect({ patch, reasons }).toEqual({ patch: [], reasons: { other: "RecordUnreadable" } });
    expect(problem?.message).toContain(message);
  });
});
