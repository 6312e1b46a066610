import { generateKeyPairSync } from "node:crypto";
import fc from "fast-check";
import { expect, test } from "vitest";
import { compile, loadFunctions, templateData, TemplateError } from "./index.js";

await loadFunctions("fromYaml regexFind");

const render = (source: string, entries: Record<string, string> = {}) =>
  Buffer.from(compile(source).render(templateData(Object.entries(entries)))).toString();

test.each(["48151623", "9007199254740993", "123456789012345678901234567890", "-70000000", "0"])(
  "the number %s keeps its digits",
  (pin) => {
    const doc = `{"pin": ${pin}}`;
    expect(render("{{ (fromJson .doc).pin }}", { doc })).toBe(pin);
    expect(render("{{ (fromYaml .doc).pin }}", { doc })).toBe(pin);
    expect(render("{{ (fromJson .doc).pin | toString | quote }}", { doc })).toBe(`"${pin}"`);
    expect(render("{{ fromJson .doc | toJson }}", { doc })).toBe(`{"pin":${pin}}`);
  },
);

test.each([
  "{{ (fromJson .doc).pin }}",
  "{{ (fromYaml .doc).pin }}",
  "{{ (fromJson .doc).pin | toString }}",
  "{{ (fromJson .doc).pin | print }}",
  '{{ printf "%v" (fromJson .doc).pin }}',
  '{{ index (fromJson .doc) "pin" }}',
  "{{ html nil }}",
  "{{ first (list) }}",
])("%s fails, where Go would print a word for nil", (source) => {
  expect(() => render(source, { doc: '{"pin": null}' })).toThrow("cannot print nil");
});

test("a default stands in for null", () => {
  expect(render('{{ (fromJson .doc).pin | default "none" }}', { doc: '{"pin": null}' })).toBe("none");
});

test("a key that a document lacks is named by its path in the document", () => {
  const doc = '{"db": {"users": [{"name": "app"}]}}';
  const source = "{{ (index (fromJson .doc).db.users 0).password }}";
  expect(() => render(source, { doc })).toThrow(/db\.users\[0\]/);
  expect(() => render(source, { doc })).not.toThrow(/entries/);
});

test.each([
  ["{{ b64decode .a }}", "did you mean b64dec?"],
  ["{{ mustFromJson .a }}", "did you mean fromJson?"],
  ["{{ randAlphaNum 8 }}", "a Password resource"],
  ["{{ now }}", "no clock"],
])("%s says: %s", (source, advice) => {
  expect(() => render(source)).toThrow(advice);
});

test("uriunescape undoes uriescape, and leaves a plus alone", () => {
  fc.assert(
    fc.property(
      fc.string({ unit: "grapheme" }),
      (text) => render("{{ uriescape .text | uriunescape }}", { text }) === text,
    ),
    { seed: 1 },
  );
  expect(render("{{ uriunescape .text }}", { text: "a+b%20c" })).toBe("a+b c");
});

test("what toYaml writes, fromYaml reads back", () => {
  const piece = fc.constantFrom(
    "yes",
    "1",
    "0x",
    ": ",
    " #",
    "\n",
    " ",
    "-",
    "'",
    '"',
    "é",
    "\t",
    "null",
    "a",
  );
  const text = fc.array(piece, { maxLength: 5 }).map((pieces) => pieces.join(""));
  fc.assert(
    fc.property(text, (value) => {
      expect(render('{{ (dict "k" .value "z" 1 | toYaml | fromYaml).k }}', { value })).toBe(value);
    }),
    { seed: 2, numRuns: 500 },
  );
});

test("a pattern that would backtrack for ever gives its answer", () => {
  expect(render('{{ regexMatch "^(a+)+$" .text }}', { text: `${"a".repeat(5000)}!` })).toBe("false");
});

test("a YAML document that multiplies itself is refused", () => {
  const levels = Array.from({ length: 30 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}, *a${n}]`);
  const doc = ["a0: &a0 [x]", ...levels].join("\n");
  expect(() => render("{{ fromYaml .doc | toJson }}", { doc })).toThrow(TemplateError);
});

test("certificates and the key are picked out of a bundle, however it was saved", () => {
  const { privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  const key = privateKey.export({ type: "sec1", format: "pem" }).toString();
  const certificate = (body: string) => `-----BEGIN CERTIFICATE-----\n${body}\n-----END CERTIFICATE-----\n`;
  const clean = `${certificate("AAAA")}${key}${certificate("BBBB")}`;
  for (const pem of [
    clean,
    clean.replaceAll("\n", "\r\n"),
    `Bag Attributes\n${clean.replaceAll(/^/gm, "  ")}`,
  ]) {
    expect(render("{{ pemCertificates .pem }}", { pem })).toBe(certificate("AAAA") + certificate("BBBB"));
    expect(render("{{ pemPrivateKey .pem }}", { pem })).toBe(key);
    expect(render('{{ pemBlocks "CERTIFICATE" .pem | last }}', { pem })).toBe(certificate("BBBB"));
  }
  expect(() => render("{{ pemCertificates .pem }}", { pem: clean.slice(0, -20) })).toThrow("cut short");
  expect(() => render("{{ pemPrivateKey .pem }}", { pem: certificate("AAAA") })).toThrow(
    "no PEM private key",
  );
});
