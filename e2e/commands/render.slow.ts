import { readFileSync } from "node:fs";
import { join } from "node:path";
import { stringifyJson } from "@svcbind/kube";
import { build } from "esbuild";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { printList } from "@svcbind/render";
import { awkwardText } from "../../packages/render/test/awkward-text.js";
import {
  binding,
  deployment,
  folderWith,
  mapper,
  MAPPING,
  object,
  podTemplate,
  read,
  refTo,
  run,
  secret,
  withMetadata,
} from "../../packages/cli/test/render.js";
import {
  BAD_YAML_VALUES,
  INVALID_OBJECTS,
  VALID_OBJECTS,
  YAML_FILES,
  YAML_VALUES,
} from "./support/render-cases.js";
import { crd, eventually, root, svcbind, useCluster } from "../support/index.js";

const cluster = useCluster({ controllers: ["all"], crds: [crd("example.com/v1", "Database")] });

describe("YAML", () => {
  const holding = (value: string) => `apiVersion: a.example/v1\nkind: X\nmetadata: {name: x}\nv: ${value}`;
  const kubectl = (input: string) =>
    cluster.kubectl(["patch", "--local", "-f-", "--type=merge", "-p={}", "-ojson"], { input });

  // kubectl's JSON holds nothing but what JSON defines, and the large integers that JSON.parse would round.
  const exact = (json: string) =>
    JSON.parse(json.replace(/(?<=^\s*(?:"\w+": )?)-?\d{16,}(?=,?$)/gm, '"bigint $&"'));
  async function expectAgreement(text: string) {
    const { stdout, stderr } = await kubectl(text);
    expect(stderr).toBe("");
    const theirs = stdout.split(/(?<=^\}\n)/m).map(exact);
    expect(read(text).map((ours) => exact(stringifyJson(ours, 1)))).toEqual(theirs);
    return theirs;
  }

  test("values mean what they mean to kubectl", async () => {
    expect(await expectAgreement(YAML_VALUES.map(holding).join("\n---\n"))).toHaveLength(YAML_VALUES.length);
  });

  test("so does whatever looks like a number", async () => {
    const numbers = fc.sample(fc.stringMatching(/^[-+.]?[0-9_][0189_.eExob+-]{0,6}$/), {
      seed: 1,
      numRuns: 3000,
    });
    await expectAgreement(holding(numbers.map((number) => `\n- ${number}`).join("")));
  });

  test.each(YAML_FILES)("file %# holds the same objects", async (text) => {
    await expectAgreement(text);
  });

  test.each(BAD_YAML_VALUES)("%j is refused by both", async (value) => {
    expect((await kubectl(holding(value))).code).toBe(1);
    expect(() => read(holding(value))).toThrow(/^in\.yaml:\d/);
  });

  test("kubectl reads back any text that render prints", async () => {
    const v = fc.sample(awkwardText, { seed: 2, numRuns: 3000 }).map((text) => ({ [text]: text }));
    const [theirs] = await expectAgreement(printList([object("a.example/v1", "X", "x", { v })], "yaml"));
    expect(theirs.v).toEqual(v);
  });
});

describe("render and the API server", () => {
  const create = (given: object) =>
    cluster.kubectl(["create", "--dry-run=server", "-f-", "-ojson"], { input: JSON.stringify(given) });

  test.each(Object.entries(VALID_OBJECTS))("both accept %s", async (_, given) => {
    const [theirs, ours] = await Promise.all([
      create(given),
      run([given, mapper("TypeProvider", "copy", secret("a", {}), { type: "t" })]),
    ]);
    expect(theirs.code, theirs.stderr).toBe(0);
    expect(ours.stderr).not.toContain("error:");
    const { spec, data } = JSON.parse(theirs.stdout);
    const stored =
      given.kind === "Secret"
        ? ours.find("Secret", "copy-typeprovider").data
        : ours.find(given.kind, "a")?.spec;
    expect(stored).toEqual(given.kind === "Secret" ? { ...data, type: "dA==" } : spec);
  });

  test.each(Object.entries(INVALID_OBJECTS))("both refuse %s", async (_, given) => {
    const [theirs, ours] = await Promise.all([create(given), run([given])]);
    expect([theirs.code, ours.code]).toEqual([1, 2]);
  });
});

describe("render and the controllers", () => {
  const db = secret("db", { host: "db.example", password: "p&<=\"'" });
  const service = withMetadata(
    object("example.com/v1", "Database", "db", { status: { port: 5432, binding: { name: "db" } } }),
    { labels: { tier: "db" } },
  );
  const paths = mapper("JSONPath", "paths", service, { mappings: [{ name: "port", path: ".status.port" }] });
  const url = mapper("GoV1Template", "url", paths, {
    mappings: [{ name: "url", value: "{{ .host }}:{{ .port }}" }],
  });
  const typed = mapper("TypeProvider", "typed", url, { type: "postgresql" });
  const ring = (name: string, next: string) =>
    mapper("TypeProvider", name, object(MAPPING, "TypeProvider", next), { type: "t" });
  const [app, worker] = [deployment("app"), withMetadata(deployment("worker"), { labels: { bind: "yes" } })];
  const pod = { ...podTemplate(), spec: { ...podTemplate().spec, restartPolicy: "Never" } };
  const cron = object("batch/v1", "CronJob", "cron", {
    spec: { schedule: "0 0 1 1 *", jobTemplate: { spec: { template: pod } } },
  });
  const selecting = (selector: object) => ({
    workload: { apiVersion: "apps/v1", kind: "Deployment", selector },
  });
  const legacy = (name: string, spec: object) =>
    object("service.binding/v1alpha2", "ServiceBinding", name, {
      spec: { service: refTo(db), application: refTo(app), ...spec },
    });
  const choosing = (name: string, matchLabels: object) =>
    object(MAPPING, "ServiceSelector", name, {
      spec: { service: { apiVersion: "example.com/v1", kind: "Database", selector: { matchLabels } } },
    });
  const given = [
    db,
    secret("taken-typeprovider", {}),
    service,
    app,
    worker,
    cron,
    paths,
    url,
    typed,
    ring("r1", "r2"),
    ring("r2", "r1"),
    mapper("HandlebarsTemplate", "bars", typed, {
      inherit: false,
      mappings: [{ name: "p", value: "{{password}}" }],
    }),
    mapper("GoV1Template", "no-key", db, { mappings: [{ name: "a", value: "{{ .none }}" }] }),
    mapper("JSONPath", "no-path", service, { mappings: [{ name: "a", path: ".none" }] }),
    choosing("chosen", { tier: "db" }),
    choosing("unchosen", { tier: "none" }),
    mapper("BindingAnnotations", "annotated", choosing("chosen", {}), {
      annotations: { "service.binding/chosen": "path={.status.service.name}" },
    }),
    mapper("TypeProvider", "taken", db, { type: "t" }),
    mapper("TypeProvider", "behind", ring("r1", "r2"), { type: "t" }),
    mapper("TypeProvider", "no-service", secret("none", {}), { type: "t" }),
    mapper("TypeProvider", "no-kind", object(MAPPING, "Jsonpath", "paths"), { type: "t" }),
    mapper("TypeProvider", "scope", object("v1", "Namespace", "default"), { type: "t" }),
    binding("a", typed, app, { provider: "acme", env: [{ name: "URL", key: "url" }] }),
    binding("b-clash", db, app, { name: "a" }),
    binding("cron", url, cron),
    binding("selected", service, app, selecting({ matchLabels: { bind: "yes" } })),
    binding("none-selected", db, app, selecting({ matchLabels: { bind: "no" } })),
    binding("bad-selector", db, app, selecting({ matchExpressions: [{ key: "a", operator: "Is" }] })),
    binding("no-workload", db, deployment("none")),
    binding("no-secret", ring("r1", "r2"), app),
    legacy("old", {}),
    legacy("inline", { mappings: [{ name: "a", value: "b" }] }),
  ];
  const KINDS = "svcbind,secrets,databases,deployments,cronjobs";

  /** What bindings and mappers decide, without what the server defaults or makes up. */
  function outcome({ kind, type, data, metadata, spec, status }: any) {
    if (kind === "Secret") return { type, data };
    const template = spec.template ?? spec.jobTemplate?.spec.template;
    if (!template)
      return {
        spec,
        secret: status?.binding,
        ready: status?.conditions.map((each: any) => [each.status, each.reason]),
      };
    const { env, volumeMounts } = template.spec.containers[0];
    return {
      labels: metadata.labels,
      // The controller draws a revision at random, and render writes "new" for it.
      annotations: JSON.parse(
        JSON.stringify(template.metadata.annotations ?? {}).replaceAll(/\b[\da-f]{16}\b/g, "new"),
      ),
      volumes: template.spec.volumes,
      env,
      volumeMounts,
    };
  }
  const idOf = ({ apiVersion, kind, metadata }: any) => `${apiVersion} ${kind} ${metadata.name}`;

  async function expectClusterToReach(namespace: string, rendered: any[]) {
    return eventually(async () => {
      const { stdout } = await cluster.kubectl(["get", KINDS, "-n", namespace, "-oyaml"]);
      const live = new Map(read(stdout).map((each) => [idOf(each), each]));
      const byId = (pick: (each: any) => any) =>
        Object.fromEntries(rendered.map((each) => [idOf(each), pick(each) && outcome(pick(each))]));
      expect(byId((each) => live.get(idOf(each)))).toEqual(byId((each) => each));
      return stdout;
    });
  }

  test("reach the same state, from files and from a stale export", async () => {
    const ns = await cluster.namespace();
    await ns.apply(given);
    const fromFiles = await run(given);
    expect(fromFiles.entries("typed-typeprovider")).toMatchObject({ url: "db.example:5432" });
    const exported = await expectClusterToReach(ns.name, fromFiles.items);

    const again = await run(exported);
    expect(again.items.map(idOf)).toEqual(fromFiles.items.map(idOf));
    const templates = (items: any[]) =>
      items.filter(({ kind }) => kind === "Deployment").map(({ spec }) => spec.template);
    expect(templates(again.items)).toEqual(templates(read(exported)));
    await expectClusterToReach(ns.name, again.items);

    const edits = [
      secret("db", { host: "moved", password: "new" }),
      mapper("TypeProvider", "r2", db, { type: "t" }),
      mapper("JSONPath", "paths", service, { mappings: [{ name: "port", path: ".gone" }] }),
    ];
    const kept = read(exported).filter(({ metadata }) => metadata.name !== "selected");
    const predicted = await run([...kept, ...edits], { namespace: ns.name });
    expect([
      predicted.reason("TypeProvider", "behind"),
      predicted.entries("typed-typeprovider").host,
    ]).toEqual(["Mapped", "db.example"]);
    await ns.expectNotReady(await ns.apply(edits[2]));
    await ns.apply(edits.slice(0, 2));
    await ns.delete(binding("selected", db, app));
    await expectClusterToReach(ns.name, predicted.items);
  });
});

describe("the command", () => {
  const CHAIN = join(root, "examples/chain");
  const asSecretData = (entries: object) =>
    Object.fromEntries(
      Object.entries(entries).map(([key, value]) => [key, Buffer.from(value).toString("base64")]),
    );

  test("gives the entries of the example chain", async () => {
    const entries = {
      type: "postgresql",
      provider: "crunchydata",
      host: "ledger-primary.shop.svc",
      port: "5432",
      database: "books",
      username: "clerk",
      password: "a@b/c<d=e+f",
      certificates: "CA-PEM",
      uri: "postgresql://clerk:a%40b%2Fc%3Cd%3De%2Bf@ledger-primary.shop.svc:5432/books",
    };
    const bindingsDir = folderWith();
    const { code, stdout, stderr } = await svcbind([
      "render",
      "--show-secrets",
      "-f",
      CHAIN,
      "-o",
      "json",
      "--bindings-dir",
      bindingsDir,
    ]);
    expect([code, stderr]).toEqual([0, ""]);
    const items: any[] = JSON.parse(stdout).items;
    const { status } = items.find(({ kind }) => kind === "ServiceBinding");
    expect(
      items.find(({ kind, metadata }) => kind === "Secret" && metadata.name === status.binding.name).data,
    ).toEqual(asSecretData(entries));
    const files = Object.keys(entries).map((key) => [
      key,
      readFileSync(join(bindingsDir, "ledger", key), "utf8"),
    ]);
    expect(Object.fromEntries(files)).toEqual(entries);
  });

  const recipe = (file: string) => readFileSync(join(CHAIN, file), "utf8");
  const bare = recipe("binding.yaml").replaceAll("  namespace: shop\n", "");
  const clean = () => run(`${recipe("binding.yaml")}---\n${recipe("sample.yaml")}`);

  test("reads helm template, where only some objects name the namespace", async () => {
    const chart = folderWith({
      "Chart.yaml": "apiVersion: v2\nname: shop\nversion: 1.0.0\n",
      "templates/off.yaml": "# Nothing by default.\n{{- if .Values.on }}\nkind: X\n{{- end }}\n",
      "templates/sample.yaml": recipe("sample.yaml").replaceAll(
        "namespace: shop",
        "namespace: {{ .Release.Namespace }}",
      ),
      "templates/binding.yaml": bare.replaceAll("{{", '{{ "{{" }}'),
    });
    const { stdout: input } = await cluster.helm(["template", "shop", chart, "-n", "shop"]);
    expect(await svcbind(["render", "-f", "-"], { input })).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("pass -n shop"),
    });
    expect(await svcbind(["render", "--show-secrets", "-n", "shop", "-f", "-"], { input })).toMatchObject({
      code: 0,
      stdout: (await clean()).stdout,
    });
  });

  test.each(["yaml", "json"])("masks values as %s, so that the API server refuses them", async (format) => {
    const ns = await cluster.namespace();
    const db = secret("db", { password: "hunter2" });
    const applied = { "kubectl.kubernetes.io/last-applied-configuration": btoa("hunter2") };
    const output = withMetadata(secret("t-typeprovider", { password: "hunter2" }), {
      annotations: { ...applied, "svcbind.service.binding/mapper": "TypeProvider.mapping.service.binding/t" },
    });
    const objects = [db, output, mapper("TypeProvider", "t", db, { type: "t" })];
    const input = objects.map((each) => JSON.stringify(each)).join("");
    const { code, stdout } = await svcbind(["render", "-n", ns.name, "-f", "-", "-o", format], { input });
    expect([code, Object.keys(read(stdout).at(-1).data)]).toEqual([0, ["password", "type"]]);
    expect(stdout).not.toMatch(new RegExp(`hunter2|${btoa("hunter2").replaceAll("=", "")}`));
    for (const how of ["--server-side=false", "--server-side"])
      expect((await cluster.kubectl(["apply", how, "-f", "-"], { input: stdout })).stderr).toContain(
        "base64",
      );
    expect(await ns.find(output)).toBeUndefined();
  });

  test("reads kubectl kustomize", async () => {
    const base = folderWith({
      "kustomization.yaml": "namespace: shop\nresources: [a.yaml, b.yaml]\n",
      "a.yaml": bare,
      "b.yaml": recipe("sample.yaml"),
    });
    const { stdout: input } = await cluster.kubectl(["kustomize", base]);
    expect(await svcbind(["render", "--show-secrets", "-f", "-"], { input })).toMatchObject({
      code: 0,
      stdout: (await clean()).stdout,
    });
  });

  test("runs a vendor's mapper, with its own copy of the SDK, in the middle of a chain", async () => {
    const outfile = join(folderWith(), "vendor.mjs");
    const contents = `import { defineMapper, z } from "@svcbind/mapper-sdk";
      export default defineMapper({ apiVersion: "example.com/v1", kind: "Shout", spec: z.object({ mark: z.string().default("!") }),
        map: ({ spec, entries }) => ({ loud: entries.text("host") + spec.mark }) });`;
    const banner = {
      js: 'import { createRequire as make } from "node:module"; const require = make(import.meta.url);',
    };
    await build({
      stdin: { contents, resolveDir: root },
      outfile,
      bundle: true,
      platform: "node",
      format: "esm",
      conditions: ["@svcbind/source"],
      banner,
    });

    const db = secret("db", { host: "h" });
    const shout = object("example.com/v1", "Shout", "s", { spec: { service: refTo(db) } });
    const input = [db, shout, mapper("TypeProvider", "t", shout, { type: "t" })]
      .map((each) => JSON.stringify(each))
      .join("");
    const { code, stdout } = await svcbind(["render", "--show-secrets", "-f", "-", "--mapper", outfile], {
      input,
    });
    expect([code, read(stdout).at(-1).data]).toEqual([0, asSecretData({ host: "h", loud: "h!", type: "t" })]);
  });

  test.each([[[]], [["-f", "-", "-o", "xml"]], [["-f", "-", "--mapper", "./none.js"]]])(
    "exits 2 for the flags %j",
    async (flags) => {
      expect(await svcbind(["render", ...flags], { input: "" })).toMatchObject({
        code: 2,
        stdout: "",
        stderr: expect.stringMatching(/^error: (?!the input)/),
      });
    },
  );
});
