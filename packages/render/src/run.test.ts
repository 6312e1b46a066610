import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { binding, deployment, folderWith, object, run, secret } from "../test/support.js";

const SECRET = "apiVersion: v1\nkind: Secret\nmetadata:\n  name: db\n";
const MAPPER = `apiVersion: mapping.service.binding/v1alpha2
kind: TypeProvider
metadata:
  name: db
spec:
  service: {apiVersion: v1, kind: Secret, name: db}
  type: mysql
`;
const SOURCE = `${SECRET}stringData:\n  password: |\n    pä55\n    wörd\n`;
const CLEAN = `${SOURCE}---\n${MAPPER}`;

describe("a file gives the clean one's result", () => {
  const indented = (text: string) => `- ${text.trimEnd().replaceAll("\n", "\n  ")}\n`;
  test.each<[string, string | Buffer]>([
    ["with CRLF", CLEAN.replaceAll("\n", "\r\n")],
    ["with a byte-order mark", `\uFEFF${CLEAN}`],
    ["joined from files with byte-order marks", `\uFEFF${SOURCE}\uFEFF---\n${MAPPER}`],
    ["in UTF-16, as PowerShell saves it", Buffer.from(`\uFEFF${CLEAN}`, "utf16le")],
    [
      "with empty documents and comments",
      `# top\n---\n---\n${SOURCE}--- # next\n# none\n---\n${MAPPER}...\n---`,
    ],
    ["as a List", `apiVersion: v1\nkind: List\nitems:\n${indented(SOURCE)}${indented(MAPPER)}`],
    [
      "with data in place of stringData",
      `${SECRET}data:\n  password: |\n    cMOkNTUK\n    d8O2cmQK\n---\n${MAPPER}`,
    ],
    ["with no space before a comment", CLEAN.replace("type: mysql", 'type: "mysql"#comment')],
    ["with nulls", CLEAN.replace("  type: mysql", "  type: mysql\n  provider:\n  inherit: ~\nstatus:")],
  ])("%s", async (_, text) => {
    const { stdout, entries } = await run(CLEAN);
    expect(entries("db-typeprovider")).toEqual({ password: "pä55\nwörd\n", type: "mysql" });
    expect(await run(text)).toMatchObject({ code: 0, stdout, stderr: "" });
  });
});

describe("an error names the line, the field and the fix", () => {
  test.each([
    ["type: mysql", "typ: mysql", "7: spec.typ: unknown field; did you mean type?"],
    [
      "type: mysql",
      "colour: red",
      "7: spec.colour: unknown field; choose from type, provider, service, inherit",
    ],
    ["  type: mysql", "type: mysql", "7: type: unknown field; indent it under spec"],
    ["  service:", "  servce:", "6: spec.servce: unknown field; did you mean service?"],
    ["  name: db\n", "  name: db\n  lables: {}\n", "5: metadata.lables: unknown field; did you mean labels?"],
    [", name: db}", "}", "6: spec.service.name: is required"],
    ["mysql", "no", "7: spec.type: must be text, but YAML reads it as true or false; put it in quotes"],
    ["  type: mysql\n", "", "5: spec: set type, provider or both"],
    ["apiVersion: m", "apiversion: m", "1: apiversion: unknown field; did you mean apiVersion?"],
    [
      "TypeProvider",
      "Typeprovider",
      "2: kind: mapping.service.binding/v1alpha2 has no Typeprovider; did you mean TypeProvider?",
    ],
    [
      "v1alpha2",
      "v1",
      "1: apiVersion: mapping.service.binding/v1 has no TypeProvider; did you mean mapping.service.binding/v1alpha2?",
    ],
    [
      "service.binding",
      "servicebinding",
      "1: apiVersion: mapping.servicebinding/v1alpha2 has no TypeProvider; did you mean mapping.service.binding/v1alpha2?",
    ],
    ["apiVersion: m", "%YAML 1.1\n---\napiVersion: m", "1: kubectl refuses a % directive; remove this line"],
    [
      "apiVersion: m",
      "```yaml\napiVersion: m",
      "1: is not valid YAML or JSON: this is a Markdown fence; remove it, and the one that closes it",
    ],
    [
      "apiVersion: m",
      "// note\napiVersion: m",
      "1: is not valid YAML or JSON: neither has // or /* comments; remove this one, or begin it with #",
    ],
    [
      "kind: T",
      "kind:\u00a0T",
      "2: is not valid YAML or JSON: this line has a no-break space, as text from a web page does; type a plain one",
    ],
    ["  type", "\ttype", "7: is not valid YAML or JSON: a tab indents this line; use spaces"],
    [
      "mysql",
      "{{ .Values.type }}",
      "7: spec.type: has a key that is a map or a list; if this is a template, render it first, or put it in quotes",
    ],
  ])("%j as %j", async (from, to, message) => {
    expect(await run(MAPPER.replace(from, to))).toMatchObject({
      code: 2,
      stdout: "",
      stderr: `error: standard input:${message}\n`,
    });
  });

  test("in a later document, and in a List's item", async () => {
    const list =
      '{"apiVersion": "v1", "kind": "List", "items": [\n{"apiVersion": "v1", "kind": "Secret",\n"metadata": {"name": 1}}]}';
    expect((await run(`${CLEAN}---\n${list}`)).stderr).toMatch(
      /^error: standard input:20: metadata.name: must be text/,
    );
  });

  test("for text that is not UTF-8", async () => {
    expect((await run(Buffer.from(CLEAN, "latin1"))).stderr).toMatch(
      /^error: standard input: .*save the file as UTF-8/,
    );
  });

  test("another project's ServiceBinding is no mistake", async () => {
    const other = "apiVersion: services.cloud.sap.com/v1\nkind: ServiceBinding\nmetadata: {name: x}\n";
    expect(await run(`${CLEAN}---\n${other}`)).toMatchObject({ code: 0, stderr: "" });
  });
});

describe("standard error", () => {
  test.each([
    "stringData:\n  p: 4815162342",
    "data:\n  p: hunter2",
    "stringData: hunter2",
    "stringData:\n  p:hunter2",
    "stringData: {p:hunter2}",
    "stringData: {p:hunter2, p:hunter2}",
    "stringData: [hunter2]",
    "stringData:\n  p: *hunter2",
    "stringData:\n  p: !hunter2",
    "stringData:\n  p: !a!hunter2",
    "stringData:\n  p: @hunter2",
    "stringData:\n  p: |hunter2",
    "stringData:\n  p: {hunter2}",
    "stringData:\n  p: {hunter2: *a}",
    "stringData:\n  p: {hunter2,hunter2}",
    "stringData:\n  p: ]hunter2",
    "stringData:\n  p: a: hunter2",
    'stringData:\n  p: "hunter2',
    'stringData:\n  p: "\\uhunter2"',
    "stringData:\n  p: 'a'hunter2",
    "stringData:\n  p: !!int hunter2",
    "stringData:\n  p: !!binary hunter2",
    "stringData:\n  p: |\n---hunter2",
    "---\nhunter2",
  ])("reports %j without the value", async (rest) => {
    const { stderr } = await run(`${SECRET}${rest}\n`);
    expect(stderr).toMatch(/standard input:\d/);
    expect(stderr).not.toMatch(/hunter|4815162342/);
  });

  test.each([
    ["a key", MAPPER.replace("  name: db\n", '  name: db\n  labels: {"\\e[2J\\x9b\\u202e\\r": x}\n')],
    ["a kind", MAPPER.replace("TypeProvider", '"\\e[2J\\x9b\\u202e\\n"')],
    ["a condition", MAPPER.replace("kind: Secret", 'kind: "\\e[2J\\x9b\\u202e"')],
  ])("escapes control characters in %s", async (_, text) => {
    expect((await run(text)).stderr).toMatch(/^[ -~]*\\u001b\[2J\\u009b\\u202e[ -~]*\n$/);
  });

  test("says that a repeated key hides the first", async () => {
    const { code, stderr } = await run(`${CLEAN}  type: redis\n`);
    expect([code, stderr]).toEqual([
      0,
      "warning: standard input:17: spec.type: is also set on line 16, which is ignored\n",
    ]);
  });

  test("stays short", async () => {
    const { stderr } = await run("kind: X\n---\n".repeat(50));
    expect(stderr.trimEnd().split("\n").slice(20)).toEqual(["error: and 30 more"]);
  });
});

describe("limits", () => {
  const laughs = Array.from({ length: 12 }, (_, n) => `a${n + 1}: &a${n + 1} [${`*a${n},`.repeat(9)}]`);
  const nests = Array.from(
    { length: 5 },
    (_, n) => `a${n + 1}: &a${n + 1} ${"[".repeat(90)}*a${n}${"]".repeat(90)}`,
  );
  test.each([
    ["size", "#".repeat(16 * 2 ** 20 + 1), "limit of 16 MiB"],
    ["nested brackets", `a: ${"[".repeat(1e6)}`, "limit of 200 levels"],
    ["nested blocks", "- ".repeat(1e6), "limit of 200 levels"],
    ["nested JSON", `${'{"a":'.repeat(1e5)}1${"}".repeat(1e5)}`, "limit of 200 levels"],
    ["nesting through aliases", `a0: &a0 x\n${nests.join("\n")}`, "limit of 200 levels"],
    ["aliases of aliases", `a0: &a0 x\n${laughs.join("\n")}`, "aliases expand past"],
    [
      "aliases of a long text",
      `a: &a ${"x".repeat(2 ** 20)}\nb: [${"*a,".repeat(20)}]`,
      "aliases expand past",
    ],
    ["an alias in its anchor", "a: &a [*a]", "inside its own anchor"],
    ["values", `a: [${"1,".repeat(600_000)}]`, "limit of 500000 keys and values"],
  ])("%s", async (_, text, message) => {
    expect(await run(text)).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
  });
});

describe("paths", () => {
  test("a folder's YAML and JSON is read, and with -R its folders'", async () => {
    const folder = folderWith({
      "a.YML": MAPPER,
      "README.md": "# no",
      "._a.yaml": "\0",
      "deep/b.yaml": SOURCE,
    });
    expect((await run("", { filename: [folder] })).code).toBe(1);
    const filename = [folder, join(folder, "a.YML")];
    expect(await run("", { filename, recursive: true })).toMatchObject({ code: 0, stderr: "" });
  });

  test("each unusable one is reported", async () => {
    const folder = folderWith({ "k/kustomization.yaml": "resources: [a.yaml]\n" });
    const { code, stderr } = await run("", { filename: [join(folder, "none"), folder, join(folder, "k")] });
    expect(code).toBe(2);
    expect(stderr).toMatch(/none: no such file or directory\n.*add -R.*\n.*kubectl kustomize.*\n$/);
  });

  test("empty input is an error, as when the command before the pipe failed", async () => {
    expect(await run("# nothing\n")).toMatchObject({
      code: 2,
      stderr: "error: the input holds no objects\n",
    });
  });
});

test("a misspelt annotation and a resource of Service Binding Operator are warned of", async () => {
  const [db, app] = [secret("db", { type: "a" }), deployment("app")];
  const misspelt = binding("db", db, app);
  misspelt.metadata.annotations = { "svcbind.service.binding/envfrom": "DB_" };
  const { code, stderr } = await run([
    db,
    app,
    misspelt,
    object("binding.operators.coreos.com/v1alpha1", "ServiceBinding", "old"),
  ]);
  expect([code, stderr]).toEqual([
    0,
    expect.stringMatching(/did you mean svcbind.service.binding\/env-from\?\n.*Service Binding Operator/),
  ]);
});
