import { rootCertificates } from "node:tls";
import {
  Budget,
  compile,
  loadFunctions,
  templateData,
  TemplateError,
  type Template,
} from "@svcbind/go-template";
import { addressesOf, addressOf } from "./endpoints.js";
import { derive } from "./entries.js";
import { usesTls, type EntryValue, type Facts } from "./facts.js";
import { mountOf, TRUST_STORE, trustStoreOf } from "./mount.js";
import { loginOf } from "./urls.js";

/** What one framework reads for some types of service. Names and values are Go templates over `presetFields`. */
export interface Preset {
  types: readonly string[];
  variables?: Readonly<Record<string, string>> | undefined;
  files?: Readonly<Record<string, string>> | undefined;
}

export interface PresetPlacement {
  directory?: string | undefined;
  /** The binding's name. */
  name: string;
}

export interface PresetEntries {
  variables: Map<string, EntryValue>;
  files: Map<string, EntryValue>;
}

/** A store for the whole JVM holds the public authorities too, or the application could reach no other host. */
const JVM_TRUST_STORE = ".cacerts.jks";

/** Its message names an entry, and never holds a value. */
export class PresetFailure extends Error {}

/** What a preset's templates see. Every field is there, and is empty if the service has no such thing. */
export function presetFields(facts: Facts, { directory, name }: PresetPlacement): Record<string, string> {
  const mount = mountOf(facts, directory);
  const derived = derive(facts, { directory });
  const text = (entry: string): string => (typeof derived[entry] === "string" ? derived[entry] : "");
  const flag = (isSet: boolean | undefined): string => (isSet ? "true" : "");
  const [base, query] = text("uri").split("?");
  const fields = {
    name,
    id: name.toLowerCase().replaceAll(/[^a-z\d]/g, ""),
    directory,
    type: facts.type,
    mariadb: flag(facts.isMariaDb),
    host: text("host"),
    port: text("port"),
    address: addressOf(facts.endpoints[0]!),
    addresses: addressesOf(facts.endpoints),
    hosts: facts.endpoints.map(({ host }) => host).join(","),
    ports: facts.endpoints.map(({ port }) => port).join(","),
    username: facts.username,
    password: facts.password,
    login: loginOf(facts),
    database: facts.database,
    uri: text("uri"),
    base,
    query,
    uris: text("uris"),
    jdbcUrl: text("jdbc-url"),
    r2dbcUrl: text("r2dbc-url"),
    brokerUrl: text("broker-url"),
    tls: usesTls(facts) ? mount.tls : "",
    ca: facts.authority,
    caFile: mount.authority,
    trustStoreFile: mount.trustStore,
    jvmTrustStoreFile: mount.trustStore && `${directory}/${JVM_TRUST_STORE}`,
    cert: facts.clientCertificate,
    certFile: mount.certificate,
    key: facts.clientKey,
    keyFile: mount.key,
    options: new Map(facts.options).get("options"),
    authSource: facts.authSource,
    replicaSet: facts.replicaSet,
    virtualHost: facts.virtualHost,
    securityProtocol: text("securityProtocol"),
    saslMechanism: facts.saslMechanism,
    jaasConfig: text("sasl.jaas.config"),
    datacenter: facts.datacenter,
    cluster: flag(facts.isCluster),
    bucket: facts.bucket,
    region: facts.region,
  };
  return Object.fromEntries(Object.entries(fields).map(([field, value]) => [field, value ?? ""]));
}

interface Line {
  place: "variables" | "files";
  source: string;
  name: Template;
  value: Template;
}

const compiled = new WeakMap<Preset, Line[]>();

function guarded<T>(source: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof TemplateError)) throw error;
    throw new PresetFailure(`${source}, ${error.message}`);
  }
}

async function linesOf(preset: Preset): Promise<Line[]> {
  const known = compiled.get(preset);
  if (known) return known;
  await loadFunctions(...Object.entries({ ...preset.variables, ...preset.files }).flat());
  const lines = (["variables", "files"] as const).flatMap((place) =>
    Object.entries(preset[place] ?? {}).map(([source, value]) =>
      guarded(source, () => ({ place, source, name: compile(source), value: compile(value) })),
    ),
  );
  compiled.set(preset, lines);
  return lines;
}

/**
 * Renders each preset that lists the service's type. A later one overrides an earlier one, and what comes out empty is
 * left out. Throws PresetFailure.
 */
export async function presetEntries(
  presets: readonly Preset[],
  facts: Facts,
  placement: PresetPlacement,
): Promise<PresetEntries> {
  const fields = presetFields(facts, placement);
  const data = templateData(Object.entries(fields));
  const budget = new Budget();
  const entries: PresetEntries = { variables: new Map(), files: new Map() };
  for (const preset of presets.filter(({ types }) => types.includes(facts.type))) {
    for (const line of await linesOf(preset)) {
      const render = (template: Template): string =>
        Buffer.from(guarded(line.source, () => template.render(data, budget))).toString();
      const [name, value] = [render(line.name), render(line.value)];
      if (value === "") entries[line.place].delete(name);
      else entries[line.place].set(name, value);
    }
  }

  const values = [...entries.variables.values(), ...entries.files.values()].join("\n");
  const isNamed = (path: string | undefined): boolean => Boolean(path) && values.includes(path!);
  const addStore = (name: string, authorities: readonly string[]): void => {
    const store = trustStoreOf(authorities.join("\n"));
    if (store) entries.files.set(name, store);
  };
  if (isNamed(fields.trustStoreFile)) addStore(TRUST_STORE, [facts.authority!]);
  if (isNamed(fields.jvmTrustStoreFile)) addStore(JVM_TRUST_STORE, [facts.authority!, ...rootCertificates]);
  return entries;
}
