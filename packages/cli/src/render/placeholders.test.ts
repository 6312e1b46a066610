import { expect, test } from "vitest";
import { Readable } from "node:stream";
import { runRender } from "@svcbind/render";
import { loadMappers } from "../mappers.js";
import { binding, deployment, mapper, MAPPING, object, run, secret } from "../../test/render.js";

const app = deployment("shop");
const cluster = object("postgresql.cnpg.io/v1", "Cluster", "orders", { spec: { instances: 1 } });
const recipe = (spec = {}) => mapper("Recipe", "orders", cluster, spec);
const template = (service: object, value: string) =>
  mapper("GoV1Template", "t", service, { mappings: [{ name: "made", value }] });
const withEnv = (service: object, key: string) => binding("b", service, app, { env: [{ name: "V", key }] });
const absent = secret("sealed", {});
const copied = mapper("JSONPath", "j", cluster, {
  sources: [{ id: "s", apiVersion: "v1", kind: "Secret", name: "{.metadata.name}-app" }],
  mappings: [{ name: "config", source: "s", key: "config" }],
});
const fromStatus = mapper("JSONPath", "j", cluster, { mappings: [{ name: "host", path: ".status.host" }] });
const imported = object(MAPPING, "BindingImport", "i", { spec: { from: { namespace: "data", name: "db" } } });
const broker = object("example.com/v1", "Broker", "events");
const typed = mapper("TypeProvider", "p", absent, { type: "t" });

const check = async (objects: object[]) => {
  let stderr = "";
  const code = await runRender(
    { filename: ["-"], output: "yaml", placeholders: true },
    {
      loadMappers,
      stdin: () =>
        Readable.from([Buffer.from([app, cluster, ...objects].map((each) => JSON.stringify(each)).join(""))]),
      stdout: () => {},
      stderr: (text) => (stderr += text),
    },
  );
  return { code, stderr };
};

test("without the flag, an operator's Secret is missed", async () => {
  expect((await run([app, cluster, recipe(), withEnv(recipe(), "uri")])).code).toBe(1);
});

test.each([
  ["a recipe", [recipe(), withEnv(recipe(), "uri")], "default/orders-app"],
  ["a template after it", [recipe(), template(recipe(), "{{ .password }}")], "default/orders-app"],
  ["a Secret that is named directly", [withEnv(absent, "any")], ""],
  ["a template on an absent Secret", [template(absent, "{{ .any }}")], "only a cluster can check"],
  ["what inherits from one", [typed, template(typed, "{{ .any }}"), withEnv(typed, "any")], "default/sealed"],
  ["a value that is parsed", [copied, template(copied, "{{ (fromJson .config).a }}")], "only a cluster"],
  ["a status", [fromStatus, withEnv(fromStatus, "host")], "only a cluster can check JSONPath"],
  ["an import", [imported, withEnv(imported, "uri")], "only a cluster can check BindingImport"],
  ["a Provisioned Service", [broker, withEnv(broker, "uri")], ""],
])("%s passes", async (_, objects, remark) => {
  expect(await check(objects)).toEqual({ code: 0, stderr: expect.stringContaining(remark) });
});

test.each([
  ["workload", [recipe(), binding("b", recipe(), deployment("shp"))], "WorkloadNotFound"],
  ["service", [mapper("Recipe", "r", { ...cluster, metadata: { name: "ordrs" } })], "ServiceNotFound"],
  ["parameter", [recipe({ parameters: { usr: "a" } })], "did you mean user?"],
  ["user", [recipe({ parameters: { user: "nobody" } })], "is not Ready: Choice"],
  ["entry of a variable", [recipe(), withEnv(recipe(), "pasword")], "did you mean password?"],
  ["entry in a template", [recipe(), template(recipe(), "{{ .pasword }}")], "is not Ready: TemplateFailed"],
  ["function", [template(absent, "{{ uriescap .a }}")], "is not Ready: InvalidTemplate"],
])("a misspelt %s exits with 1", async (_, objects, message) => {
  expect(await check(objects)).toEqual({ code: 1, stderr: expect.stringContaining(message) });
});
