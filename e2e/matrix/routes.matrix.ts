import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { examplesOf } from "../docs/support/markdown.js";
import { createAuthority, startServer, type Server } from "../servers/index.js";
import { deployment, ref, secret, useCluster } from "../support/index.js";
import * as images from "./support/images.js";
import {
  bindShop,
  entriesOf,
  expectLogin,
  expectRefusal,
  HOST,
  RECIPE,
  runShop,
  UNKNOWN_AUTHORITY,
} from "./support/shop.js";

const cluster = useCluster({ controllers: ["core", "recipe", "go-template", "sharing"] });
const otherAuthority = { "ca.crt": (await createAuthority()).cert };

let server: Server;
beforeAll(async () => {
  const password = "${HOME}${a:b}$$x\\$y$";
  server = await startServer("postgresql", { names: [HOST], password });
});
afterAll(() => server?.stop());

test.for([
  ["spring", () => images.spring(images.BOOT_3)],
  ["quarkus", () => images.quarkus("jdbc-postgresql", "Jdbc")],
] as const)("%s takes a password that looks like its placeholders as it is", async ([framework, image]) => {
  const shop = await bindShop(cluster, entriesOf(server), framework);
  expectLogin(await shop.run(await image(), "postgresql"));
});

test.for([
  ["libpq", () => images.psql()],
  ["node", images.node],
  ["go", images.go],
] as const)(
  "%s checks only the authority where the certificate lacks the host",
  async ([framework, image]) => {
    const shop = await bindShop(
      cluster,
      entriesOf(server, { host: "other.example.test", "tls-mode": "verify-ca" }),
      framework,
    );
    expectLogin(await shop.run(await image(), "postgresql"));
    await shop.change(otherAuthority);
    expectRefusal(await shop.run(await image(), "postgresql"), UNKNOWN_AUTHORITY);
  },
);

test.for([
  ["logs in", {}],
  ["refuses another authority", otherAuthority],
] as const)("django %s through an import", async ([, changes]) => {
  const [owner, consumer] = [await cluster.namespace(), await cluster.namespace()];
  const entries = entriesOf(server, changes);
  const service = ref(await owner.create(secret("orders", entries)));
  await owner.create({
    ...RECIPE,
    kind: "BindingExport",
    metadata: { name: "orders" },
    spec: { service, to: { namespaces: [consumer.name] } },
  });
  await consumer.create(deployment("shop"));
  const bound = await cluster.svcbind([
    "bind",
    `${owner.name}/secret/orders`,
    "deploy/shop",
    "-n",
    consumer.name,
    "--for",
    "django",
  ]);
  expect(bound.code, bound.stdout + bound.stderr).toBe(0);

  const ending = await runShop(consumer, await images.python("shop.py"), "postgresql", entries);
  if (changes === otherAuthority) expectRefusal(ending, UNKNOWN_AUTHORITY);
  else expectLogin(ending);
});

describe("the guide's database.yml for Rails", () => {
  async function runExample(entries: Record<string, string>, directory?: string) {
    const ns = await cluster.namespace();
    const service = ref(await ns.create(secret("orders", entries)));
    const workload = ref(await ns.create(deployment("shop")));
    const recipe = await ns.create({ ...RECIPE, metadata: { name: "orders" }, spec: { service, directory } });
    const mount = {
      apiVersion: "servicebinding.io/v1",
      kind: "ServiceBinding",
      metadata: { name: "orders" },
      spec: { service: ref(recipe), workload },
    };
    const example = examplesOf("docs/guides/any-application.md").filter(
      ({ metadata }) => metadata.name === "rails",
    );
    for (const object of await ns.apply([...example, ...(directory ? [mount] : [])]))
      await ns.expectReady(object);
    return runShop(ns, await images.rails(), "postgresql", entries);
  }

  test("logs in over TLS from a Recipe with no directory", async () => {
    expectLogin(await runExample(entriesOf(server)));
  });

  test("verifies the server from a Recipe whose directory is mounted", async () => {
    expectLogin(await runExample(entriesOf(server), "/bindings/orders"));
    expectRefusal(await runExample(entriesOf(server, otherAuthority), "/bindings/orders"), UNKNOWN_AUTHORITY);
  });
});
