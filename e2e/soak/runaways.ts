import { secret, type Manifest } from "../support/manifests.js";

export interface Runaway {
  title: string;
  kind: "GoV1Template" | "HandlebarsTemplate" | "JSONPath";
  source: string;
  /** What the refusal must name. */
  limit: string;
}

const numbers = (length: number) => Array.from({ length }, (_, at) => at);
const service = (apiVersion: string, kind: string) => ({ apiVersion, kind, name: "input" });

/** What the runaways read. The Database's CRD must be installed. */
export const RUNAWAY_INPUTS: Manifest[] = [
  secret("input", { host: "db", port: "5432", user: "app", name: "shop", big: "a".repeat(900_000) }),
  {
    apiVersion: "example.com/v1",
    kind: "Database",
    metadata: { name: "input" },
    deep: numbers(100).reduce<unknown>((inner) => [inner], 1),
    deeper: numbers(500).reduce<unknown>((inner) => [inner], 1),
    list: numbers(10_001),
    texts: ["a".repeat(600_000)],
  },
];

export function mapperOf(name: string, { kind, source }: Pick<Runaway, "kind" | "source">): Manifest {
  const spec =
    kind === "JSONPath"
      ? { service: service("example.com/v1", "Database"), mappings: [{ name: "out", path: source }] }
      : { service: service("v1", "Secret"), inherit: false, mappings: [{ name: "out", value: source }] };
  return { apiVersion: "mapping.service.binding/v1alpha2", kind, metadata: { name }, spec };
}

const of = (kind: Runaway["kind"], cases: [string, string, string][]): Runaway[] =>
  cases.map(([title, source, limit]) => ({ title, kind, source, limit }));

const forever = (body: string) => `{{ $x := "a" }}{{ range 99999999999 }}${body}{{ end }}`;
const loops = (body: string) => "{{#each @root}}".repeat(20) + body + "{{/each}}".repeat(20);
const manyValues = numbers(200).map((at) => `{{ $v${at} := print $.big $.big $.big ${at} }}`);

export const RUNAWAYS: Runaway[] = [
  ...of("GoV1Template", [
    ["a long loop", forever(""), "step limit"],
    ["a loop of calls", forever('{{ $x = printf "%d-%s" 1 "a" | upper }}'), "step limit"],
    ["a loop of maps", forever('{{ $x = dict "a" 1 | toJson | fromJson }}'), "step limit"],
    ["a loop of digests", forever("{{ $x = sha256sum $.host }}"), "step limit"],
    ["a loop of exact floats", forever('{{ $x = printf "%.1000f" 1e-300 }}'), "step limit"],
    ["a loop of splits", forever('{{ $x = splitList "" (slice $.big 800000) }}'), "step limit"],
    ["recursion", '{{ define "t" }}{{ template "t" }}{{ end }}{{ template "t" }}', "recursion limit"],
    ["a doubling string", forever("{{ $x = print $x $x }}"), "value size limit"],
    ["a doubling list", forever("{{ $x = list $x $x }}"), "value size limit"],
    ["many large values", manyValues.join(""), "step limit"],
    ["endless output", forever("x"), "limit"],
    ["huge padding", '{{ printf "%999999999d" 1 }}', "padding limit"],
    ["deep nesting", "{{ if 1 }}".repeat(20_000), "nesting limit"],
    ["the longest source", "{{1}}".repeat(52_000) + forever(""), "step limit"],
    ["a pattern over a large text", '{{ regexReplaceAll "(a|aa)*b|a" $.big "$0$0" }}', "limit"],
    ["a loop of patterns", forever('{{ $x = regexFind (print "(a{1,9}){1,99}" $x) $.host }}'), "limit"],
    ["a loop of YAML", forever('{{ $x = fromYaml "a: [b, {c: d}]" | toYaml }}'), "step limit"],
    ["deep YAML", '{{ fromYaml (replace "a" "[" $.big) }}', "limit"],
    ["a loop of URLs", forever('{{ $x = urlParse (print "a://" $.big) }}'), "step limit"],
    ["a loop of PEM", forever('{{ $x = pemBlocks "A" $.big }}'), "step limit"],
    ["a longer source", "{{1}}".repeat(100_000), "source size limit"],
  ]),
  ...of("HandlebarsTemplate", [
    ["a long loop", loops(""), "step limit"],
    ["a loop of calls", loops('{{#if (upper (lower "a"))}}{{/if}}'), "step limit"],
    ["endless output", loops("{{@root.big}}"), "output size limit"],
    ["a squaring string", '{{replace "a" big big}}', "value size limit"],
    ["huge padding", "{{indent 999999999 host}}", "value size limit"],
    ["deep nesting", `{{not ${"(not ".repeat(20_000)}`, "nesting limit"],
    ["many expressions", "{{host}}".repeat(4000) + loops(""), "step limit"],
    ["the longest source", "{{a}}".repeat(52_000), "step limit"],
  ]),
  ...of("JSONPath", [
    ["doubling unions", `{.deep${"[0,0]".repeat(60)}}`, "evaluation steps"],
    ["repeated descent", `{.deep${"...*".repeat(30)}}`, "evaluation steps"],
    ["long loops", `{range .deep}${"{range [0,0,0,0]}".repeat(15)}${"{end}".repeat(16)}`, "evaluation steps"],
    ["many filters", "{.list[?(@<1)]}".repeat(20), "evaluation steps"],
    ["many matches", "{.list[*]}", "matches"],
    ["a doubled output", "{.texts[0,0]}", "bytes of output"],
    ["deep nesting", "{range @}".repeat(500) + "{end}".repeat(500), "nested"],
    ["a deep value", "{.deeper..x}", "levels of depth"],
  ]),
];

/** A sound source for each kind, and the entry that it gives. */
export const SOUND = [
  { kind: "GoV1Template", source: "{{ .host }}:{{ .port }}", gives: "db:5432" },
  { kind: "HandlebarsTemplate", source: "{{host}}:{{port}}", gives: "db:5432" },
  { kind: "JSONPath", source: "{.list[7]}", gives: "7" },
] as const;

const CAP_MIB = 256;

/**
 * Starts Node capped at 256 MiB. Node gives its heap half of a container's limit, and is told that here. On Linux the
 * kernel also refuses it more writable memory than the cap, touched or not.
 */
export const CAPPED_NODE: [string, ...string[]] = [
  "/bin/sh",
  "-c",
  `[ "$(uname)" != Linux ] || ulimit -d ${CAP_MIB * 1024} && exec "$@"`,
  "capped",
  process.execPath,
  `--max-old-space-size=${CAP_MIB / 2}`,
];
