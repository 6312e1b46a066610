import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fromServiceBindingRoot, get, filter } from "@nebhale/service-bindings";
import { render } from "../support/render.js";
import { getBinding } from "kube-service-bindings";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { deployment, ref, svcbind, type Manifest } from "../support/index.js";
import { cases, defaultCase, type Case } from "./support/cases.js";

const MAPPING = "mapping.service.binding/v1alpha2";

async function run(objects: Manifest[]) {
  const { mappers, secrets } = await render(JSON.parse(JSON.stringify(objects)), { namespace: "shop" });
  const { reason, message } = (mappers.find(({ kind }) => kind === "Recipe") as Manifest).status
    .conditions[0];
  const data = Object.entries<string>((secrets[0] as Manifest | undefined)?.data ?? {});
  const entries = Object.fromEntries(
    data.map(([name, text]) => [name, Buffer.from(text, "base64").toString()]),
  );
  return { outcome: `${reason} ${message}`, entries, secrets };
}

const objectsOf = ({ service, others, mapper }: Case) => [service, ...others, mapper];

describe("choosing a recipe", () => {
  const { service, others, mapper } = defaultCase("moco");
  const clusterRecipe = (name: string, type: string): Manifest => ({
    apiVersion: MAPPING,
    kind: "ClusterRecipe",
    metadata: { name },
    spec: {
      service: { group: "moco.cybozu.com", kind: "MySQLCluster" },
      steps: [{ kind: "JSONPath", spec: { mappings: [{ name: "type", value: type }] } }],
    },
  });
  const using = (spec: object, ...more: Manifest[]) =>
    run([service, ...others, { ...mapper, spec: { ...mapper.spec, ...spec } }, ...more]);

  test("a ClusterRecipe overrides a built-in one, which stays within reach under another name", async () => {
    expect((await using({}, clusterRecipe("moco", "ours"))).entries).toEqual({ type: "ours" });
    expect((await using({}, clusterRecipe("other", "ours"))).entries).toEqual({ type: "ours" });
    expect((await using({ recipe: "moco" }, clusterRecipe("other", "ours"))).entries.type).toBe("mysql");
  });

  test.each([
    [{}, [clusterRecipe("a", "a"), clusterRecipe("b", "b")], /^RecipeAmbiguous .* one of: a, b, moco/],
    [{ recipe: "moko" }, [], /^RecipeNotFound .*did you mean "?moco/],
    [{ recipe: "mariadb" }, [], /^RecipeNotFound .* binds MariaDB/],
    [{ service: ref(deployment("a")) }, [deployment("a")], /^RecipeNotFound .*svcbind recipes/],
    [{ parameters: { usr: "a" } }, [], /^InvalidParameter .*user/],
  ])("%j is refused with what there is", async (spec, more, outcome) => {
    expect((await using(spec, ...more)).outcome).toMatch(outcome);
  });

  test.each(["{.metadata.name}", "{{ .password }}", '")].x', "$(HOME)"])(
    "the parameter %s stays text",
    async (database) => {
      const { entries } = await using({ parameters: { database } });
      expect(entries.database).toBe(database);
      expect(decodeURIComponent(new URL(entries.uri!).pathname)).toBe(`/${database}`);
    },
  );
});

test("the bundled command has the libraries that parse YAML and INI", async () => {
  const rabbit = cases.find(({ recipe, gives }) => recipe === "rabbitmq" && gives?.["virtual-host"] === "x")!;
  for (const example of [defaultCase("infinispan"), rabbit]) {
    const input = JSON.stringify({ apiVersion: "v1", kind: "List", items: objectsOf(example) });
    const { code, stderr } = await svcbind(["render", "-n", "shop", "-f", "-"], { input });
    expect(code, stderr).toBe(0);
  }
});

describe("the Node clients", () => {
  async function mount(recipe: string) {
    const root = mkdtempSync(join(tmpdir(), "svcbind-clients-"));
    onTestFinished(() => rmSync(root, { recursive: true }));
    const example = defaultCase(recipe);
    const app = deployment("app");
    const binding = {
      apiVersion: "servicebinding.io/v1",
      kind: "ServiceBinding",
      metadata: { name: "db" },
      spec: { service: ref(example.mapper), workload: ref(app) },
    };
    const input = JSON.stringify({
      apiVersion: "v1",
      kind: "List",
      items: [...objectsOf(example), app, binding],
    });
    const { code, stderr } = await svcbind(["render", "-n", "shop", "-f", "-", "--bindings-dir", root], {
      input,
    });
    expect(code, stderr).toBe(0);
    vi.stubEnv("SERVICE_BINDING_ROOT", root);
    onTestFinished(() => void vi.unstubAllEnvs());
  }

  test.each([
    [
      "cloudnative-pg",
      "POSTGRESQL",
      "pg",
      { host: "db-rw.shop.svc", user: "app", password: "pw-app", database: "app", ssl: { ca: "CA-PEM" } },
    ],
    [
      "mariadb",
      "MYSQL",
      "mysql2",
      { host: "db.shop.svc", user: "app", password: "pw-user", database: "books" },
    ],
    ["mongodb-community", "MONGODB", "mongodb", { url: "mongodb://web:pw-web@db-svc.shop.svc:27017" }],
    [
      "strimzi",
      "KAFKA",
      "kafkajs",
      {
        brokers: ["events-kafka-bootstrap.shop.svc:9093"],
        ssl: true,
        sasl: { username: "db", password: "pw-scram" },
      },
    ],
    ["ot-redis", "REDIS", "ioredis", { host: "db.shop.svc", port: "6379", password: "pw:own" }],
    [
      "rabbitmq",
      "AMQP",
      "rhea",
      { host: "db.shop.svc", port: "5672", username: "default_user", password: "pw-bus" },
    ],
  ])("read the output of %s as %s", async (recipe, type, client, expected) => {
    await mount(recipe);
    expect(getBinding(type as any, client as any)).toMatchObject(expected);
    const [found] = await filter(await fromServiceBindingRoot(), type === "AMQP" ? "rabbitmq" : type);
    expect(await get(found!, "password")).toBe(defaultCase(recipe).gives!.password);
  });
});
