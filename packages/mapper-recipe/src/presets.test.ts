import { describe, expect, test } from "vitest";
import { clusterRecipe, PEM, run, secret } from "../test/run.js";
import { frameworks } from "./presets.js";

const directory = "/bindings/orders";
const service = (type: string) =>
  secret("db", {
    type,
    host: "db",
    username: "al",
    password: "p@ss",
    "ca.crt": PEM,
    "sasl-mechanism": "PLAIN",
    "local-datacenter": "dc1",
    ...(type !== "redis" && !type.endsWith("search") && { database: "shop" }),
  });

describe.each([...frameworks()])("%s", (framework, types) => {
  test("gives variables for each of its types, and no fact among them", async () => {
    for (const type of types) {
      const { status, entries, outcome } = await run(service(type), { for: framework, directory });
      expect(outcome, type).toMatch(/^Mapped/);
      expect(status.variables.length, type).toBeGreaterThan(0);
      expect(status.variables).not.toContain("password");
      expect(Object.keys(entries)).toEqual(expect.arrayContaining([...status.variables, "password"]));
    }
  });
});

test.each([
  ["libpq", "redis", /^PresetUnsuitable libpq goes with postgresql, and not with redis; .*django, .*rails/],
  ["libpq", "hunter2", /^PresetUnsuitable .* not with this type of service; .*ClusterRecipe/],
  ["djano", "redis", /^PresetNotFound .*did you mean "?django/],
])("%s with %s is refused with what makes sense", async (framework, type, outcome) => {
  expect((await run(service(type), { for: framework })).outcome).toMatch(outcome);
});

describe("a team's own presets", () => {
  const using = (name: string, framework: string, preset: object) =>
    run(service("postgresql"), { for: framework, directory }, [
      clusterRecipe(name, { for: framework, presets: [{ types: ["postgresql"], ...preset }] }),
    ]);

  test("make a new framework, with names that depend on the binding", async () => {
    const { entries, status } = await using("acme", "acme", {
      variables: { "{{ upper .id }}_CA": "{{ .caFile }}", NONE: "{{ .region }}" },
      files: { "db.ini": "store={{ .trustStoreFile }}" },
    });
    expect(status.variables).toEqual(["ORDERS_CA"]);
    expect(entries).toMatchObject({
      ORDERS_CA: `${directory}/ca.crt`,
      "db.ini": `store=${directory}/.truststore.jks`,
    });
    expect(Object.keys(entries)).toContain(".truststore.jks");
  });

  test("may ask for a store that also trusts the public authorities", async () => {
    const { entries } = await using("acme", "acme", { variables: { STORE: "{{ .jvmTrustStoreFile }}" } });
    expect(entries.STORE).toBe(`${directory}/.cacerts.jks`);
    expect(entries[".cacerts.jks"]!.split("X.509").length).toBeGreaterThan(50);
  });

  test("add to a built-in one, or replace it under its name", async () => {
    const preset = { variables: { EXTRA: "1" } };
    expect((await using("more", "django", preset)).status.variables).toEqual(["DATABASE_URL", "EXTRA"]);
    expect((await using("django", "django", preset)).status.variables).toEqual(["EXTRA"]);
  });

  test.each([
    [{ A: "{{ .pasword }}" }, /^PresetFailed .*A, .*pasword/],
    [{ "{{ .password }}": "1" }, /^PresetFailed .*a name holds/],
  ])("say what is wrong with %j", async (variables, outcome) => {
    expect((await using("acme", "acme", { variables })).outcome).toMatch(outcome);
  });
});
