import { expect, test } from "vitest";
import { database, object, secret, workload, World } from "../../test/world.js";
import { formatScan } from "./format.js";
import { scan } from "./scan.js";

const kinds = ["Database", "Cache", "Queue"].map((kind) => ({
  apiVersion: "example.com/v1",
  kind,
  plural: `${kind.toLowerCase()}s`,
  namespaced: true,
}));
const look = (world: World, namespace: string | null = "shop") =>
  scan(
    { namespace: namespace ?? undefined, current: "shop", kinds, provisioned: ["queues.example.com"] },
    world.around,
  );

const from = (name: string, secretName: string, key: string) => ({
  name,
  valueFrom: { secretKeyRef: { name: secretName, key } },
});
const plain = (name: string, value: string) => ({ name, value });
const web = (...env: object[]) => workload("Deployment/web", { env });
const byUrl = (url: string) => [secret("Secret/hand", { url }), web(from("DATABASE_URL", "hand", "url"))];
const front = (name: string, port: number, app: string, more = {}) =>
  object(`Service/${name}`, { spec: { ports: [{ port }], selector: { app }, ...more } });
const redis = [
  secret("Secret/cache", { "redis-password": "pw-cache" }),
  workload("StatefulSet/redis", { env: [from("REDIS_PASSWORD", "cache", "redis-password")] }),
  front("cache-master", 6379, "redis"),
  front("cache-replicas", 6379, "redis"),
  front("cache-headless", 6379, "redis", { clusterIP: "None" }),
];
const mariadb = [
  secret("Secret/maria", { "mariadb-root-password": "pw-root", "mariadb-password": "pw-maria" }),
  workload("StatefulSet/maria", { envFrom: [{ secretRef: { name: "maria" } }] }),
  front("maria", 3306, "maria"),
];
const mounting = workload("Deployment/web", {
  env: [
    plain("MARIADB_HOST", "maria"),
    plain("BLOG_DATABASE_USER", "blog"),
    plain("BLOG_DATABASE_NAME", "posts"),
    plain("BLOG_USERNAME", "editor"),
  ],
  volumeMounts: [{ name: "secrets", mountPath: "/secrets" }],
});
mounting.spec.template.spec.volumes = [
  { name: "secrets", projected: { sources: [{ secret: { name: "maria" } }] } },
];
const ORDERS = "database/orders deployment/web";
const HAND = "secret/hand deployment/web --url-key url --env DATABASE_URL=uri";

test.each<[string, any[], string[]]>([
  [
    "the default account",
    byUrl("postgres://app:pw-orders-app@orders:5432/live"),
    [`${ORDERS} --env DATABASE_URL=uri`],
  ],
  [
    "another account",
    byUrl("postgres://clerk:pw-orders-clerk@orders.shop.svc.cluster.local/live"),
    [`${ORDERS} --user clerk --env DATABASE_URL=uri`],
  ],
  [
    "JDBC",
    byUrl("jdbc:postgresql://orders/live?user=app&password=pw-orders-app"),
    [`${ORDERS} --env DATABASE_URL=jdbc-url`],
  ],
  ["an account that the operator does not know", byUrl("postgres://eve:pw-eve@orders/live"), [HAND]],
  ["a database that only the Secret names", byUrl("postgres://app:pw-orders-app@orders/hidden"), [HAND]],
  ["a replica", byUrl("postgres://app:pw-orders-app@orders-ro/live"), [HAND]],
  ["a hosted service", byUrl("postgres://a:pw-far@db.example.com/x?sslmode=require"), [HAND]],
  [
    "the operator's own Secret",
    [web(from("DB_PASSWORD", "orders-postgresql", "app"))],
    [`${ORDERS} --env DB_PASSWORD=password`],
  ],
  [
    "a copy of each entry",
    [
      secret("Secret/hand", { DB_HOST: "orders", DB_USER: "app", DB_PASS: "pw-orders-app", DB_NAME: "live" }),
      workload("Deployment/web", { envFrom: [{ secretRef: { name: "hand" } }] }, { name: "logs" }),
    ],
    [
      `${ORDERS} --env DB_PASS=password --env DB_HOST=host --env DB_USER=username --env DB_NAME=database --container app`,
    ],
  ],
  [
    "a password that merely equals one",
    [secret("Secret/hand", { p: "pw-orders-app" }), web(from("SMTP_PASSWORD", "hand", "p"))],
    [],
  ],
  [
    "a password in plain text",
    [web(plain("DB_PASSWORD", "pw-plain"), plain("ALLOW_EMPTY_PASSWORD", "yes"))],
    [],
  ],
  [
    "a chart's cache",
    [...redis, web(plain("REDIS_HOST", "cache-master"), from("REDIS_PASSWORD", "cache", "redis-password"))],
    [
      "service/cache-master deployment/web --type redis --password-from secret/cache:redis-password --env REDIS_PASSWORD=password",
    ],
  ],
  ["a primary or a replica", [...redis, web(from("REDIS_PASSWORD", "cache", "redis-password"))], []],
  [
    "a mounted Secret that holds root's password too",
    [...mariadb, mounting],
    [
      "service/maria deployment/web --type mysql --password-from secret/maria:mariadb-password --user blog --database posts --restart-on-change",
    ],
  ],
])("%s", async (_, objects, commands) => {
  const report = await look(await World.of(database("Database/orders"), objects));
  expect(report.workloads).toMatchObject([{ name: "web" }]);
  expect(report.workloads[0]!.suggestions.map(({ command }) => command)).toEqual(
    commands.map((each) => `svcbind bind ${each}`),
  );
  expect(JSON.stringify(report) + formatScan(report, true)).not.toMatch(/pw-|eve|hidden|db\.example/);
});

test("what a binding or a mapper gives is not listed, and its service says who has it", async () => {
  const world = await World.of(
    database("Database/orders"),
    web(),
    redis,
    secret("Secret/neon", { URL: "postgres://a:b@h/d" }),
  );
  await world.bind("Database/orders", "Deployment/web", { for: "django" });
  await world.apply([
    workload("Deployment/chart", { env: [from("DB_PASSWORD", "web-orders-recipe", "password")] }),
  ]);
  const { workloads, services } = await look(world);
  expect(workloads).toEqual([]);
  expect(
    services.map(({ kind, name, type, boundTo }) => `${kind}/${name} ${type} ${boundTo.join()}`.trim()),
  ).toEqual([
    "Database/orders postgresql Deployment/web",
    "Secret/neon postgresql",
    "Service/cache-master redis",
    "Service/cache-replicas redis",
  ]);
});

test("a workload that has the binding, and yet reads its own Secret, gets no command", async () => {
  const world = await World.of(
    database("Database/orders"),
    byUrl("postgres://app:pw-orders-app@orders/live"),
  );
  await world.bind("Database/orders");
  expect((await look(world)).workloads).toMatchObject([{ name: "web", suggestions: [] }]);
});

test("a Provisioned Service needs no recipe", async () => {
  const world = await World.of(
    object("Queue/jobs", { status: { binding: { name: "q" } } }),
    secret("Secret/q", { type: "redis", host: "q" }),
  );
  expect((await look(world)).services).toMatchObject([{ kind: "Queue", type: "redis", by: "its binding" }]);
});

test("all namespaces show a service that lies in another", async () => {
  const world = await World.of(
    database("data/Database/orders"),
    byUrl("postgres://app:pw-orders-app@orders.data.svc/live"),
  );
  expect((await look(world, null)).workloads[0]!.suggestions[0]!.command).toContain(
    "bind data/database/orders deployment/web",
  );
});

test("with no right on Secrets it lists their readers, and says what it could not see", async () => {
  const world = await World.of(database("Database/orders"), byUrl("postgres://a:b@h/d"));
  world.forbidden = ["Secret"];
  expect(await look(world)).toMatchObject({
    workloads: [{ credentials: [{ variable: "DATABASE_URL", secret: "hand", key: "url" }], suggestions: [] }],
    unseen: ["you may not read Secret"],
  });
});
