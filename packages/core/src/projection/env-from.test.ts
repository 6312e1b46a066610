import { describe, expect, test } from "vitest";
import {
  annotated,
  binding,
  deployment,
  fromSecret,
  mapper,
  object,
  plan,
  ROOT,
  statusOf,
  through,
} from "../../test/builders.js";
import { unproject } from "./unproject.js";

const OWN = { configMapRef: { name: "own" } };
const envFrom = (name: string, prefix: string, spec: object = {}) =>
  annotated(name, { "env-from": prefix }, { ...through(name), ...spec });
const named = (name: string, key: string, secret = "db") => ({
  name,
  valueFrom: { secretKeyRef: { name: secret, key, optional: true } },
});
const DB = mapper("db", { entries: ["host", "password"] });

test.each([
  ["DB_", { entries: ["password", "host"] }, [named("DB_host", "host"), named("DB_password", "password")]],
  ["", { entries: ["PGHOST", "host"], variables: ["PGHOST"] }, [named("PGHOST", "PGHOST")]],
  [
    "",
    { entries: [".store.jks", "1st", "SERVICE_BINDING_ROOT", "a b", 7, "ca.crt"] },
    [named("ca.crt", "ca.crt")],
  ],
  ["DB_", { entries: ["1st", "1st"] }, [named("DB_1st", "1st")]],
  ["DB_", { entries: [] }, []],
])("the prefix %j with %j gives named variables, and leaves envFrom alone", async (prefix, status, env) => {
  const [original, bindings, others] = [
    deployment({ envFrom: [OWN] }),
    [envFrom("db", prefix)],
    [mapper("db", status)],
  ];
  const { workload, container, reasons } = await plan(original, bindings, others);
  expect([reasons, container.env, container.envFrom]).toEqual([{ db: "Projected" }, [ROOT, ...env], [OWN]]);
  expect((await plan(workload, bindings, others)).patch).toEqual([]);
  expect(unproject(workload)).toEqual(original);
});

test("spec.env and an overridden type go before the entries of their names", async () => {
  const spec = { type: "mysql", env: [{ name: "host", key: "replica" }] };
  const { container } = await plan(
    deployment(),
    [envFrom("db", "", spec)],
    [mapper("db", { entries: ["host", "type"] })],
  );
  expect(container.env).toEqual([
    ROOT,
    fromSecret("host", "replica", "db"),
    { name: "type", value: "mysql" },
  ]);
});

test("an operator's status.entries is not taken for the names in its Secret", async () => {
  const service = { apiVersion: "example.com/v1", kind: "Directory", name: "ldap" };
  const status = { binding: { name: "ldap" }, entries: ["alice"], directory: "/var/ldap" };
  const ldap = object(service.apiVersion, service.kind, service.name, { status });
  const { container } = await plan(deployment(), [envFrom("db", "", { service })], [ldap]);
  expect([container.env, container.envFrom]).toEqual([[ROOT], [{ secretRef: { name: "ldap" } }]]);
});

test("a new entry becomes a variable, and a Secret that is revoked or lost takes none away", async () => {
  const bindings = [envFrom("db", "")];
  const { workload } = await plan(deployment(), bindings, [DB]);
  const grown = await plan(workload, bindings, [mapper("db", { entries: ["host", "port"] })]);
  expect(grown.container.env).toEqual([ROOT, named("host", "host"), named("port", "port")]);
  for (const entries of [[], undefined])
    expect((await plan(workload, bindings, [mapper("db", { entries })])).patch).toEqual([]);
});

test("a running Pod stays bound when its service gains an entry", async () => {
  const pod = object("v1", "Pod", "app", { spec: { containers: [{ name: "app" }] } });
  const bindings = [envFrom("db", "", { workload: { apiVersion: "v1", kind: "Pod", name: "app" } })];
  const { workload } = await plan(pod, bindings, [DB]);
  workload.metadata.resourceVersion = "1";
  const later = await plan(workload, bindings, [mapper("db", { entries: ["host", "port"], revision: "2" })]);
  expect([later.reasons, later.patch]).toEqual([{ db: "Projected" }, []]);
});

test("the container's own variable wins, and the status names it", async () => {
  const app = deployment({ env: [{ name: "host", value: "old" }] });
  const { container, outcomes } = await plan(app, [envFrom("db", "")], [DB]);
  expect(container.env).toEqual([ROOT, named("password", "password"), { name: "host", value: "old" }]);
  expect(outcomes.get("servicebinding.io/db")?.hidden).toEqual([{ container: "app", name: "host" }]);
  expect((await statusOf(envFrom("db", ""), [app, DB])).Ready).toMatchObject({
    status: "True",
    message: expect.stringContaining("the workload sets host itself"),
  });
});

test("a source beside the container's own envFrom is remarked on", async () => {
  const { Ready } = await statusOf(annotated("db", { "env-from": "" }), [deployment({ envFrom: [OWN] })]);
  expect(Ready.message).toContain("an envFrom of its own");
});

describe("two bindings", () => {
  const withEnv = (name: string) => binding(name, { ...through(name), env: [{ name: "DB_host", key: "x" }] });
  test.each([
    [
      "one name with no prefix",
      envFrom("a", ""),
      ["password"],
      envFrom("b", ""),
      ["password"],
      "VariableConflict",
    ],
    [
      "one name by two prefixes",
      envFrom("a", "DB_"),
      ["RO_host"],
      envFrom("b", "DB_RO_"),
      ["host"],
      "VariableConflict",
    ],
    ["env-from, then spec.env", envFrom("a", "DB_"), ["host"], withEnv("b"), ["x"], "VariableConflict"],
    ["spec.env, then env-from", withEnv("a"), ["x"], envFrom("b", "DB_"), ["host"], "VariableConflict"],
    [
      "names, then a source",
      envFrom("a", "DB_"),
      ["host"],
      envFrom("b", "DB_"),
      undefined,
      "VariableConflict",
    ],
    [
      "a source, then names",
      envFrom("a", "DB_"),
      undefined,
      envFrom("b", "DB_"),
      ["host"],
      "VariableConflict",
    ],
    [
      "only a type in common",
      envFrom("a", ""),
      ["PGHOST", "type"],
      envFrom("b", ""),
      ["REDIS_URL", "type"],
      "Projected",
    ],
  ])("with %s", async (_, a, ofA, b, ofB, reason) => {
    const others = [mapper("a", { entries: ofA }), mapper("b", { entries: ofB })];
    const { reasons, workload, container } = await plan(deployment(), [b, a], others);
    expect(reasons).toEqual({ a: "Projected", b: reason });
    expect(container.volumeMounts).toHaveLength(reason === "Projected" ? 2 : 1);
    expect(unproject(workload)).toEqual(deployment());
  });

  test.each([[envFrom("b", "")], [binding("b", { ...through("b"), env: [{ name: "host", key: "host" }] })]])(
    "that were bound before their names were known show the clash, and nothing rolls out",
    async (b) => {
      const bindings = [envFrom("a", ""), b];
      const { workload } = await plan(deployment(), bindings, [mapper("a"), mapper("b")]);
      const known = ["a", "b"].map((name) => mapper(name, { entries: ["host"] }));
      const { reasons, patch } = await plan(workload, bindings, known);
      expect([reasons, patch]).toEqual([{ a: "Projected", b: "VariableConflict" }, []]);
    },
  );
});
