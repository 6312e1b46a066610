import { describe, expect, test } from "vitest";
import {
  at,
  binding,
  database,
  exported,
  labels,
  object,
  recipe,
  ref,
  secret,
  workload,
  World,
} from "../../test/world.js";
import { entryNotes } from "../summary.js";
import { formatOwnerRequest } from "./owner-request.js";

const ENV_FROM = "svcbind.service.binding/env-from";
const web = workload("Deployment/web");
const orders = database("Database/orders");
const login = { host: "db.example.com", username: "ada", password: "pw-ada" };
const typed = secret("Secret/legacy", { ...login, type: "mysql" });
const front = object("Service/cache", {
  spec: {
    ports: [
      { name: "redis", port: 6379 },
      { name: "other", port: 7000 },
    ],
  },
});
const specs = ({ resources }: any) => resources.map(({ spec }: any) => spec);

describe("what is made", () => {
  const queue = [object("Queue/jobs", { status: { binding: { name: "legacy" } } }), typed];
  const ownBinding = (name: string) => [object("Database/orders", { status: { binding: { name } } }), typed];
  test.each<[string, any[], string, object, string[]]>([
    ["an operator's resource", orders, "Database/orders", {}, ["Recipe"]],
    ["a Secret", [typed], "Secret/legacy", {}, []],
    ["a Secret with variables", [typed], "Secret/legacy", { envFrom: "DB_" }, ["Recipe"]],
    ["a Secret with one variable", [typed], "Secret/legacy", { env: { P: "password" } }, ["Recipe"]],
    ["a Secret that restarts", [typed], "Secret/legacy", { restartOnChange: true }, ["Recipe"]],
    ["a Secret that never restarts", [typed], "Secret/legacy", { envFrom: "", restartOnChange: false }, []],
    ["a Secret for a framework", [typed], "Secret/legacy", { for: "django" }, ["Recipe"]],
    [
      "a Secret with an authority",
      [secret("Secret/a", { ...login, type: "mysql", "ca.crt": "PEM" })],
      "Secret/a",
      {},
      ["Recipe"],
    ],
    [
      "Crossplane's Secret",
      [secret("Secret/a", { endpoint: "h", username: "u", password: "p" })],
      "Secret/a",
      { type: "postgresql" },
      ["Recipe"],
    ],
    ["a Provisioned Service", queue, "Queue/jobs", {}, []],
    ["a Provisioned Service with variables", queue, "Queue/jobs", { envFrom: "" }, ["Recipe"]],
    ["one whose recipe has another login", [...orders, ...ownBinding("legacy")], "Database/orders", {}, []],
    [
      "one whose recipe adds an authority",
      [...orders, ...ownBinding("orders-postgresql")],
      "Database/orders",
      {},
      ["Recipe"],
    ],
    [
      "a Recipe with no directory",
      [...orders, recipe("Recipe/own", "Database/orders")],
      "Recipe/own",
      {},
      ["Recipe"],
    ],
    ["a Service", [front], "Service/cache", { type: "redis" }, ["Recipe"]],
    [
      "an exported Secret",
      [secret("data/Secret/a", login), exported("data/BindingExport/a", "Secret/a")],
      "data/Secret/a",
      {},
      ["BindingImport"],
    ],
    [
      "a resource elsewhere",
      database("data/Database/orders"),
      "data/Database/orders",
      {},
      ["BindingImport", "Recipe"],
    ],
  ])("%s", async (_, objects, service, flags, kinds) => {
    const { resources } = await (await World.of(web, objects)).plan(service, "Deployment/web", flags);
    expect(labels(resources)).toEqual(
      [...kinds, "ServiceBinding"].map((kind) => `${kind}/web-${at(service).name}`),
    );
  });

  test.each([
    [{}, "/bindings/orders"],
    [{ env: [{ name: "SERVICE_BINDING_ROOT", value: "/platform/" }] }, "/platform/orders"],
  ])("the URI verifies the server at the mount of %j", async (container, path) => {
    const world = await World.of(workload("Deployment/web", container), orders);
    const { uri } = await world.entries(await world.bind("Database/orders"));
    expect(decodeURIComponent(uri!)).toContain(`sslmode=verify-full&sslrootcert=${path}/`);
  });

  test("a mapper that names its directory is mounted there", async () => {
    const world = await World.of(web, workload("Deployment/job"), orders);
    await world.bind("Database/orders");
    for (let run = 0; run < 2; run++)
      expect(specs(await world.bind("Recipe/web-orders", "Deployment/job"))).toMatchObject([
        { name: "orders" },
      ]);
  });

  test("a mapper that has no output yet can be bound, and the binding waits for it", async () => {
    const world = await World.of(web, recipe("Recipe/early", "Database/absent"));
    expect(labels((await world.plan("Recipe/early")).resources)).toEqual(["ServiceBinding/web-early"]);
  });

  test("a Secret whose entries fit no model still gets its rollouts", async () => {
    const world = await World.of(web, secret("Secret/a", { host: "h", password: "p" }));
    const plan = await world.bind("Secret/a", "Deployment/web", { type: "mysql", envFrom: "DB_" });
    expect([await world.entries(plan), specs(plan)[1].type]).toEqual([{ host: "h", password: "p" }, "mysql"]);
  });

  test("no two bindings share a name, although their workloads and services do", async () => {
    const world = await World.of(
      web,
      workload("StatefulSet/web"),
      database("Database/cart"),
      database("Cache/cart"),
    );
    const made = [
      await world.bind("Database/cart"),
      await world.bind("Cache/cart", "Deployment/web", { name: "cache" }),
      await world.bind("Database/cart", "StatefulSet/web"),
    ];
    expect(made.map(({ resources }) => labels(resources)[0])).toEqual([
      "Recipe/web-cart",
      "Recipe/web-cache",
      "Recipe/web-cart-2",
    ]);
    expect((await world.entries(made[1]!)).type).toBe("redis");
  });

  test.each([recipe("Recipe/web-orders", "Database/other"), secret("Secret/web-orders-recipe", {})])(
    "somebody else's $kind is left alone",
    async (other) => {
      const { resources } = await (await World.of(web, orders, other)).plan("Database/orders");
      expect(labels(resources)).toEqual(["Recipe/web-orders-2", "ServiceBinding/web-orders"]);
    },
  );

  test.each([
    [{}, { account: "app", database: "live", isAdministrator: false }],
    [
      { user: "postgres", database: "trial" },
      { account: "postgres", database: "trial", isAdministrator: true },
    ],
  ])("%j names its login", async (flags, offering) => {
    const world = await World.of(web, orders);
    expect((await world.plan("Database/orders", "Deployment/web", flags)).offering).toMatchObject(offering);
  });

  test.each([
    [{ DATABASE_URL: "postgres://a:b@h/d" }, "pass --url-key DATABASE_URL"],
    [{ password: "p" }, "has no host"],
  ])("a Secret of %j is said to have no host", async (entries, note) => {
    const world = await World.of(web, secret("Secret/a", entries));
    const { offering } = await world.plan("Secret/a", "Deployment/web", { type: "postgresql" });
    expect(entryNotes({ service: at("Secret/a") } as any, offering)).toEqual([expect.stringContaining(note)]);
  });
});

describe("no flag is ignored, on any route", () => {
  const shared = [
    ...database("data/Database/orders"),
    recipe("data/Recipe/orders", "Database/orders"),
    exported("data/BindingExport/orders", "Recipe/orders"),
  ];
  const witness = object("BindingImport/seen", { spec: { from: { namespace: "data", name: "orders" } } });
  const full = { ...login, type: "postgresql", url: "postgres://ada:pw@db.example.com/x", other: "pw-other" };
  const ROUTES: [string, any[], string, object?, string[]?][] = [
    ["an operator's resource", orders, "Database/orders"],
    ["a Secret", [secret("Secret/a", full)], "Secret/a"],
    ["a Service", [front], "Service/cache", { type: "redis" }],
    [
      "a Provisioned Service",
      [object("Queue/q", { status: { binding: { name: "a" } } }), secret("Secret/a", full)],
      "Queue/q",
    ],
    ["a Recipe", [...orders, recipe("Recipe/own", "Database/orders")], "Recipe/own"],
    ["an import", [...shared, witness], "BindingImport/seen"],
    ["an export that is there", shared, "data/Database/orders"],
    ["an export that the caller cannot read", [...shared, witness], "data/Database/orders", {}, ["data"]],
    ["an export by its name", shared, "data/BindingExport/orders"],
    ["an unknown export by its name", [], "data/BindingExport/orders", {}, ["data"]],
    ["the owner's Recipe", shared, "data/Recipe/orders"],
    ["no export yet", database("data/Database/orders"), "data/Database/orders"],
    ["no export that can be seen", [], "data/Database/orders", {}, ["data"]],
    [
      "an exported Secret",
      [secret("data/Secret/a", full), exported("data/BindingExport/a", "Secret/a")],
      "data/Secret/a",
    ],
  ];
  /** Each flag, how it shows in the resources, and whether a route may refuse it. */
  const FLAGS: [object, string, boolean][] = [
    [{ name: "elsewhere" }, '"name":"elsewhere"', false],
    [{ selector: "tier=web", name: "selected" }, '"matchLabels":{"tier":"web"}', false],
    [{ container: ["app"] }, '"containers":["app"]', false],
    [{ env: { HOST: "host" } }, '{"name":"HOST","key":"host"}', false],
    [{ envFrom: "DB_" }, 'env-from":"DB_"', false],
    [{ restartOnChange: true }, 'restart-on-change":"true"', false],
    [{ restartOnChange: false }, 'restart-on-change":"false"', false],
    [{ for: "spring" }, '"for":"spring"', false],
    [{ type: "exotic" }, '"type":"exotic"', true],
    [{ user: "clerk" }, '"user":"clerk"', true],
    [{ database: "7" }, '"database":"7"', true],
    [{ port: "7000" }, '"port":"7000"', true],
    [{ param: { zone: "west" } }, '"zone":"west"', true],
    [{ passwordFrom: "secret/a:other" }, '"passwordKey":"other"', true],
    [{ urlKey: "url" }, '"key":"url"', true],
  ];
  const NONSENSE = [
    { recipe: "made-up" },
    { param: { madeUp: "1" } },
    { for: "made-up" },
    { container: ["made-up"] },
    { user: "" },
  ];

  describe.each(ROUTES)("%s", (_, objects, service, usual = {}, forbidden = []) => {
    async function outcomes(flags: object) {
      const found = [];
      for (const isAgain of [false, true]) {
        const world = Object.assign(await World.of(web, objects), { forbidden });
        if (isAgain) await world.bind(service, "Deployment/web", usual);
        found.push(
          await world.plan(service, "Deployment/web", { ...usual, ...flags }).catch((error: Error) => error),
        );
      }
      return found;
    }
    const isRefusal = (outcome: unknown) => ["StartupError", "NotReady"].includes((outcome as Error).name);

    test("each shows in the resources, or is refused", async () => {
      for (const [flags, trace, mayBeRefused] of FLAGS) {
        for (const outcome of await outcomes(flags)) {
          if (mayBeRefused && isRefusal(outcome)) continue;
          const made =
            outcome instanceof Error
              ? outcome.stack
              : JSON.stringify([outcome.resources, outcome.forOwner?.resources]);
          expect(made, JSON.stringify(flags)).toContain(trace);
        }
      }
    });

    test("a made-up value is refused", async () => {
      for (const flags of NONSENSE)
        expect((await outcomes(flags)).map(isRefusal), JSON.stringify(flags)).toEqual([true, true]);
    });
  });
});

describe("a mistake is refused", () => {
  const rooted = { name: "pack", env: [{ name: "SERVICE_BINDING_ROOT", value: "/platform" }] };
  const fromMap = workload("Deployment/web", { envFrom: [{ configMapRef: { name: "settings" } }] });
  const first = (annotations: object, spec = {}) => [
    typed,
    binding("first", "Secret/legacy", "Deployment/web", spec, annotations),
  ];
  test.each<[string, any[], object, string]>([
    ["is taken by the ServiceBinding", first({}, { name: "orders" }), {}, "with --name"],
    ["a prefix that is taken", first({ [ENV_FROM]: "DB_" }), { envFrom: "DB_" }, "DB_"],
    ["variables that an empty prefix gives twice", first({ [ENV_FROM]: "" }), { envFrom: "" }, "password"],
    [
      "a variable that another's prefix gives",
      first({ [ENV_FROM]: "DB_" }),
      { env: { DB_host: "host" } },
      "DB_host",
    ],
    [
      "a variable that another names",
      first({}, { env: [{ name: "DATABASE_URL", key: "host" }] }),
      { for: "django" },
      "DATABASE_URL",
    ],
    ["an absent entry", [], { env: { URL: "urii" } }, "did you mean uri?"],
    ["an absent container", [], { container: ["ap"] }, "did you mean app?"],
    ["two roots", [workload("Deployment/web", {}, rooted)], {}, "choose with --container"],
    [
      "a root from envFrom",
      [fromMap, object("ConfigMap/settings", { data: { SERVICE_BINDING_ROOT: "/etc/b" } })],
      {},
      "SERVICE_BINDING_ROOT",
    ],
    ["labels that nothing has", [], { selector: "tier=wbe" }, "no Deployment"],
    ["a framework with no use for it", [], { for: "aws" }, "for postgresql, choose one of"],
    ["an unknown account", [], { user: "nobody" }, "--user"],
    ["flags that disagree", [], { user: "a", param: { user: "b" } }, "contradicts"],
    ["a password's source with no key", [], { passwordFrom: "secret/a" }, "secret/NAME:KEY"],
  ])("%s", async (_, objects, flags, message) => {
    const world = await World.of(web, orders, objects);
    await expect(world.plan("Database/orders", "Deployment/web", flags)).rejects.toThrow(message);
  });

  test.each([
    ["Deployment/web", "Database/orders", "svcbind bind database/orders deployment/web"],
    ["Deployment/web", "Secret/legacy", "svcbind bind secret/legacy deployment/web"],
    ["StatefulSet/db", "Deployment/web", "name the Service in front of it"],
    ["Service/cache", "Deployment/web", "add --type"],
  ])("%s %s", async (service, target, message) => {
    const world = await World.of(web, orders, typed, front, workload("StatefulSet/db"));
    await expect(world.plan(service, target)).rejects.toThrow(message);
  });

  test.each([
    ["Service/cache", { type: "redis", passwordFrom: "secret/legacyy:password" }, "legacyy"],
    ["Service/cache", { type: "redis", passwordFrom: "secret/legacy:pasword" }, "pasword"],
    ["Service/cache", { type: "nats" }, "--port"],
    ["Secret/legacy", { urlKey: "URL" }, "URL"],
  ])("%s with %j, which no operator will put right", async (service, flags, message) => {
    await expect((await World.of(web, typed, front)).plan(service, "Deployment/web", flags)).rejects.toThrow(
      message,
    );
  });

  test("a variable is not taken from a younger binding", async () => {
    const world = await World.of(web, orders, database("Database/stock"));
    await world.bind("Database/orders");
    await world.bind("Database/stock", "Deployment/web", { for: "django" });
    await expect(world.plan("Database/orders", "Deployment/web", { for: "django" })).rejects.toThrow(
      "DATABASE_URL",
    );
  });
});

describe("the workload's own variables are named", () => {
  const old = secret("Secret/old", { DATABASE_URL: "x", password: "x" });
  test.each([
    [{ env: [{ name: "DATABASE_URL", value: "x" }] }, { for: "django" }, "DATABASE_URL"],
    [
      { env: [{ name: "DATABASE_URL", value: "x" }] },
      { env: { DATABASE_URL: "uri" } },
      "sets DATABASE_URL itself",
    ],
    [{ envFrom: [{ secretRef: { name: "old" } }] }, { envFrom: "" }, "password"],
  ])("%j against %j", async (container, flags, cause) => {
    const world = await World.of(workload("Deployment/web", container), orders, old);
    const { faults } = await world.plan("Database/orders", "Deployment/web", flags);
    expect(faults).toMatchObject([{ cause: expect.stringContaining(cause) }]);
  });
});

describe("binding again", () => {
  const all = {
    name: "db",
    user: "clerk",
    for: "rails",
    env: { H: "host" },
    container: ["app"],
    restartOnChange: false,
  };

  test.each([all, { name: "db" }])("with %j gives the whole of what is there", async (flags) => {
    const world = await World.of(web, orders);
    const { resources } = await world.bind("Database/orders", "Deployment/web", all);
    expect((await world.plan("Database/orders", "Deployment/web", flags)).resources).toEqual(resources);
  });

  test("keeps what somebody has added by hand", async () => {
    const settings = { "svcbind.service.binding/file-mode": "0440" };
    const byHand = binding(
      "by-hand",
      "Secret/legacy",
      "Deployment/web",
      { provider: "acme" },
      { ...settings, other: "x" },
    );
    const { resources } = await (await World.of(web, typed, byHand)).plan("Secret/legacy");
    expect(resources).toEqual([
      {
        ...byHand,
        metadata: { ...at("_/by-hand"), apiVersion: undefined, kind: undefined, annotations: settings },
        spec: { ...byHand.spec, name: "by-hand" },
      },
    ]);
  });

  test("a choice that a new Recipe would not make becomes a parameter", async () => {
    const world = await World.of(web, database("Database/orders", { owner: undefined }));
    await world.bind("Database/orders");
    await world.apply(orders);
    expect(specs(await world.plan("Database/orders"))[0].parameters).toEqual({ user: "clerk" });
  });

  test("an account that has gone is not replaced, until --user names another", async () => {
    const world = await World.of(web, orders);
    await world.bind("Database/orders");
    await world.apply(database("Database/orders", { owner: undefined }));
    await expect(world.plan("Database/orders")).rejects.toThrow("--user");
    expect((await world.bind("Database/orders", "Deployment/web", { user: "clerk" })).offering.account).toBe(
      "clerk",
    );
  });

  test("--for does not take variables away unasked", async () => {
    const world = await World.of(web, orders);
    await world.bind("Database/orders", "Deployment/web", { envFrom: "DB_" });
    await expect(world.plan("Database/orders", "Deployment/web", { for: "django" })).rejects.toThrow(
      "--env-from ''",
    );
  });

  describe("over what a release made whose workloads shared their mappers", () => {
    const bound = (name: string, service: string) => [
      workload(`Deployment/${name}`),
      binding(`${name}-orders`, service, `Deployment/${name}`, { name: "orders" }),
    ];
    const clerks = recipe("Recipe/orders-clerk", "Database/orders", { user: "clerk" });

    test.each([{}, { user: "clerk" }])("%j changes a Recipe of its own in place", async (flags) => {
      const world = await World.of(orders, clerks, bound("web", "Recipe/orders-clerk"));
      const plan = await world.plan("Database/orders", "Deployment/web", flags);
      expect(labels(plan.resources)).toEqual(["Recipe/orders-clerk", "ServiceBinding/web-orders"]);
      expect(specs(plan)[0]).toEqual({ ...clerks.spec, directory: "/bindings/orders" });
    });

    test("each workload ends with one Recipe, and with the account that it had", async () => {
      const world = await World.of(
        database("Database/orders", { owner: undefined }),
        recipe("Recipe/orders", "Database/orders"),
        bound("web", "Recipe/orders"),
        bound("job", "Recipe/orders"),
      );
      await world.apply(orders);
      const plans = [
        await world.bind("Database/orders"),
        await world.bind("Database/orders", "Deployment/job"),
      ];
      expect(plans.map(({ resources }) => labels(resources)[0])).toEqual([
        "Recipe/web-orders",
        "Recipe/orders",
      ]);
      for (const plan of plans) expect((await world.entries(plan)).username).toBe("clerk");
    });

    test.each([[[]], [["data"]]])("an import keeps its export, with no right on %j", async (forbidden) => {
      const from = { namespace: "data", name: "orders-clerk" };
      const world = await World.of(
        database("data/Database/orders"),
        recipe("data/Recipe/orders", "Database/orders"),
        exported("data/BindingExport/orders", "Recipe/orders"),
        recipe("data/Recipe/orders-clerk", "Database/orders", { user: "clerk" }),
        exported("data/BindingExport/orders-clerk", "Recipe/orders-clerk"),
        object("BindingImport/data-orders-clerk", { spec: { from } }),
        bound("web", "BindingImport/data-orders-clerk"),
      );
      const plan = await Object.assign(world, { forbidden }).bind("data/Database/orders");
      expect(labels(plan.resources)).toEqual([
        "BindingImport/data-orders-clerk",
        "Recipe/web-orders",
        "ServiceBinding/web-orders",
      ]);
      expect(await world.entries(plan)).toMatchObject({
        username: "clerk",
        uri: expect.stringContaining("verify-full"),
      });
    });
  });
});

describe("a service in another namespace", () => {
  const owners = [
    ...database("data/Database/stock"),
    ...database("data/Cache/stock"),
    recipe("data/Recipe/stock", "Database/stock"),
  ];
  const granted = [...owners, exported("data/BindingExport/stock", "Recipe/stock")];
  const exportOf = (plan: any) => specs(plan)[0].from.name;

  test.each([{}, { database: "live" }, { user: "app" }, { recipe: "database" }])(
    "%j takes the export that gives it",
    async (flags) => {
      const plan = await (await World.of(web, granted)).plan("data/Database/stock", "Deployment/web", flags);
      expect([exportOf(plan), plan.forOwner, plan.offering.database]).toEqual(["stock", undefined, "live"]);
    },
  );

  test("an export of another database is refused, and what is printed leaves the owner's own alone", async () => {
    const world = await World.of(web, granted);
    const flags = { database: "trial" };
    const { message } = await world
      .plan("data/Database/stock", "Deployment/web", flags)
      .catch((error) => error);
    expect(message).toContain('# This hands over the account "app" and the database "trial".');
    const { parseAllDocuments } = await import("yaml");
    const printed = parseAllDocuments(message.slice(message.indexOf("#"))).map((each) => each.toJS());
    for (const each of printed) expect(await world.store.get({ ...each, ...each.metadata })).toBeUndefined();
    await world.apply(printed);
    expect(
      (await world.entries(await world.bind("data/Database/stock", "Deployment/web", flags))).database,
    ).toBe("trial");
  });

  test("an export of another kind with the same name is not taken", async () => {
    const plan = await (await World.of(web, granted)).plan("data/Cache/stock");
    expect(exportOf(plan)).toMatch(/^stock-cache-for-shop-/);
    expect(plan.forOwner?.resources[0]?.spec).toEqual({ service: ref("Cache/stock") });
  });

  test("a name that the owner has used for something else is passed over", async () => {
    const world = await World.of(web, owners);
    const name = exportOf(await world.plan("data/Cache/stock"));
    await world.apply([recipe(`data/Recipe/${name}`, "Database/stock")]);
    expect(exportOf(await world.plan("data/Cache/stock"))).toBe(`${name}-2`);
  });

  test("while the owner has yet to act, binding again repeats the request, or replaces it", async () => {
    const world = Object.assign(await World.of(web), { forbidden: ["data"] });
    const flags = { type: "redis", passwordFrom: "secret/a:b" };
    const { forOwner } = await world.bind("data/Service/cache", "Deployment/web", flags);
    expect((await world.plan("data/Service/cache", "Deployment/web", flags)).forOwner).toEqual(forOwner);
    const other = await world.plan("data/Service/cache", "Deployment/web", { ...flags, user: "ada" });
    expect([labels(other.resources)[0], other.forOwner?.handover]).toEqual([
      "BindingImport/web-cache",
      'the account "ada"',
    ]);
  });

  test("an export to others only needs another grant", async () => {
    const world = await World.of(web, owners, exported("data/BindingExport/stock", "Recipe/stock", ["bank"]));
    expect(formatOwnerRequest((await world.plan("data/Database/stock")).forOwner!)).toMatch(
      /add shop to .* BindingExport stock\. This hands over the account "app"/,
    );
  });

  test("an export of a particular account is never taken unasked", async () => {
    const of = (user: string) => [
      recipe(`data/Recipe/${user}`, "Database/stock", { user }),
      exported(`data/BindingExport/${user}`, `Recipe/${user}`),
    ];
    const world = await World.of(web, owners, of("clerk"), of("postgres"));
    await expect(world.plan("data/Database/stock")).rejects.toThrow(
      /"clerk".*"postgres" \(an administrator\).*--user/,
    );
    expect(exportOf(await world.plan("data/Database/stock", "Deployment/web", { user: "clerk" }))).toBe(
      "clerk",
    );
    await expect((await World.of(web, owners, of("postgres"))).plan("data/Database/stock")).rejects.toThrow(
      "the default account",
    );
    await world.apply(granted);
    expect(exportOf(await world.plan("data/Database/stock"))).toBe("stock");
  });

  test("a caller who cannot look never guesses: a trial import tells, or the owner is asked", async () => {
    const world = Object.assign(await World.of(web, granted), { forbidden: ["data"] });
    expect(await world.plan("data/Cache/stock", "Deployment/web", {}, true)).toEqual({
      unknownExports: expect.arrayContaining(["stock"]),
    });
    expect((await world.plan("data/Database/stock")).forOwner?.handover).toContain("Default: the owner");
    await world.apply([
      object("BindingImport/trial", { spec: { from: { namespace: "data", name: "stock" } } }),
    ]);
    expect(exportOf(await world.plan("data/Database/stock"))).toBe("stock");
    expect(exportOf(await world.plan("data/Cache/stock"))).not.toBe("stock");
  });
});
