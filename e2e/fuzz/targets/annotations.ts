import assert from "node:assert/strict";
import { Budget, JsonPathError } from "@svcbind/jsonpath";
import { entryNameSchema, NotReady } from "@svcbind/mapper-sdk";
import { visiblePart } from "@svcbind/mapper-sdk/internal";
import { declaredByAnnotations } from "../../../packages/mapper-annotations/src/declarations.js";
import { declaredByDescriptors } from "../../../packages/mapper-annotations/src/descriptors.js";
import { Elements } from "../../../packages/mapper-annotations/src/elements.js";
import { compileAnnotationPath } from "../../../packages/mapper-annotations/src/path.js";
import { mutate } from "../mutate.js";
import type { Random } from "../random.js";
import type { FuzzTarget } from "../target.js";

/** No generated input spells this. It stands only in the Secret's data, which no path may see. */
const CANARY = "c4n4ry-v4lue";

const fields = {
  a: [{ a: "x", b: { a: [1, null] } }, { a: 2n ** 63n, b: true }, [[{ a: "a b" }]], null],
  b: { a: { b: "y", "": { "": 1 } }, b: ["p", "q"], "a/b": 0.5, ...JSON.parse('{"__proto__": "own"}') },
  host: "db",
};
const roots = [
  { metadata: { name: "db" }, spec: fields, status: fields },
  visiblePart({
    apiVersion: "v1",
    kind: "Secret",
    metadata: { name: "db", annotations: { copy: JSON.stringify({ data: CANARY }) } },
    data: { a: CANARY },
  }),
];

const NAMES = ["", "", "a", "host", "a.b", "__proto__", "..", "a b"];
const STARTS = ".spec .status .spec.a .spec.b .spec.host .metadata .data @ ..a".split(" ");
const STEPS = `.a .b .* [*] [0] [0,1] [-1:] ..a ['a','b'] [?(@.a=="x,}")] .__proto__`.split(" ");
const OPTIONS = [
  ...["Secret", "ConfigMap", "string", ""].map((type) => `objectType=${type}`),
  ...["sliceOfMaps", "sliceOfStrings", "map", "string"].map((type) => `elementType=${type}`),
  ...["a", "b", "constructor"].flatMap((field) => [`sourceKey=${field}`, `sourceValue=${field}`]),
  "optional=true",
  "bindAs=volume",
];
const TOKENS = [
  ...OPTIONS,
  ...`, : = { } " ' \\ path= {end} “ .. service.binding`.split(" "),
  " ",
  "{range ",
];

function path(random: Random): string {
  return random.pick(STARTS) + random.some(2, () => random.pick(STEPS));
}

function annotation(random: Random): string {
  const more = random.oneIn(4)
    ? random.some(2, () => `${random.pick(["-", ",", ":1,"])}{${path(random)}}`)
    : "";
  return `path={${path(random)}}${more}${random.some(3, () => `,${random.pick(OPTIONS)}`)}`;
}

function descriptor(random: Random): string {
  return `service.binding${random.some(1, () => ":a")}${random.some(3, () => `:${random.pick(OPTIONS)}`)}`;
}

export default {
  /** Two lines: an entry's name and an annotation, or a descriptor's path and the descriptor. */
  generate(random) {
    const text = random.oneIn(4)
      ? `${random.pick(["a", "b", "host", "b.b[0]"])}\n${descriptor(random)}`
      : `${random.pick(NAMES)}\n${random.oneIn(10) ? "a constant, as text" : annotation(random)}`;
    return random.oneIn(2) ? mutate(random, text, TOKENS) : text;
  },

  run(input) {
    const [head = "", ...rest] = input.split("\n");
    const text = rest.join("\n");
    const declarations = text.startsWith("service.binding")
      ? declaredByDescriptors({ specDescriptors: [{ path: head, "x-descriptors": [text] }] }, "here")
      : declaredByAnnotations({ [`service.binding/${head}`]: text }, "here");

    for (const declaration of declarations) {
      assert.ok(declaration.label.length < 1000 && !/\p{Cc}/u.test(declaration.label));
      const rule = declaration.parse();
      if (rule.type === "constant") {
        assert.equal(rule.text, text);
        continue;
      }
      const budget = new Budget();
      const values = compileAnnotationPath(rule, budget)(roots[input.length % 8 === 0 ? 1 : 0]!);
      const entries = rule.type === "object" ? [] : [...new Elements(rule, budget).entries(values)];
      for (const [name, value] of entries) {
        assert.ok(entryNameSchema.safeParse(name).success);
        assert.ok(typeof value === "string" && !value.includes(CANARY));
      }
    }
  },

  isCleanError: (error) =>
    (error instanceof NotReady || error instanceof JsonPathError) &&
    !error.message.includes(CANARY) &&
    error.message.length < 1000,
} satisfies FuzzTarget;
