import { testMapper } from "@svcbind/mapper-sdk/testing";
import { expect, test } from "vitest";
import mapper from "./index.js";

const object = (kind: string, name: string, fields: object) => ({
  apiVersion: "example.com/v1",
  kind,
  metadata: { name },
  ...fields,
});
const service = object("Database", "db", {
  spec: {
    server: "big",
    empty: "",
    tls: false,
    owners: { books: "My_User", logs: "audit" },
    users: [{ name: "root", admin: true }, { name: "app" }, { name: "app" }],
  },
});
const objects = [
  object("Server", "big", { spec: { login: "creds" } }),
  { apiVersion: "v1", kind: "Secret", metadata: { name: "creds" }, stringData: { pw: "one" } },
];
const run = (spec: Record<string, unknown>) => testMapper(mapper, { service, objects, spec });
const variable = (...variables: object[]) =>
  run({
    variables: variables.map((each) => ({ name: "x", ...each })),
    mappings: [{ name: "out", path: ".variables.x" }],
  });

test.each([
  [[{ path: ".spec.absent" }, { path: ".spec.empty" }, { value: "last" }], "last"],
  [[{ value: "a", when: ".spec.tls" }, { value: "b", unless: '.spec.server == "big"' }, { value: "c" }], "c"],
  [
    [
      {
        path: ".spec.owners.books",
        transform: [{ convert: "dnsName" }, { replace: "-", with: "." }, { after: "." }],
      },
    ],
    "user",
  ],
  [[{ choose: { from: ".spec.users", where: [".admin"] } }], "root"],
  [[{ choose: { from: ".spec.users", prefer: [".absent", '.name != "root"'] } }], "app"],
  [[{ choose: { from: ".spec.owners", where: ['.value == "audit"'] } }], "logs"],
  [[{ choose: { from: ".spec.absent", fallbacks: ["{.spec.absent}", "{.metadata.name}"] } }], "db"],
])("%j gives %s", async (variables, expected) => {
  const { entries, message } = await variable(...variables);
  expect(entries.out, message).toBe(expected);
});

test.each([
  [{ choose: { from: ".spec.users" } }, "ChoiceAmbiguous", "one of: root, app"],
  [{ choose: { from: ".spec.absent" } }, "ChoiceNotFound", "no x to choose"],
  [{ path: ".spec.absent" }, "ValueNotFound", ".spec.absent"],
  [{ fail: "{.metadata.name} is too old" }, "ServiceUnsupported", "db is too old"],
  [
    { value: "a".repeat(200), transform: Array(8).fill({ replace: "a", with: "a".repeat(200) }) },
    "LimitExceeded",
    "steps",
  ],
])("%j fails with %s", async (given, reason, message) => {
  expect(await variable(given)).toMatchObject({ reason, message: expect.stringContaining(message) });
});

test("a source is found through another source, and a default stands in for a missing field", async () => {
  const sources = [
    { id: "server", apiVersion: "example.com/*", kind: "Server", name: "{.spec.server}" },
    { id: "login", apiVersion: "v1", kind: "Secret", source: "server", name: "{.spec.login}" },
  ];
  const mappings = [
    { name: "password", source: "login", key: "pw" },
    { name: "port", path: ".spec.port", default: "5432" },
  ];
  expect((await run({ sources, mappings })).entries).toEqual({ password: "one", port: "5432" });
});
