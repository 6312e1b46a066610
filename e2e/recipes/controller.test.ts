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
  crds: [
    ...crds.values(),
    crd("apps.kubeblocks.io/v1", "Cluster"),
    ...["RabbitmqCluster", "Permission"].map((kind) => crd("rabbitmq.com/v1beta1", kind)),
  ],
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
      rule("get", "services"),
      rule("get", "rabbitmqclusters.rabbitmq.com"),
      rule("*", "permissions.rabbitmq.com"),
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

test("a Recipe writes its Secret, its status and its choices, once each", async () => {
  const { ns, mapper: given } = await withService("crunchy-postgres");
  await ns.expectReady(await ns.create(given));
  await eventually(async () => {
    const written = (await cluster.writes(ACCOUNT, ns.name)).map(({ resource }) => resource);
    expect(written.map(String).sort()).toEqual(["recipes", "recipes/status", "secrets"]);
  });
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
  ).toMatch(/\nmariadb +MariaDB\S+ .* user,database\S* +cluster\n/);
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
      { id: "a", name: "a" },
      { id: "b", kind: "ConfigMap", name: "b" },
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

describe("a Recipe keeps the account that it chose", () => {
  async function bound() {
    const { ns, service, mapper: recipe } = await withService("mariadb");
    const { status } = await ns.expectReady(await ns.create(recipe));
    expect(status).toMatchObject({ account: "app", database: "books", administrator: false });
    const removeUser = () => ns.patch(service, { spec: { username: null } });
    return { ns, service, recipe, removeUser, entries: await ns.entries(recipe) };
  }

  test("when that goes, until a parameter names another", async () => {
    const { ns, recipe, removeUser, entries } = await bound();
    await removeUser();
    await ns.expectNotReady(recipe, "ChoiceGone", "--user");
    await ns.patch(recipe, { spec: { parameters: { database: "other" } } });
    await ns.expectNotReady(recipe, "ChoiceGone", "--user");
    expect(await ns.entries(recipe)).toEqual(entries);

    await ns.patch(recipe, { spec: { parameters: { user: "root" } } });
    expect((await ns.expectReady(recipe)).status).toMatchObject({ account: "root", administrator: true });
  });

  test("and its database", async () => {
    const { ns, service, recipe, entries } = await bound();
    await ns.patch(service, { spec: { database: "other" } });
    await ns.expectNotReady(recipe, "ChoiceGone", "--database");
    expect(await ns.entries(recipe)).toEqual(entries);
  });

  test("through a restore that has neither its status nor its Secret", async () => {
    const { ns, recipe } = await bound();
    const { metadata } = await eventually(async () => {
      const stored = await ns.get(recipe);
      expect(JSON.stringify(stored.metadata.annotations)).toContain("app");
      return stored;
    });
    const restored = await withService("mariadb");
    await restored.ns.patch(restored.service, { spec: { username: null } });
    await restored.ns.create({ ...recipe, metadata: { name: "db", annotations: metadata.annotations } });
    await restored.ns.expectNotReady(recipe, "ChoiceGone", "--user");
  });
});

test("the API server takes presets, but no ClusterRecipe that is both a recipe and a preset, or neither", async () => {
  const { ns, mapper: recipe } = await withService("mariadb");
  const preset = { for: "acme", presets: [{ types: ["mysql"], variables: { DB: "{{ .database }}" } }] };
  const steps = [{ kind: "TypeProvider" }];
  for (const spec of [{}, { for: "acme" }, { steps }, { ...preset, steps, service: { kind: "A" } }])
    await expect(ns.create(mapper("ClusterRecipe", "acme", spec))).rejects.toThrow("set either");

  await ns.create(mapper("ClusterRecipe", "acme", preset));
  await ns.create({ ...recipe, spec: { ...recipe.spec, for: "acme" } });
  expect((await ns.expectReady(recipe)).status.variables).toEqual(["DB"]);
});
