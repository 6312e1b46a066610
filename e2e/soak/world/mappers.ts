import type { Random } from "../../fuzz/random.js";
import { PINNED } from "./accounts.js";
import { CERTIFICATE, DATABASE, DATABASES, SECRETS, SETTINGS } from "./operator.js";
import { refTo, type Slot } from "./slot.js";

const apiVersion = "mapping.service.binding/v1alpha2";

/** Its broken forms have one of `flaws`, an absent service, or the last link as their service, which can be a cycle. */
function mapper(
  kind: string,
  name: string,
  services: Slot[],
  fields: (random: Random) => object,
  flaws: object[],
): Slot {
  return {
    apiVersion,
    kind,
    name,
    sound: (random) => ({ spec: { service: refTo(random.pick(services)), ...fields(random) } }),
    broken: ({ spec }, random) => {
      const absent = { service: { ...spec.service, name: "absent" } };
      return { spec: { ...spec, ...random.pick([...flaws, absent, { service: refTo(typed) }]) } };
    },
  };
}

const templates = (...values: string[]) => values.map((value) => ({ mappings: [{ name: "flawed", value }] }));

const facts = mapper(
  "JSONPath",
  "facts",
  DATABASES,
  (random) => ({
    inherit: random.oneIn(2),
    sources: [
      { id: "login", apiVersion: "v1", kind: "Secret", name: "{.status.secretName}" },
      { id: "settings", ...refTo(SETTINGS) },
    ],
    mappings: [
      { name: "address", path: random.pick([".status.host", "{.status.host}:{.status.port}"]) },
      { name: "password", source: "login", key: "password" },
      { name: "type", source: "login", key: "type" },
      { name: "keystore", source: "login", key: "keystore", optional: true },
      { name: "sslmode", source: "settings", key: "sslmode" },
    ],
  }),
  [".status.absent", "{.status[", ".data.password"].map((path) => ({
    mappings: [{ name: "flawed", source: "login", path }],
  })),
);

const declared = mapper(
  "BindingAnnotations",
  "declared",
  DATABASES,
  (random) => ({
    inherit: random.oneIn(2),
    annotations: {
      "service.binding/type": "postgresql",
      "service.binding/password": "path={.status.secretName},objectType=Secret,sourceKey=password",
      ...(random.oneIn(2) && { "service.binding/port": "path={.status.port}" }),
    },
  }),
  [{ annotations: { "service.binding/flawed": "path={.status.absent}" } }],
);

/** Two steps over a Database. An edit must reach every tenant's Recipe. */
export const CLUSTER_RECIPE: Slot = {
  apiVersion,
  kind: "ClusterRecipe",
  name: "database",
  isClusterScoped: true,
  sound: (random) => ({
    spec: {
      service: { group: "example.com", kind: DATABASE.kind },
      steps: [
        {
          kind: "JSONPath",
          spec: {
            inherit: false,
            sources: [{ id: "login", apiVersion: "v1", kind: "Secret", name: "{.status.secretName}" }],
            mappings: [{ name: "password", source: "login", key: "password" }],
          },
        },
        {
          kind: "GoV1Template",
          spec: {
            mappings: [{ name: "url", value: `db://{{ uriescape .password }}@host/${random.below(10)}` }],
          },
        },
      ],
    },
  }),
  broken: ({ spec }) => ({
    spec: {
      ...spec,
      steps: [spec.steps[0], { kind: "GoV1Template", spec: templates("{{ fail .password }}")[0] }],
    },
  }),
};

const cooked = mapper("Recipe", "cooked", DATABASES, () => ({}), [
  { recipe: "absent" },
  { parameters: { unknown: "a" } },
]);
const stores = mapper("Keystore", "stores", [CERTIFICATE], (random) => ({ inherit: random.oneIn(2) }), [
  { keyEntry: "ca.crt" },
]);

let rotations = 0;
export const GENERATED: Slot = {
  apiVersion,
  kind: "Password",
  name: "generated",
  weight: 3,
  sound: (random) => ({
    spec: { length: 16 + random.below(16), rotation: String(random.oneIn(3) ? ++rotations : rotations) },
  }),
  broken: ({ spec }) => ({ spec: { ...spec, characters: "Digits", exclude: "0123" } }),
};

const tier = (value: string) => ({ ...DATABASE, selector: { matchLabels: { tier: value } } });

const chosen: Slot = {
  apiVersion,
  kind: "ServiceSelector",
  name: "chosen",
  sound: (random) => ({ spec: { service: tier("main"), choose: random.pick(["Oldest", "Newest"]) } }),
  broken: (_, random) => ({ spec: { service: tier(random.pick(["main", "spare"])), choose: "Only" } }),
};

const url = mapper(
  "GoV1Template",
  "url",
  [facts, declared, chosen, ...SECRETS],
  (random) => ({
    mappings: [{ name: "url", value: `db://app:{{ uriescape .password }}@host/${random.below(10)}` }],
  }),
  // Each of these fails with the password in its hands.
  templates(
    "{{ fail .password }}",
    "{{ .password.field }}",
    "{{ b64dec .password }}",
    "{{ fromJson .password }}",
    "{{ range .password }}{{ end }}",
    "{{ $p := .password }}{{ range 64 }}{{ $p = print $p $p }}{{ end }}",
  ),
);

const dsn = mapper(
  "HandlebarsTemplate",
  "dsn",
  [url, facts, chosen],
  (random) => ({ mappings: [{ name: random.pick(["dsn", "conninfo"]), value: "password={{password}}" }] }),
  templates("{{lookup this password}}", "{{log password}}", "{{password.field}}", "{{#if password}}"),
);

const typed: Slot = mapper(
  "TypeProvider",
  "typed",
  [dsn, url, declared],
  (random) => ({
    type: random.pick(["postgresql", "mysql"]),
    ...(random.oneIn(2) && { provider: "example" }),
  }),
  [{ service: { ...refTo(url), kind: "GoTemplate" } }],
);

/** Those that any binding may name. */
export const MAPPERS = [facts, declared, chosen, url, dsn, typed];
export const FURTHER_MAPPERS = [cooked, stores, GENERATED];
export const SECRET_WRITERS = [...MAPPERS, ...FURTHER_MAPPERS, PINNED].filter((slot) => slot !== chosen);
