import { testMapper } from "@svcbind/mapper-sdk/testing";
import Handlebars from "handlebars";
import { expect, test } from "vitest";
import mapper from "./index.js";

const json = {
  list: ["a", "b"],
  map: { x: { n: 12345678 }, y: { n: 0.5 } },
  no: false,
  nothing: null,
  none: [],
  yes: true,
  zero: 0,
};
const entries = {
  default: "shadowed",
  empty: "",
  host: "db",
  json: JSON.stringify(json),
  "my-key": "é😀",
  password: `hunter2&<="'`,
  tls: "false",
  "tls.crt": "PEM",
};
const run = (value: string, given: Record<string, string | Buffer> = entries) =>
  testMapper(mapper, { spec: { mappings: [{ name: "out", value }] }, entries: given });
const inJson = (body: string) => `{{#with (fromJson json)}}${body}{{/with}}`;

test.each([
  "{{host}}:{{password}} {{{password}}} {{&password}}",
  'é {{my-key}} {{[tls.crt]}} {{"tls.crt"}} {{this.host}} {{./host}} {{@root.host}} {{lookup this "host"}}',
  "{{#if empty}}1{{else if tls}}2{{else}}3{{/if}}{{#unless empty}}4{{/unless}}",
  "{{#with host as |h|}}{{h}}{{this}}{{../tls}}{{/with}}{{#with empty}}1{{else}}2{{/with}}",
  "{{#each this}}{{@index}}{{@key}}={{.}}{{#if @first}}!{{/if}}{{#unless @last}},{{/unless}}{{/each}}",
  "a\n  {{#if host}}\n  b\n  {{/if}}\n {{~host~}} \n{{! note }}{{!-- }} --}}\\{{host}}",
  "{{#host}}{{.}}{{/host}}{{#empty}}1{{/empty}}{{^empty}}2{{/empty}}{{#with this}}{{#with host}}{{../tls}}{{/with}}{{/with}}",
  inJson("{{#each map as |v k|}}{{k}}{{v.n}}{{#each ../list}}{{@../key}}{{@key}}{{../n}}{{/each}}{{/each}}"),
  inJson(
    "{{#list}}{{@index}}{{.}}{{/list}}{{^none}}1{{/none}}{{#yes}}{{zero}}{{/yes}}{{#no}}3{{else}}4{{/no}}",
  ),
  inJson(
    "{{list.length}}{{list.[1]}}{{lookup list 0}}{{#if zero}}1{{/if}}{{#with zero}}2{{/with}}{{#each none}}{{else}}3{{/each}}",
  ),
])("%j renders as Handlebars' own runtime does", async (template) => {
  const reference = Handlebars.compile(template, { noEscape: true })(entries, {
    helpers: { fromJson: (text: string) => JSON.parse(text) },
  });
  expect((await run(template)).entries.out).toBe(reference);
});

test.each([
  ["{{int 1}}{{int 2}}", "12"],
  ["{{default}}", "shadowed"],
  ['{{default "5432" (index this "port")}} {{hasKey this "port"}}', "5432 false"],
  ['{{#if (eq tls "true")}}s{{else}}plain{{/if}}', "plain"],
  ["{{uriescape password}} {{b64enc host}} {{upper my-key}}", "hunter2%26%3C%3D%22%27 ZGI= É😀"],
  ['{{join "é" (splitList "," "a,b")}}{{nindent 2 host}}{{toJson (dict "a" 1)}}', 'aéb\n  db{"a":1}'],
  ["{{or host missing}}", "db"],
])("%j gives %j", async (template, output) => {
  expect((await run(template)).entries.out).toBe(output);
});

test("bytes that are not UTF-8 survive, under any key", async () => {
  const bytes = Buffer.from([0xff, 0, 0xc3]);
  const result = await run("{{__proto__}}", Object.fromEntries([["__proto__", bytes]]));
  expect(result.bytes.out).toEqual(bytes);
});

const loops = (body: string) => "{{#each @root}}".repeat(12) + body + "{{/each}}".repeat(12);

test.each([
  ["a\n  {{missing}}", "TemplateFailed", 'mapping "out", line 2, column 5: no key "missing"'],
  ["{{upper missing}}", "TemplateFailed", 'no key "missing"'],
  ["{{#if missing}}{{/if}}", "TemplateFailed", 'no key "missing"'],
  ["{{constructor}}", "TemplateFailed", 'no key "constructor"'],
  ["{{host.length}}", "TemplateFailed", 'no key "length"'],
  ["{{tls.crt}}", "TemplateFailed", "[tls.crt]"],
  ['{{lookup this "nope"}}', "TemplateFailed", 'no key "nope"'],
  ["{{lookup this (upper password)}}", "TemplateFailed", "no such key"],
  ["{{this}}", "TemplateFailed", "cannot print"],
  [inJson("{{nothing}}"), "TemplateFailed", "cannot print"],
  ['{{required "set it" empty}}', "TemplateFailed", "set it"],
  ["{{fail (upper password)}}", "TemplateFailed", "withheld"],
  ["{{log password}}", "InvalidTemplate", 'unknown helper "log"'],
  ["{{> other}}", "InvalidTemplate", "partials"],
  ['{{#*inline "p"}}x{{/inline}}', "InvalidTemplate", "decorators"],
  ["x\n{{host}", "InvalidTemplate", "line 2, column 7"],
  ["\n{{#if host}}{{/each}}", "InvalidTemplate", "line 2, column 4"],
  ["{{!-- open", "InvalidTemplate", "unclosed comment"],
  [loops(""), "LimitExceeded", "step limit"],
  [loops("x".repeat(1000)), "LimitExceeded", "output size limit"],
  ["{{indent 999999999 host}}", "LimitExceeded", "value size limit"],
  [`{{not ${"(not ".repeat(5000)}`, "LimitExceeded", "nesting limit"],
  [`{{#if a}}${"{{else if a}}".repeat(5000)}`, "LimitExceeded", "nesting limit"],
  ["x".repeat(300_000), "LimitExceeded", "source size limit"],
])("refusal %# has its reason and cause, and no value", async (template, reason, cause) => {
  const result = await run(template);
  expect(result).toMatchObject({ ready: false, reason, message: expect.stringContaining(cause) });
  expect(result.message).not.toMatch(/hunter2/i);
});

test.each([
  ['{{ get (fromYaml doc) "pin" }}', "48151623"],
  ['{{ lookup (urlParse url) "hostname" }}', "db"],
  ['{{ regexReplaceAll ":[0-9]+" url "" }}', "pg://db/a%20b"],
  ["{{ uriunescape url }}", "pg://db:5432/a b"],
  ["{{ trunc 2 url }}{{ substr 5 7 url }}", "pgdb"],
  ['{{ join "," (sortAlpha (keys (fromYaml doc))) }}', "none,pin"],
  ["{{ toYaml (fromJsonArray list) }}", "- 1\n- a"],
])("the helper in %s gives what the Go function does", async (value, expected) => {
  const entries = { doc: "pin: 48151623\nnone:", url: "pg://db:5432/a%20b", list: '[1, "a"]' };
  const result = await testMapper(mapper, { spec: { mappings: [{ name: "out", value }] }, entries });
  expect(result.entries.out, result.message).toBe(expected);
});
