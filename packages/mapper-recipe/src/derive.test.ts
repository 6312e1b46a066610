import { expect, test } from "vitest";
import { clusterRecipe, PEM, run } from "../test/run.js";

const service = { apiVersion: "example.com/v1", kind: "Database", metadata: { name: "db" } };
const facts = { type: "postgresql", host: "db", database: "shop", username: "al", "ca.crt": PEM };

function bind(stated: object, recipe: object, spec: object = {}) {
  const mappings = Object.entries(stated).map(([name, value]) => ({ name, value }));
  const steps = [{ kind: "JSONPath", spec: { mappings } }];
  return run(service, spec, [
    clusterRecipe("ours", { service: { group: "example.com", kind: "Database" }, steps, ...recipe }),
  ]);
}

test("a ClusterRecipe that states facts gets the model, and a status that says whose account it is", async () => {
  const { entries, status } = await bind(
    { ...facts, administrator: "true" },
    { model: true, omit: ["user"] },
    { directory: "/b" },
  );
  expect(entries.uri).toBe("postgresql://al@db:5432/shop?sslmode=verify-full&sslrootcert=/b/ca.crt");
  expect([entries.administrator, entries.user, status.needsDirectory]).toEqual([
    undefined,
    undefined,
    undefined,
  ]);
  expect(status).toMatchObject({
    recipe: "ours",
    account: "al",
    database: "shop",
    administrator: true,
    tls: "verify-full",
    directory: "/b",
  });
});

test("with no directory it still asks for TLS, and says that it could do better", async () => {
  const { entries, status } = await bind(facts, { model: true });
  expect(entries.uri).toBe("postgresql://al@db:5432/shop?sslmode=require");
  expect(status).toMatchObject({ tls: "require", needsDirectory: true, administrator: false });
});

test.each([[facts], [{ ...facts, port: "none", uri: "ours", administrator: "al" }]])(
  "one that does not ask for the model gives exactly what its steps do",
  async (stated) => {
    expect((await bind(stated, {})).entries).toEqual(stated);
  },
);

test("such a one only gains entries from a directory and a framework", async () => {
  const { entries } = await bind({ ...facts, uri: "ours" }, {}, { directory: "/b", for: "libpq" });
  expect(entries).toMatchObject({ uri: "ours", PGSSLROOTCERT: "/b/ca.crt", "root.crt": PEM });
});

test("a type with no model gains only the specification's names", async () => {
  const stated = { type: "mtls", "ca.crt": "CA", "tls.key": "KEY" };
  const { entries } = await bind({ ...stated, "tls.crt": "" }, { model: true });
  expect(entries).toEqual({ ...stated, certificates: "CA", "private-key": "KEY" });
});
