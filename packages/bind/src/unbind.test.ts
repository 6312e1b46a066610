import { expect, test } from "vitest";
import { binding, database, exported, labels, object, recipe, ref, workload, World } from "../test/world.js";
import { planUnbinding } from "./unbind.js";

const given = [workload("Deployment/web"), workload("Deployment/job"), ...database("Database/orders")];

async function undo(world: World, service = "Database/orders", flags = {}) {
  const plan = await planUnbinding(world.pairing(service, "Deployment/web", flags), world.around);
  return {
    gone: labels([plan.binding ?? [], plan.mappers].flat()),
    kept: plan.kept.map(({ because }) => because),
  };
}

test("a binding goes with its own Recipe, and another workload's stay", async () => {
  const world = await World.of(given);
  for (const target of ["Deployment/web", "Deployment/job"])
    await world.bind("Database/orders", target, { for: "django" });
  expect(await undo(world)).toEqual({ gone: ["ServiceBinding/web-orders", "Recipe/web-orders"], kept: [] });
});

test.each([
  binding("other", "Recipe/web-orders", "Deployment/job"),
  binding("direct", "Secret/web-orders-recipe", "Deployment/job"),
  exported("BindingExport/onward", "Recipe/web-orders"),
  object("GoV1Template/more", { spec: { sources: [{ id: "a", ...ref("Recipe/web-orders") }] } }),
  workload("StatefulSet/chart", { envFrom: [{ secretRef: { name: "web-orders-recipe" } }] }),
])("a Recipe stays for $kind $metadata.name", async (user) => {
  const world = await World.of(given);
  await world.bind("Database/orders");
  await world.apply([user]);
  expect(await undo(world)).toEqual({
    gone: ["ServiceBinding/web-orders"],
    kept: [`it is used by ${labels([user]).join()}`],
  });
});

test("a Recipe stays if the caller cannot see all that could use it", async () => {
  const world = await World.of(given);
  await world.bind("Database/orders");
  world.forbidden = ["StatefulSet"];
  expect((await undo(world)).kept).toEqual([expect.stringContaining("StatefulSet")]);
});

test("an import goes too, but never a mapper that was named as the service", async () => {
  const world = await World.of(
    given,
    database("data/Database/stock"),
    recipe("Recipe/own", "Database/orders"),
  );
  await world.bind("data/Database/stock");
  await world.bind("Recipe/own");
  expect((await undo(world, "data/Database/stock")).gone).toEqual([
    "ServiceBinding/web-stock",
    "Recipe/web-stock",
    "BindingImport/web-stock",
  ]);
  expect((await undo(world, "Recipe/own")).gone).toEqual(["ServiceBinding/web-own", "Recipe/web-own"]);
});

test("a second run finishes what the first had to leave", async () => {
  const world = await World.of(given, recipe("Recipe/web-orders", "Database/orders"));
  expect((await undo(world)).gone).toEqual(["Recipe/web-orders"]);
});

test("of several bindings the user chooses, and of none is told", async () => {
  const world = await World.of(given, database("Cache/orders"));
  for (const user of ["app", "clerk"])
    await world.bind("Database/orders", "Deployment/web", { user, name: user });
  await expect(undo(world)).rejects.toThrow("--name: app, clerk");
  expect((await undo(world, "Database/orders", { name: "clerk" })).gone).toContain("Recipe/web-clerk");
  await expect(undo(world, "Cache/orders")).rejects.toThrow("no binding");
});
