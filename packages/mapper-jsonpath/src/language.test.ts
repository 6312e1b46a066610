import { defineMapper, z } from "@svcbind/mapper-sdk";
import { testMapper } from "@svcbind/mapper-sdk/testing";
import { describe, expect, test } from "vitest";
import { isLike } from "./conditions.js";
import mapper from "./index.js";

const service = {
  apiVersion: "example.com/v1",
  kind: "Database",
  metadata: { name: "db", namespace: "shop" },
  spec: {
    on: true,
    off: false,
    engine: "aurora-mysql",
    odd: "a && b",
    args: ["--tls", "--requirepass=a=b", "-port", "1"],
    users: [{ name: "app" }, { name: "ops" }],
    settings: { "db/port": 1 },
  },
};
const login = { id: "login", apiVersion: "v1", kind: "Secret", name: "login" };
const objects = [
  {
    apiVersion: "v1",
    kind: "Secret",
    metadata: { name: "login" },
    stringData: {
      pw: " hunter2\n",
      users: "- {name: alice, pw: 0123}\n- {name: bobby, pw: x}",
      bad: "[hunter2",
    },
  },
];
const run = (spec: Record<string, unknown>) => testMapper(mapper, { service, objects, spec });
const valueOf = async (variable: object, path = ".variables.x") => {
  const { entries, message } = await run({
    sources: [login],
    variables: [{ name: "x", ...variable }],
    mappings: [{ name: "out", path }],
  });
  return entries.out ?? message;
};

test.each([
  [".spec.on && .spec.off", false],
  [".spec.off || .spec.on", true],
  [".spec.on || .spec.off && .spec.absent", true],
  [".spec.off && .spec.on || .spec.absent", false],
  ["!.spec.off && !.spec.absent", true],
  ['!.spec.engine == "aurora-mysql"', false],
  ['.spec.odd == "a && b"', true],
  ['.spec.engine like "aurora-*" && .spec.on', true],
  ['.spec.args[*] like "--req*"', true],
  ['.spec.absent like "*"', false],
  ['.spec.users[?(@.name=="ops")] && .spec.on', true],
])("the condition %s is %s", async (when, holds) => {
  const { entries, ready } = await run({ mappings: [{ name: "out", value: "yes", when }] });
  expect([ready, "out" in entries]).toEqual([true, holds]);
});

test("a pattern agrees with a regular expression on all short texts", () => {
  const words = (letters: string[], length: number): string[] =>
    length === 0
      ? [""]
      : ["", ...words(letters, length - 1).flatMap((word) => letters.map((each) => word + each))];
  const wrong = words(["a", "b", "*", "?"], 4).flatMap((pattern) => {
    const expected = new RegExp(`^${pattern.replaceAll("?", ".").replaceAll("*", ".*")}$`);
    return words(["a", "b", "*"], 4).filter((text) => isLike(text, pattern) !== expected.test(text));
  });
  expect(wrong).toEqual([]);
});

test.each([
  [" a b\r\n", { convert: "trim" }, "a b"],
  ["db-app.v2", { convert: "objectName" }, "db-app.v2"],
  ["db-Shop_app.v2_", { convert: "objectName" }, "db-shop-app-v2"],
  ["db-.a--b", { convert: "objectName" }, "db-a-b"],
  ["Orders.EU", { convert: "serviceName" }, "orderseu"],
  ["1st_Big Cluster 2", { convert: "serviceName" }, "st-bigcluster"],
  ["/tls/ca.crt", { afterLast: "/" }, "ca.crt"],
  ["b", { lookup: { a: "1", b: "2" } }, "2"],
  ["constructor", { lookup: { a: "1" } }, "none"],
  ["{cluster}-x", { replace: "{cluster}", withPath: ".metadata.name" }, "db-x"],
])("%j under %j is %j", async (value, edit, expected) => {
  expect(await valueOf({ value, transform: [edit], default: "none" })).toBe(expected);
});

test.each([
  ["yaml", "# port: 1\r\nnet:\r\n  port: 27018 # moved\r\n", ".net.port", "27018"],
  ["yaml", "{ pw: 1e3 }", ".pw", "1e3"],
  ["ini", "# vhost = a\nlog.level = x\nvhost = b # note\n", ".vhost", "b"],
  ["env", "#A=0\nexport A=\"1\"\r\nexport A='p#$\\n' \r\n", ".A", "p#$\\n"],
  ["conf", '# requirepass a\n  requirepass "b c"\n', ".requirepass", "b c"],
  ["url", "[2001:db8::7]:9094", ".host", "2001:db8::7"],
  ["url", "https://a.example.test:443/b", ".port", "443"],
  ["url", "mongodb+srv://u:p@h/a%20b?tls=true", ".path", "a b"],
])("%s reads %j", async (parse, value, path, expected) => {
  expect(await valueOf({ value, parse }, `.variables.x${path}`)).toBe(expected);
});

test("a list of arguments gives its flags, and a map gives a computed field", async () => {
  expect(JSON.parse(await valueOf({ path: ".spec.args", parse: "flags" }))).toEqual({
    tls: "true",
    requirepass: "a=b",
    port: "1",
  });
  expect(await valueOf({ path: ".spec.settings", field: "{.metadata.name}/port" })).toBe("1");
});

test("$name stands for a variable within expressions, and stays text elsewhere", async () => {
  const { entries, message } = await run({
    variables: [
      { name: "a", value: "$a" },
      { name: "users", path: ".spec.users" },
    ],
    sources: [{ id: "login", name: "login", inherit: true }],
    mappings: [
      { name: "pw", path: '$a-{$a}-{"}$a"}-{$users[1].name}-{$.kind}', when: '$a == "$a"' },
      { name: "bad", path: ".spec.absent", optional: true },
    ],
  });
  expect(entries, message).toMatchObject({ pw: "$a-$a-}$a-ops-Database", bad: "[hunter2" });
});

describe("a variable from a Secret's data", () => {
  const password = { name: "pw", source: "login", key: "pw", transform: [{ convert: "trim" }] };
  const copy = { name: "copy", path: "{.variables.pw}!" };

  test("reaches entries and conditions", async () => {
    const mappings = [
      { name: "a", path: ".variables.copy", when: '.variables.pw like "hunter?"' },
      { name: "b", source: "login", key: "pw", transform: [{ convert: "trim" }] },
    ];
    const { entries } = await run({ sources: [login], variables: [password, copy], mappings });
    expect(entries).toEqual({ a: "hunter2!", b: "hunter2" });
  });

  test.each([
    { variables: [{ name: "x", fail: "{.variables.copy}" }] },
    { variables: [{ name: "y", path: "$pw" }, { fail: "{$y}" }] },
    { variables: [{ name: "x", fail: "{.variables}" }] },
    {
      variables: [
        { name: "y", path: "..pw" },
        { name: "x", fail: "{.variables.y}" },
      ],
    },
    {
      variables: [
        { name: "y", value: "a", transform: [{ replace: "a", withPath: ".variables.pw" }] },
        { name: "x", fail: "{.variables.y}" },
      ],
    },
    { variables: [{ name: "x", source: "login", key: "bad", parse: "yaml" }] },
    {
      variables: [
        { name: "y", source: "login", key: "users", parse: "yaml" },
        { name: "x", choose: { from: ".variables.y" } },
      ],
    },
    { sources: [{ ...login, id: "next", name: "{.variables.pw}" }] },
    { mappings: [{ name: "x", source: "login", key: "{.variables.pw}" }] },
  ])("reaches no message: %j", async ({ variables = [], sources = [], mappings }) => {
    const { ready, message } = await run({
      sources: [login, ...sources],
      variables: [password, copy, ...variables],
      mappings,
    });
    expect(ready).toBe(false);
    expect(message).not.toMatch(/hunter|alice/);
  });
});

test.each([
  ["shop", "Mapped"],
  ["{.spec.absent}", "Mapped"],
  ["vault", "SourceElsewhere"],
])("a reference to the namespace %s is %s, though there is a namesake here", async (namespace, reason) => {
  expect(
    await run({ sources: [{ ...login, namespace }], mappings: [{ name: "pw", source: "login", key: "pw" }] }),
  ).toMatchObject({ reason });
});

describe("as a step", () => {
  async function step(spec: object, kept: Record<string, string> = {}, parameters = {}) {
    const chosen: Record<string, string> = {};
    const choices = { kept, keep: (parameter: string, name: string) => void (chosen[parameter] = name) };
    const recipe = defineMapper({
      apiVersion: "example.com/v1",
      kind: "Runner",
      spec: z.object({}),
      bindingOptional: true,
      runsSteps: true,
      map: ({ runStep }) => runStep(mapper, { spec, parameters, choices }),
    });
    return { ...(await testMapper(recipe, { service, objects })), chosen };
  }
  const user = {
    name: "user",
    choose: { from: ".spec.users", prefer: ['.name == "ops"'], parameter: "user" },
  };
  const spare = { name: "user", choose: { fallbacks: ["root"], parameter: "user" } };

  test.each([
    [{}, {}, "ops"],
    [{ user: "app" }, {}, "app"],
    [{ user: "root" }, {}, "root"],
    [{ user: "gone" }, { user: "app" }, "app"],
  ])("with %j kept and the parameters %j, %s is chosen", async (kept, parameters, name) => {
    const { chosen, message } = await step({ variables: [user, spare] }, kept, parameters);
    expect(chosen, message).toEqual({ user: name });
  });

  test.each([
    [[user]],
    [[user, spare]],
    [[{ ...user, default: "root" }]],
    [[user, { name: "user", value: "root" }]],
  ])("nothing takes the place of a kept choice that is gone: %j", async (variables) => {
    expect(await step({ variables }, { user: "gone" })).toMatchObject({ reason: "ChoiceGone", chosen: {} });
  });

  test("advice names only what the recipe's user can do", async () => {
    const absent = { ...login, name: "absent" };
    for (const spec of [
      { sources: [absent] },
      { sources: [login], mappings: [{ name: "x", source: "login", key: "absent" }] },
      { mappings: [{ name: "x", path: ".spec.absent" }] },
    ]) {
      const { message } = await step(spec);
      expect(message).toContain("wait for the operator");
      expect(message).not.toContain("optional");
    }
    expect((await step({ sources: [{ ...absent, advice: "ask for {.metadata.name}" }] })).message).toContain(
      "ask for db",
    );
  });
});
