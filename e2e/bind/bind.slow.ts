import { guessPlural } from "@svcbind/kube";
import { beforeAll, describe, expect, test } from "vitest";
import { enabling, install, MAPPING, rule, runDeployment, userIn } from "../install/support/install.js";
import { defaultCase } from "../recipes/support/cases.js";
import {
  crd,
  deployment,
  eventually,
  parseManifests,
  secret,
  useCluster,
  type Namespace,
} from "../support/index.js";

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
        /^Recipe\/shop-db created\nServiceBinding\/shop-db created\n\nDeployment\/shop mounts.*\nIt gives the account "\w+" and the database "\w+"\.\nThe Secret is shop-db-recipe\.\n/,
      ),
    });
    const workload = await ns.get(deployment("shop"));
    expect(workload.spec.template.spec.containers[0].volumeMounts).toMatchObject([
      { mountPath: "/bindings/db" },
    ]);
    expect(await bind(ns, "clusters.postgresql.cnpg.io/db", "deploy/shop")).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/^Recipe\/shop-db unchanged\nServiceBinding\/shop-db unchanged/),
    });
    expect(await ns.get(workload)).toEqual(workload);

    await ns.create(deployment("worker"));
    expect((await bind(ns, "cluster/db", "deploy/worker", "--env-from", "DB_")).code).toBe(0);
    expect(await made(ns)).toHaveLength(4);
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

  test("what it prints later is whole, and deleting that harms no other workload", async () => {
    const { ns } = await withService("cloudnative-pg");
    await ns.create(deployment("worker"));
    expect((await bind(ns, "cluster/db", "deploy/worker")).code).toBe(0);
    expect(
      await bind(ns, "cluster/db", "deploy/shop", "--for", "django", "--env", "HOST=host"),
    ).toMatchObject({
      code: 0,
      stdout: expect.stringContaining("Its variables are HOST, DATABASE_URL."),
    });
    const { spec } = await ns.get(deployment("shop"));
    const names = spec.template.spec.containers[0].env.map(({ name }: any) => name);
    expect(names.sort()).toEqual(["DATABASE_URL", "HOST", "SERVICE_BINDING_ROOT"]);

    const { stdout } = await bind(ns, "--dry-run=client", "cluster/db", "deploy/shop", "-o", "yaml");
    for (const printed of parseManifests(stdout)) expect(await ns.get(printed)).toMatchObject(printed);
    expect((await cluster.kubectl(["delete", "-f", "-"], { input: stdout })).code).toBe(0);
    expect(await made(ns)).toEqual([
      "recipe.mapping.service.binding/worker-db",
      "servicebinding.servicebinding.io/worker-db",
    ]);
    for (const object of await ns.apply(stdout)) await ns.expectReady(object);
    const { containers } = (await ns.get(deployment("shop"))).spec.template.spec;
    expect(containers).toEqual(spec.template.spec.containers);
  });

  test("names a variable that the container's own envFrom gives too, and exits with 1", async () => {
    const { ns } = await withService("cloudnative-pg");
    const containers = [{ name: "app", image: "a", envFrom: [{ secretRef: { name: "old" } }] }];
    await ns.apply([secret("old", { password: "old" }), deployment("legacy", { containers })]);
    for (const flags of [["--dry-run=server"], []]) {
      const { code, stdout, stderr } = await bind(
        ns,
        "cluster/db",
        "deploy/legacy",
        "--env-from",
        "",
        ...flags,
      );
      expect([code, stdout + stderr]).toEqual([1, expect.stringMatching(/hides.* password/)]);
    }
  });

  test("runs the command that scan prints, and unbind undoes it", async () => {
    const ns = await cluster.namespace();
    const env = [{ name: "DATABASE_URL", valueFrom: { secretKeyRef: { name: "neon", key: "url" } } }];
    const app = (own: object[]) =>
      deployment("shop", {
        containers: [
          { name: "app", image: "a", env: own },
          { name: "logs", image: "a" },
        ],
      });
    await ns.apply([
      secret("neon", { url: "postgres://ada:hunter2@db.example.com/books?sslmode=require" }),
      app(env),
    ]);
    const { stdout } = await cluster.svcbind(["scan", "-n", ns.name]);
    expect(stdout).not.toContain("hunter2");
    const command = /^svcbind (bind .*)/m.exec(stdout)![1]!.split(" ");
    expect(await cluster.svcbind(command)).toMatchObject({
      code: 1,
      stdout: expect.stringContaining("DATABASE_URL"),
    });

    const { spec } = await ns.patch(app([]), { spec: app([]).spec });
    await ns.expectReady({ apiVersion: "servicebinding.io/v1", kind: "ServiceBinding", name: "shop-neon" });
    expect(await cluster.svcbind(command)).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('account "ada"'),
    });
    expect((await ns.get(app([]))).spec.template.spec.containers[1]).toEqual(
      spec.template.spec.containers[1],
    );
    expect(JSON.parse((await cluster.svcbind(["scan", "-n", ns.name, "-o", "json"])).stdout)).toMatchObject({
      workloads: [],
      services: [{ name: "neon", boundTo: ["Deployment/shop"] }],
    });

    expect(await cluster.svcbind(["unbind", "secret/neon", "deploy/shop", "-n", ns.name])).toMatchObject({
      code: 0,
      stdout: "ServiceBinding/shop-neon deleted\nRecipe/shop-neon deleted\n",
    });
    expect((await ns.get(app([]))).spec.template.spec).toEqual(spec.template.spec);
  });

  test("unbind --all keeps to the current namespace, unless -A is given", async () => {
    const { ns } = await withService("cloudnative-pg");
    await bind(ns, "cluster/db", "deploy/shop");
    const unbind = async (...flags: string[]) =>
      (await cluster.svcbind(["unbind", "--all", "--dry-run", ...flags])).stdout;
    expect(await unbind()).toMatch(/^would unbind 0 workloads in namespace default/);
    expect(await unbind("-A")).toContain(`"shop" in ${ns.name} from`);
  });

  test.each([
    ["bind", "secret/a", "deploy/b"],
    ["unbind", "secret/a", "deploy/b"],
    ["scan"],
    ["status"],
    ["version"],
  ])("%s acts as the user of --as", async (...args) => {
    const { stdout, stderr } = await cluster.svcbind([...args, "--as", "nobody"]);
    expect(stdout + stderr).toMatch(/may not|"nobody"/);
  });

  test.each([
    [["cluster.postgresql.cnpg.io/bd", "deploy/shop"], "does not exist in namespace"],
    [["clustr/db", "deploy/shop"], "did you mean Cluster?"],
    [["cluster/db", "deploy/shpo"], "did you mean shop?"],
    [["deploy/shop", "cluster/db"], "svcbind bind cluster/db deployment/shop"],
    [["cluster/db", "secret/db-app"], "not a workload"],
    [["cluster/db", "mariadb/absent"], "does not exist"],
    [["cluster/db", "deploy/shop", "--user", "nobody"], "one of: app"],
    [["cluster/db", "deploy/shop", "--param", "usr=a"], "did you mean user?"],
    [["cluster/db", "deploy/shop", "--recipe", "cloudnative"], "cloudnative-pg"],
    [["cluster/db", "deploy/shop", "--env-from", "1 2"], "the start of a variable"],
    [["cluster/db", "deploy/shop", "--name", "Not/Valid"], "spec.name"],
    [["cluster/db", "deploy/shop", "--check", "--dry-run"], "cannot go with"],
    [["cluster/db", "deploy/shop", "--image", "a"], "goes with --check"],
    [["cluster/db", "deploy/shop", "--user", "a", "--user", "app"], "already"],
    [["deploy/shop", "data/cluster/db"], "the service comes first"],
    [["a/cluster/db", "deploy/shop", "--service-namespace", "b"], "contradicts"],
    [["cluster/db", "deploy/shop", "-l", "a=b"], "kind alone"],
    [["cluster/db", "deploy/shop", "--for", "djnago"], "did you mean django?"],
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
      stdout: expect.stringMatching(
        /First broken link: Recipe\/shop-db \(SourceNotFound\)[^]*Secret "db-app"/,
      ),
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
  await shop.expectReady({ apiVersion: MAPPING, kind: "BindingImport", name: "app-db" });
  expect(await bind()).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("Deployment/app mounts $SERVICE_BINDING_ROOT/db"),
  });
});

test("a tenant who cannot read the owner's namespace gets the right export, or a refusal", async () => {
  const [{ ns: data, mapper: recipe }, shop] = [await withService("mariadb"), await cluster.namespace()];
  const spec = {
    service: { apiVersion: MAPPING, kind: "Recipe", name: "db" },
    to: { namespaces: [shop.name] },
  };
  await data.apply([recipe, { apiVersion: MAPPING, kind: "BindingExport", metadata: { name: "db" }, spec }]);
  await data.expectReady(recipe);
  await shop.create(deployment("app"));
  const { kubeconfig } = await userIn(cluster, shop, "edit");
  const bind = (kind: string, ...flags: string[]) =>
    cluster.svcbind(["bind", `${data.name}/${kind}/db`, "deploy/app", "-n", shop.name, ...flags], {
      kubeconfig,
    });
  const imports = async () =>
    (await shop.list({ apiVersion: MAPPING, kind: "BindingImport" })).map(({ metadata }) => metadata.name);

  const refused = await bind("mariadb", "--database", "trial");
  expect([refused.code, await imports()], refused.stdout).toEqual([2, []]);
  await data.apply(refused.stderr.slice(refused.stderr.indexOf("# This hands over")));
  expect((await data.entries(recipe)).database).toBe("books");
  await eventually(async () =>
    expect(await bind("mariadb", "--database", "trial", "--name", "trial")).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('database "trial"'),
    }),
  );

  expect(await bind("redis", "--name", "cache")).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("kind: Redis"),
  });
  expect(await bind("mariadb", "--for", "spring")).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('database "books"'),
  });
  expect(
    (await shop.entries({ apiVersion: MAPPING, kind: "Recipe", name: "app-db" })).SPRING_DATASOURCE_URL,
  ).toContain("/bindings/db/");
  expect(await imports()).toEqual(["app-cache", "app-db", "app-trial"]);
});
