import {
  binding,
  deployment,
  mapper,
  MAPPING,
  object,
  refTo,
  secret,
  withMetadata,
} from "../../../packages/cli/test/render.js";

const words = (text: string) => text.split(" ");

/** What may follow `v: ` in a document. kubectl decides what each means. */
export const YAML_VALUES = [
  ...words("y Y yes Yes YES yEs n N no NO on On OFF oFF true TRUE tRue ~ null Null NULL nULL 'yes' = <<"),
  ...words("0 -0 +1 017 -017 089 0o17 0O17 0x1F 0X_f -0x1f 0b101 0b2 1_000 _1 1_ 1:30 190:20:30.15 1,000"),
  ...words("1.0 1. .5 +.5 -.5e1 ._5 .5_0 1e3 1E+3 1e 1e999 1e21 1e20 1e-7 -0.0 1.2.3 .Nan +.nan 0x1p3"),
  ...words(
    "9007199254740993 -9223372036854775808 9223372036854775807 9223372036854775808 123456789012345678901234",
  ),
  ...words("2001-01-01 2001-12-14T21:59:43.10-05:00 2001-1-1"),
  "",
  "!!timestamp 2001-01-01",
  "!!binary aGk=",
  "!!binary |\n  w6k=\n",
  "[!!str 1, !!int '12', !!float 1, !!bool yes, !!null '', ! 12, !own 12, !!set {a}, !!omap [a: 1]]",
  "{a: 1, a: 2}",
  "{a: {b: 1}, a: {c: 2}}",
  "{y: a, 0x10: b, 1.10: c, 1e7: d, 3.141592653589: e, 0.00001: f, 2001-01-01: g, 9007199254740993: h}",
  "{__proto__: {a: 1}, constructor: 2, toJSON: 3}",
  "[&a {k: 1, l: 1}, &b {k: 2, m: 2}, {<<: *a, k: 3}, {k: 3, <<: *a}, {<<: [*a, *b]}, {'<<': *a}, {<<: {__proto__: 1}}]",
  "[&a 1, &b [*a], &a 2, *a, *b, {*a : x}]",
  "{a:1, b, 'c':2}",
  "[a: 1, b]",
  "[\n1,\n{a:\n2}\n]",
  '"folded\nat the margin"',
  "'it''s\n\n  here'#comment",
  '"\\x41\\u00e9\\U0001F600\\e\\0\\N\\_\\L\\\n  joined"',
  "plain\n  continued # comment",
  "a#b",
  "|+\n  kept\n\n",
  "|-\n  ---\n  \ttab\n",
  ">\n  folded\n  text\n\n    deeper\n",
  "|2\n    indented",
  "\t1\t# tabs",
  "\n? a\n: 1",
  "\n- - 1\n  -\n- a:",
];

/** Whole files. */
export const YAML_FILES = [
  '{"apiVersion":"a.example/v1","kind":"X","metadata":{"name":"a"},"v":[1.0,1e3,"\\/\\ud83d\\ude00\\ud83d}\\"{",9007199254740993]}{"apiVersion":"a.example/v1",\n\t"kind":"X","metadata":{"name":"b"},"v":{"<<":{"a":1},"b":1,"b":2}}',
  '{"apiVersion":"a.example/v1","kind":"X","metadata":{"name":"a"}}\n---\n{apiVersion: a.example/v1, kind: X, metadata: {name: b},}',
  "apiVersion: a.example/v1\nkind: XList\nitems:\n- metadata: {name: a}\n- {apiVersion: a.example/v1, kind: Z, metadata: {name: b}}",
  "---\r\n--- # none\r\nnull\r\n---\r\napiVersion: a.example/v1\r\nkind: X\r\nmetadata: {name: a}\r\nv: |\r\n  a\r\n  b",
];

/** Values that neither reads. */
export const BAD_YAML_VALUES = [
  ".inf",
  "*none",
  "&a [*a]",
  "{~: 1}",
  "{[a]: 1}",
  "{<<: 1}",
  "!!int a",
  "!!binary a",
  "a: b",
  "@a",
  '"\\q"',
  "[1",
  "\x01",
  "1\n--- {}",
];

const [db, app] = [secret("a", {}), deployment("a")];
const data = (entries: object, fields: object = {}) =>
  object("v1", "Secret", "a", { data: entries, ...fields });
const configMap = (fields: object) => object("v1", "ConfigMap", "a", fields);
const paths = (...mappings: unknown[]) => mapper("JSONPath", "a", db, { mappings });
const typed = (spec: object) => mapper("TypeProvider", "a", db, spec);
const source = (id: number) => ({ id: `s${id}`, ...refTo(db) });
const sources = (count: number) =>
  mapper("JSONPath", "a", db, { sources: Array.from({ length: count }, (_, id) => source(id)) });
const bound = binding("a", db, app);

export const VALID_OBJECTS = {
  "base64 over lines": data({ a: "aG\nk=\r\n", b: "", c: null, d: "aGl=" }),
  "a null in stringData": secret("a", { a: null }),
  "odd keys": secret("a", { ".a": "", "-": "", "a..b": "", constructor: "" }),
  "a TLS Secret": data({ "tls.crt": "" }, { type: "kubernetes.io/tls", stringData: { "tls.key": "" } }),
  "binary data": configMap({ data: { a: "x" }, binaryData: { b: "/w==" } }),
  "nulls in metadata": withMetadata(db, { creationTimestamp: null, annotations: null, labels: { a: "" } }),
  "capitals in an annotation's domain": withMetadata(db, { annotations: { "Example.com/A": "" } }),
  "a role's name": object("rbac.authorization.k8s.io/v1", "Role", "system:A"),
  "a null for a default": typed({ type: "a", provider: null, inherit: null }),
  "253 characters beyond 16 bits": typed({ type: "😀".repeat(253) }),
  "an incomplete status": { ...typed({ type: "a" }), status: { conditions: [{ type: "Ready" }] } },
  "an empty constant": paths({ name: "a", value: "" }),
  "a path that does not parse": paths({ name: "a", path: "{" }),
  "16 sources": sources(16),
  "a template": mapper("GoV1Template", "a", db, { mappings: [{ name: "a", template: "{{" }] }),
  v1beta1: { ...bound, apiVersion: "servicebinding.io/v1beta1" },
  "a name and a selector": binding("a", db, app, { workload: { ...refTo(app), selector: {} } }),
};

export const INVALID_OBJECTS = {
  "a number in stringData": secret("a", { port: 5432 }),
  "a boolean in a ConfigMap": configMap({ data: { a: true } }),
  "base64 with no padding": data({ a: "aGk" }),
  "base64 with a space": data({ a: "aG k=" }),
  "base64 for URLs": data({ a: "_-8=" }),
  "padding in the middle": data({ a: "aA==aA==" }),
  "a slash in a key": secret("a", { "a/b": "" }),
  "a key that begins with two dots": secret("a", { "..a": "" }),
  "a Secret past 1 MiB": secret("a", { a: "x".repeat(2 ** 20 + 1) }),
  "a TLS Secret with no key": data({ "tls.crt": "" }, { type: "kubernetes.io/tls" }),
  "a key in data and binaryData": configMap({ data: { a: "" }, binaryData: { a: "" } }),
  stringdata: object("v1", "Secret", "a", { stringdata: {} }),
  "a kind in lower case": { ...db, kind: "secret" },
  "capitals in a name": withMetadata(bound, { name: "A" }),
  "a name of 254 characters": withMetadata(bound, { name: "a".repeat(254) }),
  "no name": { ...bound, metadata: {} },
  "a number as a label": withMetadata(app, { labels: { a: 1 } }),
  "a space in a label": withMetadata(app, { labels: { a: "b c" } }),
  "a space in an annotation's key": withMetadata(app, { annotations: { "a b": "" } }),
  "unknown metadata": withMetadata(bound, { label: {} }),
  "no spec": object(MAPPING, "JSONPath", "a"),
  "an unknown field": paths({ name: "a", value: "", optinal: true }),
  "an unknown field that is null": typed({ type: "a", other: null }),
  "an unknown field in the status": { ...bound, status: { other: 1 } },
  "text for a boolean": typed({ type: "a", inherit: "true" }),
  "neither type nor provider": typed({}),
  "an empty type": typed({ type: "" }),
  "254 characters": typed({ type: "é".repeat(254) }),
  "a path and a value": paths({ name: "a", path: ".a", value: "" }),
  "a repeated entry": paths({ name: "a", value: "" }, { name: "a", value: "" }),
  "a null in a list": paths(null),
  "17 sources": sources(17),
  "an unknown version": { ...bound, apiVersion: "servicebinding.io/v1alpha1" },
  "an unknown kind": object(MAPPING, "Nothing", "a"),
  "application in the new kind": binding("a", db, app, { application: refTo(app) }),
};
