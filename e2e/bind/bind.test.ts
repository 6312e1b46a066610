import { guessPlural } from "@svcbind/kube";
import { beforeAll, describe, expect, test } from "vitest";
import { enabling, install, MAPPING, rule, runDeployment, userIn } from "../install/support/install.js";
import { defaultCase } from "../recipes/support/cases.js";
import { crd, deployment, eventually, secret, useCluster, type Namespace } from "../support/index.js";

const cluster = useCluster({
  crdFolders: [],
  crds: [
    ...["cloudnative-pg", "mariadb", "ot-redis"]
      .map((recipe) => defaultCase(recipe).service)
      .map(({ apiVersion, kind }) =>
        crd(apiVersion, kind, { plural: kind === "Redis" ? "redis" : guessPlural(kind) }),
      ),
    crd("apps.kubeblocks.io/v1", "Cluster"),
  ],
});

beforeAll(async () => {
  await install(cluster, enabling("recipe", "sharing"));
  await cluster.plane.restartControllerManager();
  for (const name of ["core", "recipe", "sharing"])
    await runDeployment(cluster, "svcbind-system", `svcbind-${name}`);
});

async function withService(recipe: string) {
  const ns = await cluster.namespace();
  const example = defaultCase(recipe);
  await ns.apply([example.service, ...example.others, deployment("shop")]);
  return { ns, ...example };
}

describe("svcbind bind", () => {
  const bind = (ns: Namespace, ...args: string[]) => cluster.svcbind(["bind", ...args, "-n", ns.name]);
  async function made(ns: Namespace) {
    const listed = await cluster.kubectl([
      "get",
      "recipes,servicebindings.servicebinding.io",
      "-n",
      ns.name,
      "-o",
      "name",
    ]);
    expect(listed.code, listed.stderr).toBe(0);
    return listed.stdout.split("\n").filter(Boolean);
  }

  test("binds a database in one command, and a second run changes nothing", async () => {
    const { ns } = await withService("cloudnative-pg");
    expect(await bind(ns, "cluster/db", "deployment/shop")).toMatchObject({
      code: 0,
      stderr: "",
      stdout: expect.stringMatching(
        /^Recipe\/db created\nServiceBinding\/shop-db created\n\nDeployment\/shop mounts/,
      ),
    });
    const workload = await ns.get(deployment("shop"));
    expect(workload.spec.template.spec.containers[0].volumeMounts).toMatchObject([
      { mountPath: "/bindings/db" },
    ]);
    expect(await bind(ns, "clusters.postgresql.cnpg.io/db", "deploy/shop")).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/^Recipe\/db unchanged\nServiceBinding\/shop-db unchanged/),
    });
    expect(await ns.get(workload)).toEqual(workload);

    await ns.create(deployment("worker"));
    expect((await bind(ns, "cluster/db", "deploy/worker", "--env-from", "DB_")).code).toBe(0);
    expect(await made(ns)).toHaveLength(3);
  });

  test("makes no Recipe for a Secret, or for a service that has a binding", async () => {
    const { ns, service } = await withService("mariadb");
    await ns.setStatus(service, { binding: { name: "own" } });
    await eventually(async () =>
      expect(await bind(ns, "secret/own", "deploy/shop", "--type", "mysql")).toMatchObject({ code: 0 }),
    );
    expect((await bind(ns, "mariadb/db", "deploy/shop", "--dry-run")).stdout).toBe(
      "ServiceBinding/shop-db would be applied\n",
    );
    expect(await made(ns)).toEqual(["servicebinding.servicebinding.io/shop-own"]);
  });

  test("with --dry-run prints files that work when they are applied", async () => {
    const { ns } = await withService("ot-redis");
    const { stdout } = await bind(ns, "redis/db", "deploy/shop", "--dry-run", "-o", "yaml");
    expect(await made(ns)).toEqual([]);
    for (const object of await ns.apply(stdout)) await ns.expectReady(object);
  });

  test.each([
    [["cluster.postgresql.cnpg.io/bd", "deploy/shop"], "does not exist in namespace"],
    [["clustr/db", "deploy/shop"], "did you mean Cluster?"],
    [["cluster/db", "deploy/shpo"], "did you mean shop?"],
    [["deploy/shop", "cluster/db"], "no default recipe for Deployment.apps"],
    [["cluster/db", "secret/db-app"], "not a workload"],
    [["cluster/db", "mariadb/absent"], "does not exist"],
    [["cluster/db", "deploy/shop", "--user", "nobody"], "one of: app"],
    [["cluster/db", "deploy/shop", "--param", "usr=a"], "did you mean user?"],
    [["cluster/db", "deploy/shop", "--recipe", "cloudnative"], "cloudnative-pg"],
    [["cluster/db", "deploy/shop", "--env-from", "1 2"], "the start of a variable"],
    [["cluster/db", "deploy/shop", "--name", "Not/Valid"], "spec.name"],
  ])("%j changes nothing, and says: %s", async (args, message) => {
    const { ns } = await withService("cloudnative-pg");
    expect(await bind(ns, ...args)).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
    expect(await made(ns)).toEqual([]);
  });

  test("leaves nothing behind when the last resource is refused", async () => {
    const { ns } = await withService("cloudnative-pg");
    const { kubeconfig } = await userIn(cluster, ns, [
      rule("get list", "*.*"),
      rule("get list", "*"),
      rule("*", "*.mapping.service.binding"),
      rule("*", "*.servicebinding.io"),
    ]);
    await eventually(async () => {
      const { code, stderr } = await cluster.svcbind(["bind", "cluster/db", "deploy/shop", "-n", ns.name], {
        kubeconfig,
      });
      expect([code, stderr]).toEqual([2, expect.stringContaining("you need the right to patch deployments")]);
    });
    expect(await made(ns)).toEqual([]);
  });

  test("shows the broken link while the operator is still at work, and binds once it is done", async () => {
    const { ns, others } = await withService("cloudnative-pg");
    await ns.delete(others[0]!);
    expect(await bind(ns, "cluster/db", "deploy/shop")).toMatchObject({
      code: 1,
      stdout: expect.stringMatching(/First broken link: Recipe\/db \(SourceNotFound\)[^]*Secret "db-app"/),
    });
    await ns.create(others[0]!);
    await ns.expectReady({ apiVersion: "servicebinding.io/v1", kind: "ServiceBinding", name: "shop-db" });
  });
});

test("bind creates the import, prints the export that the owner must apply, and works once that is applied", async () => {
  const [data, shop] = [await cluster.namespace(), await cluster.namespace()];
  await data.create(secret("db", { type: "postgresql", host: "db.data.svc", password: "one" }));
  await shop.create(deployment("app"));
  const { kubeconfig } = await userIn(cluster, shop, "edit");
  const bind = () =>
    cluster.svcbind(["bind", `${data.name}/secret/db`, "deploy/app", "-n", shop.name], { kubeconfig });
  const first = await bind();
  expect([first.code, first.stdout], first.stderr).toEqual([1, expect.stringContaining("NotGranted")]);
  await data.apply(first.stdout.slice(first.stdout.indexOf("apiVersion:")));
  await shop.expectReady({ apiVersion: MAPPING, kind: "BindingImport", name: `${data.name}-db` });
  expect(await bind()).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("Deployment/app mounts $SERVICE_BINDING_ROOT/db"),
  });
});
