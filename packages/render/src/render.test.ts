import { isRecord } from "@svcbind/kube";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import {
  binding,
  deployment,
  mapper,
  MAPPERS,
  MAPPING,
  object,
  podTemplate,
  refTo,
  run,
  secret,
  withMetadata,
} from "../test/support.js";
import { admit, Kinds } from "./index.js";
import { render } from "./render.js";

const db = secret("db", { host: "db.example", password: "p&<=\"'" });
const typed = mapper("TypeProvider", "z", db, { type: "mysql" });
const url = mapper("GoV1Template", "m", typed, {
  mappings: [{ name: "url", value: "{{ .type }}://{{ .host }}" }],
});
const byOutput = mapper("TypeProvider", "a", secret("m-gov1template", {}), { provider: "acme" });
const app = deployment("app");
const bound = binding("db", byOutput, app);
const chain = [db, typed, url, byOutput, bound, app];

const mountsOf = (podSpec: any) => podSpec.containers[0].volumeMounts?.map(({ mountPath }: any) => mountPath);

describe("chains", () => {
  test("give the same output in any order", async () => {
    const clean = await run(chain);
    expect(clean).toMatchObject({ code: 0, stderr: "" });
    expect(clean.entries("a-typeprovider")).toEqual({
      ...db.stringData,
      type: "mysql",
      provider: "acme",
      url: "mysql://db.example",
    });
    const orders = fc.shuffledSubarray(chain, { minLength: chain.length });
    await fc.assert(
      fc.asyncProperty(orders, async (order) => {
        expect((await run(order)).stdout).toBe(clean.stdout);
      }),
      { seed: 1, numRuns: 20 },
    );
  });

  test.each(["yaml", "json"] as const)("are stable when their %s is fed back", async (output) => {
    const { stdout } = await run(chain, { output });
    expect(await run(`${JSON.stringify(db)}\n${stdout}`, { output })).toMatchObject({ code: 0, stdout });
  });

  test("an earlier output follows a changed input, and stays when the input breaks", async () => {
    const { items } = await run(chain);
    const moved = await run([...items, secret("db", { host: "new" })]);
    expect(moved.entries("a-typeprovider")).toEqual({
      host: "new",
      type: "mysql",
      provider: "acme",
      url: "mysql://new",
    });

    const broken = await run(items);
    expect(broken.code).toBe(1);
    expect(broken.stderr).toMatch(
      /^TypeProvider default\/z is not Ready: ServiceNotFound: Secret "db"[^\n]*\n$/,
    );
    expect(broken.entries("z-typeprovider")).toHaveProperty("host", "db.example");
  });

  test("a stale upstream is never mistaken for the last good input", async () => {
    const earlier = await run([db, typed]);
    const result = await run([...earlier.items, secret("db", {}), url]);
    expect(result.reason("GoV1Template", "m")).not.toBe("Mapped");
    expect(result.find("Secret", "m-gov1template")).toBeUndefined();
  });

  test.each([1, 2, 7])("a cycle of %i is named by every member", async (length) => {
    const link = (index: number) => object(MAPPING, "TypeProvider", `m${index % length}`);
    const ring = Array.from({ length }, (_, index) =>
      mapper("TypeProvider", `m${index}`, link(index + 1), { type: "t" }),
    );
    const { code, items } = await run(ring);
    expect(code).toBe(1);
    expect(items.map(({ status }) => status.conditions[0].reason)).toEqual(ring.map(() => "CycleDetected"));
  });

  test("a cycle through output Secrets is found, and no made-up owner is printed", async () => {
    const reading = (name: string, other: string) =>
      mapper("JSONPath", name, db, {
        sources: [{ id: "s", apiVersion: "v1", kind: "Secret", name: `${other}-jsonpath`, optional: true }],
        mappings: [{ name: "h", source: "s", key: "host", optional: true }],
      });
    const result = await run([db, reading("a", "b"), reading("b", "a")]);
    expect(["a", "b"].map((name) => result.reason("JSONPath", name))).toEqual([
      "CycleDetected",
      "CycleDetected",
    ]);
    expect(result.stdout).not.toMatch(/uid|ownerReferences/);
  });

  test("a selector chooses among mappers once they are decided", async () => {
    const labelled = (name: string, service: object) =>
      withMetadata(mapper("TypeProvider", name, service, { type: name }), { labels: { a: "b" } });
    const service = { apiVersion: MAPPING, kind: "TypeProvider", selector: { matchLabels: { a: "b" } } };
    const selector = object(MAPPING, "ServiceSelector", "s", { spec: { service } });
    const result = await run([
      mapper("JSONPath", "last", selector),
      selector,
      labelled("good", db),
      labelled("later", secret("none", {})),
      db,
    ]);
    expect(result.entries("last-jsonpath")).toHaveProperty("type", "good");
  });

  test("a Secret of the user's under the output's name is a conflict, and is not printed", async () => {
    const result = await run([db, typed, secret("z-typeprovider", { own: "x" })]);
    expect(result.reason("TypeProvider", "z")).toBe("SecretConflict");
    expect(result.items).toHaveLength(1);
  });

  test("a mapper that is being deleted writes nothing", async () => {
    const result = await run([db, withMetadata(typed, { deletionTimestamp: "2025-01-01T00:00:00Z" })]);
    expect(result.code).toBe(0);
    expect(result.items.map(({ kind, status }) => [kind, status])).toEqual([["TypeProvider", undefined]]);
  });

  test("a malformed status counts for nothing", async () => {
    const result = await run([db, { ...typed, status: { conditions: [null, {}], binding: 3 } }]);
    expect(result.stdout).toBe((await run([db, typed])).stdout);
  });

  test("an edited file over an export keeps the operator's status", async () => {
    const service = object("example.com/v1", "Database", "db");
    const exported = { ...service, status: { binding: { name: "db" } } };
    const result = await run([exported, db, mapper("TypeProvider", "z", service, { type: "t" }), service]);
    expect(result.code).toBe(0);
    expect(result.stderr).toBe(
      "warning: standard input:4: Database db replaces the one at standard input:1\n",
    );
  });
});

describe("workloads", () => {
  test("one whose binding went is unbound", async () => {
    const { find } = await run(chain);
    const result = await run([find("Deployment", "app")]);
    expect(result.items).toEqual([withMetadata(app, { namespace: "default" })]);
  });

  test("one that restarts on change gets a new revision only with new data", async () => {
    const restarting = withMetadata(binding("db", typed, app), {
      annotations: { "svcbind.service.binding/restart-on-change": "true" },
    });
    const exported = (await run([db, typed])).items.map((each) =>
      each.status ? { ...each, status: { ...each.status, revision: "live" } } : each,
    );
    const revision = async (...objects: object[]) => {
      const { find } = await run([...objects, restarting, app]);
      const annotations = Object.entries(find("Deployment", "app").spec.template.metadata.annotations);
      return annotations.find(([key]) => key.includes("/revision-"))?.[1];
    };
    expect(await revision(db, typed)).toBe("new");
    expect(await revision(db, ...exported)).toBe("live");
    expect(await revision(secret("db", { host: "moved" }), ...exported)).toBe("new");
  });

  test("a binding from a file is younger than an exported one", async () => {
    const exported = withMetadata(binding("z", db, app, { name: "db" }), {
      creationTimestamp: "2025-01-01T00:00:00Z",
    });
    const result = await run([app, exported, binding("a", db, app, { name: "db" })]);
    expect(result.reason("ServiceBinding", "z")).toBe("Projected");
    expect(result.stderr).toMatch(/^ServiceBinding default\/a is not Ready/);
    expect(result.find("ServiceBinding", "a").metadata).not.toHaveProperty("creationTimestamp");
  });

  test("a selector binds Jobs with generated names", async () => {
    const job = {
      apiVersion: "batch/v1",
      kind: "Job",
      metadata: { generateName: "hook-", labels: { a: "b" } },
      spec: { template: podTemplate() },
    };
    const workload = { apiVersion: "batch/v1", kind: "Job", selector: { matchLabels: { a: "b" } } };
    const { items } = await run([job, job, binding("db", db, app, { workload })]);
    const jobs = items.slice(1).map(({ metadata, spec }) => [metadata.name, mountsOf(spec.template.spec)]);
    expect(jobs).toEqual([job, job].map(() => [undefined, ["/bindings/db"]]));
  });

  const goose = object("example.com/v1", "Goose", "g", { spec: { pod: podTemplate().spec } });
  const geese = object("servicebinding.io/v1", "ClusterWorkloadResourceMapping", "geese.example.com", {
    spec: {
      versions: [
        { version: "*", containers: [{ path: ".spec.pod.containers[*]" }], volumes: ".spec.pod.volumes" },
      ],
    },
  });
  const crd = object("apiextensions.k8s.io/v1", "CustomResourceDefinition", "geese.example.com", {
    spec: { group: "example.com", scope: "Namespaced", names: { kind: "Goose", plural: "geese" } },
  });
  const plain = binding("db", db, goose);
  const oam = object("core.oam.dev/v1beta1", "WorkloadDefinition", "goose", {
    spec: { definitionRef: { name: "geese.example.com" }, podSpecPath: "spec.pod" },
  });

  test.each([
    ["the plural in its CRD", [geese, crd, plain]],
    [
      "the plural in the binding",
      [geese, withMetadata(plain, { annotations: { "svcbind.service.binding/workload-resource": "geese" } })],
    ],
    ["an OAM definition", [withMetadata(oam, { namespace: "vela" }), crd, plain]],
  ])("a mapping is found by %s", async (_, objects) => {
    const { find } = await run([goose, ...objects], { oamNamespace: "vela" });
    expect(mountsOf(find("Goose", "g").spec.pod)).toEqual(["/bindings/db"]);
  });

  test("the legacy kind binds, beside a namesake", async () => {
    const legacy = object("service.binding/v1alpha2", "ServiceBinding", "db", {
      spec: { name: "old", service: refTo(db), application: refTo(app) },
    });
    const { find } = await run([app, legacy, binding("db", db, app)]);
    expect(mountsOf(find("Deployment", "app").spec.template.spec).sort()).toEqual([
      "/bindings/db",
      "/bindings/old",
    ]);
  });
});

describe("namespaces", () => {
  const mixed = [withMetadata(db, { namespace: "shop" }), typed];

  test("a chain never crosses one, and the hint names the flag", async () => {
    const { code, stderr } = await run(mixed);
    expect(code).toBe(1);
    expect(stderr).toMatch(/ServiceNotFound.*\nhint: .* pass -n shop\n$/);
  });

  test("-n is for objects that name none", async () => {
    const { code, items } = await run(
      [...mixed, ...[db, typed].map((each) => withMetadata(each, { namespace: "b" }))],
      { namespace: "shop" },
    );
    expect(code).toBe(0);
    expect(items.map(({ metadata }) => metadata.namespace)).toEqual(["b", "shop", "b", "shop"]);
  });
});

test("a field of the wrong type anywhere gives a result or an error, never a crash", async () => {
  const service = object("example.com/v1", "Database", "db", {
    status: { binding: { name: "db" }, conditions: [{ type: "Ready" }] },
  });
  const objects = [
    db,
    service,
    ...(
      await run([
        db,
        service,
        app,
        mapper("TypeProvider", "t", service, { type: "t" }),
        binding("db", object(MAPPING, "TypeProvider", "t"), app),
      ])
    ).items,
  ];
  const pathsIn = (value: any): string[][] =>
    value && typeof value === "object"
      ? Object.keys(value).flatMap((key) => [[key], ...pathsIn(value[key]).map((rest) => [key, ...rest])])
      : [];
  const kinds = new Kinds(MAPPERS);
  const wrong = fc.constantFrom<unknown>(null, 1, "", "x", [], [null], [[]], {}, { name: 1 });
  const property = fc.asyncProperty(fc.constantFrom(...pathsIn(objects)), wrong, async (path, value) => {
    const changed = structuredClone(objects);
    path.slice(0, -1).reduce((parent: any, key) => parent[key], changed)[path.at(-1)!] = value;
    const admitted = changed.flatMap((each) => (isRecord(each) && admit(each, kinds, () => {})) || []);
    await expect(render(admitted, { kinds })).resolves.toHaveProperty("workloads");
  });
  await fc.assert(property, { seed: 1, numRuns: 1200 });
});
