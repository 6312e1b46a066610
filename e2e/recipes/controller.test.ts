import { guessPlural } from "@svcbind/kube";
import { beforeAll, describe, expect, test } from "vitest";
import {
  attempt,
  can,
  enabling,
  install,
  mapper,
  rule,
  runDeployment,
  userIn,
} from "../install/support/install.js";
import { crd, deployment, eventually, parseManifests, ref, secret, useCluster } from "../support/index.js";
import type { Manifest, Namespace } from "../support/index.js";
import { defaultCase, recipes } from "./support/cases.js";

const HOME = "svcbind-system";
const ACCOUNT = `system:serviceaccount:${HOME}:svcbind-recipe`;

/** For each recipe: the Secret and key that its operator rotates, and the entry that must follow. */
const ROTATIONS = [
  ["cloudnative-pg", "db-app", "password"],
  ["zalando-postgres", "stock-app.db.credentials.postgresql.acid.zalan.do", "password"],
  ["crunchy-postgres", "db-pguser-db", "password"],
  ["mongodb-community", "db-cms-web", "password"],
  ["mariadb", "db-password", "password"],
  ["ot-redis", "own", "pw"],
  ["strimzi", "db", "password"],
  ["rabbitmq-user", "login", "password"],
  ["elasticsearch", "db-es-elastic-user", "elastic"],
  ["config-connector", "own", "pw"],
  ["rook-bucket", "db", "AWS_SECRET_ACCESS_KEY", "secret-access-key"],
  ["cert-manager", "tls", "tls.key", "tls.key"],
] as const;

const kinds = ROTATIONS.flatMap(([recipe]) => [
  defaultCase(recipe).service,
  ...defaultCase(recipe).others,
]).filter(({ apiVersion }) => apiVersion !== "v1");
const pluralOf = ({ kind }: Manifest) =>
  recipes.find(({ spec }) => spec.service.kind === kind)?.spec.service.resource ?? guessPlural(kind);
const crds = new Map(
  kinds.map((each) => [
    each.apiVersion + each.kind,
    crd(each.apiVersion, each.kind, { plural: pluralOf(each) }),
  ]),
);
const cluster = useCluster({
  crdFolders: [],
  crds: [...crds.values(), crd("apps.kubeblocks.io/v1", "Cluster")],
});

beforeAll(async () => {
  await install(cluster, enabling("recipe"));
  await cluster.plane.restartControllerManager();
  for (const name of ["core", "recipe"]) await runDeployment(cluster, HOME, `svcbind-${name}`);
});

async function withService(recipe: string) {
  const ns = await cluster.namespace();
  const example = defaultCase(recipe);
  await ns.apply([example.service, ...example.others, deployment("shop")]);
  return { ns, ...example };
}

test.each(ROTATIONS)(
  "%s gives one Secret under the chart's roles, and follows a rotation",
  async (recipe, name, key, entry: string = "password") => {
    const { ns, mapper: given, gives, others } = await withService(recipe);
    const tenant = await userIn(cluster, ns, [
      rule("*", "*.mapping.service.binding"),
      rule("get", "secrets"),
      rule("get", "configmaps"),
      ...kinds.map((each) => rule("get", `${pluralOf(each)}.${each.apiVersion.split("/")[0]}`)),
    ]);
    const object = await ns.expectReady(await eventually(() => tenant.create(given)));
    expect((await ns.entries(object))[entry]).toBe(gives![entry]);
    expect(await ns.list(ref(secret("", {})))).toHaveLength(
      others.filter(({ kind }) => kind === "Secret").length + 1,
    );

    await ns.patch(secret(name, {}), { stringData: { [key]: `n3w &<="'/` } });
    await eventually(async () => expect((await ns.entries(object))[entry]).toBe(`n3w &<="'/`));
  },
);

test("the chart grants the reading of every built-in recipe's kind, and no writing", async () => {
  for (const { spec } of recipes) {
    const resource = `${spec.service.resource ?? guessPlural(spec.service.kind)}.${spec.service.group}`;
    expect(
      [await can(cluster, ACCOUNT, "watch", resource), await can(cluster, ACCOUNT, "patch", resource)],
      resource,
    ).toEqual([true, false]);
  }
});

test("a Recipe of three steps writes as much as a single mapper", async () => {
  const { ns, mapper: given } = await withService("crunchy-postgres");
  await ns.expectReady(await ns.create(given));
  expect((await cluster.writes(ACCOUNT, ns.name)).map(({ resource }) => resource)).toEqual([
    "secrets",
    "recipes/status",
  ]);
});

test("a printed recipe can be edited and applied, which reaches every Recipe, and deleting it brings the built-in one back", async () => {
  const users = [await withService("mariadb"), await withService("mariadb")];
  for (const { ns, mapper: given } of users) await ns.create(given);
  const expectProvider = async (provider: string) => {
    for (const { ns, mapper: given } of users)
      await eventually(async () => expect((await ns.entries(given)).provider).toBe(provider));
  };
  await expectProvider("mariadb");
  const { stdout } = await cluster.svcbind(["recipes", "mariadb"]);
  const admin = cluster.in("default");
  for (const provider of ["first", "second"]) {
    await admin.apply(stdout.replace("value: mariadb", `value: ${provider}`));
    await expectProvider(provider);
  }
  expect(
    (await cluster.svcbind(["recipes"], { kubeconfig: await cluster.kubeconfigFor({ user: "anybody" }) }))
      .stdout,
  ).toMatch(/\nmariadb +MariaDB\S+ +user,database +cluster\n/);
  await admin.delete(parseManifests(stdout)[0]!);
  await expectProvider("mariadb");
});

describe("a Recipe's author gains no right", () => {
  const author = (ns: Namespace, ...reads: string[]) =>
    userIn(cluster, ns, [
      rule("*", "*.mapping.service.binding"),
      ...reads.map((resource) => rule("get", resource)),
    ]);

  test("on the further kinds that a built-in recipe reads", async () => {
    const { ns, mapper: given } = await withService("strimzi");
    const reads = ["secrets", "kafkausers.kafka.strimzi.io"];
    await attempt(cluster, await author(ns, ...reads), "POST", given).expectRefused(
      "get kafkas.kafka.strimzi.io",
    );
    await attempt(
      cluster,
      await author(ns, ...reads, "kafkas.kafka.strimzi.io"),
      "POST",
      given,
    ).expectAdmitted();
  });

  test("nor on those that a ClusterRecipe reads", async () => {
    const ns = await cluster.namespace();
    const sources = [
      { id: "a", apiVersion: "v1", kind: "Secret", name: "a" },
      { id: "b", apiVersion: "v1", kind: "ConfigMap", name: "b" },
    ];
    await ns.apply(
      mapper("ClusterRecipe", "of-secrets", {
        service: { kind: "Secret" },
        steps: [{ kind: "TypeProvider" }, { kind: "JSONPath", spec: { sources } }],
      }),
    );
    const given = mapper("Recipe", "db", { service: ref(secret("db", {})) });
    await attempt(cluster, await author(ns, "secrets"), "POST", given).expectRefused("get configmaps");
    await attempt(cluster, await author(ns, "secrets", "configmaps"), "POST", given).expectAdmitted();
  });
});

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
