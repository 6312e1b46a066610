import assert from "node:assert/strict";
import { compile, loadFunctions, templateData, TemplateError } from "@svcbind/go-template";
import { NotReady, parseJson } from "@svcbind/kube";
import { Entries } from "@svcbind/mapper-sdk/internal";
import { createAuthority } from "../../../packages/control-plane/src/authority.js";
import { optionsOf } from "../../../packages/core/src/binding/options.js";
import { certificatesIn, privateKeyIn } from "../../../packages/mapper-keystore/src/pem.js";
import { mutate } from "../mutate.js";
import type { FuzzTarget } from "../target.js";

await loadFunctions("fromYaml regexFind");
const { cert, key } = await (await createAuthority()).issue("a");

const rendering = (source: string) => {
  const template = compile(source);
  return (text: string) => template.render(templateData([["text", text]]));
};
const entries = (text: string) => new Entries("a Secret", [["pem", Buffer.from(text)]]);

function cachedJson(text: string) {
  try {
    JSON.parse(text);
  } catch {
    return;
  }
  assert.notEqual(parseJson(text), undefined);
}

/** What reads a value of a Secret or an annotation, each with sound inputs to damage. */
const READERS: Record<string, [(text: string) => unknown, ...string[]]> = {
  yaml: [
    rendering("{{ fromYaml .text | toYaml | fromYaml | toJson }}"),
    "a: &x [1, {b: 'c'}]\nd: *x\ne: |\n  f\n<<: {g: 0x1F, h: ~}\n? i\n: !!str 1e3\n",
  ],
  json: [
    rendering("{{ fromJsonArray .text | toRawJson }}"),
    '[12345678901234567890, -1.5e300, {"a": ["\\ud83d", null]}]',
  ],
  url: [
    rendering("{{ urlParse .text | toJson }}{{ uriunescape .text }}"),
    "pg://u%40:p@[::1%25a]:5432/a%2Fb?c=d#e",
    "jdbc:x://a:1,b:2",
  ],
  pattern: [
    rendering('{{ regexReplaceAll .text "aab é\\xff-ab" "${1}$0" }}'),
    "(?i)^(a+|\\pL{2,5})*?\\b[^b-d]$|(?P<n>.)",
  ],
  bundle: [rendering("{{ pemCertificates .text }}{{ pemPrivateKey .text }}"), `${cert}\n${key}`],
  certificates: [(text) => certificatesIn(entries(text), "pem"), `${cert}\n${cert}`],
  key: [(text) => privateKeyIn(entries(text), "pem"), key],
  files: [(text) => optionsOf({ "svcbind.service.binding/files": text }), "a.yml=/app/a.yml, b=/b\nc=/c/d"],
  cache: [cachedJson, '{"a": [9007199254740993, "12345678901234567890\\"", -0, 1e400], "__proto__": {}}'],
};

const TOKENS =
  String.raw`[ ] { } ( ) : , - ? * & ! | > % @ / \ " ' # = + .. {999} --- ----- 99999999999999999999`
    .split(" ")
    .concat("\n", "  ", "\0", "é");

export default {
  /** The reader's name on one line, and then the text. */
  generate(random) {
    const [name, [, ...sound]] = random.pick(Object.entries(READERS));
    const text = mutate(random, random.pick(sound), TOKENS);
    return `${name}\n${random.oneIn(50) ? text.slice(0, 1 + random.below(8)).repeat(random.below(50_000)) : text}`;
  },
  run: (input) => READERS[input.slice(0, input.indexOf("\n"))]![0](input.slice(input.indexOf("\n") + 1)),
  isCleanError: (error) =>
    (error instanceof TemplateError || error instanceof NotReady) && error.message.length < 3000,
} satisfies FuzzTarget;
