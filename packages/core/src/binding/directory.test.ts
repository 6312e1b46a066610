import { expect, test } from "vitest";
import { binding, deployment, mapper, plan, through } from "../../test/builders.js";

const rooted = (value?: string) => ({ env: value ? [{ name: "SERVICE_BINDING_ROOT", value }] : [] });
const at = (directory: string, revision = "1") => [mapper("db", { directory, revision })];

test.each([
  [undefined, "db", "/bindings/db", undefined],
  ["/platform//bindings/", "db", "/platform/bindings/db/", undefined],
  [
    undefined,
    "orders",
    "/bindings/db",
    "set spec.name to db, or the Recipe's spec.directory to /bindings/orders",
  ],
  ["/platform", "db", "/bindings/db", "set the container's SERVICE_BINDING_ROOT to /bindings, or"],
  [undefined, "db", "/etc/orders", "SERVICE_BINDING_ROOT to /etc and spec.name to orders"],
])(
  "under the root %s, the name %s and the service's directory %s give %s",
  async (root, name, directory, fix) => {
    const bindings = [binding("db", { ...through("db"), name })];
    const { outcomes, patch } = await plan(deployment(rooted(root)), bindings, at(directory));
    const { reason, message = "" } = outcomes.get("servicebinding.io/db")?.problem ?? {};
    expect([reason, message]).toEqual([fix && "DirectoryMismatch", expect.stringContaining(fix ?? "")]);
    expect(patch.length > 0).toBe(!fix);
  },
);

test("only the bound containers count", async () => {
  const app = deployment({}, { initContainers: [{ name: "init", ...rooted("/other") }] });
  const all = binding("db", through("db"));
  const one = binding("db", { ...through("db"), workload: { ...all.spec.workload, containers: ["app"] } });
  expect((await plan(app, [all], at("/bindings/db"))).reasons).toEqual({ db: "DirectoryMismatch" });
  expect((await plan(app, [one], at("/bindings/db"))).reasons).toEqual({ db: "Projected" });
});

test("a directory that moves away rolls no Pod out to paths that it lacks", async () => {
  const bindings = [binding("db", { ...through("db"), env: [{ name: "URL", key: "uri" }] })];
  const { workload } = await plan(deployment(), bindings, at("/bindings/db"));
  const { reasons, patch } = await plan(workload, bindings, at("/bindings/other", "2"));
  expect([reasons, patch]).toEqual([{ db: "DirectoryMismatch" }, []]);
});
