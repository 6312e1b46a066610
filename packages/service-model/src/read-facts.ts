import { parseEndpoints, parsePort } from "./endpoints.js";
import { InvalidFacts, usesTls, type Endpoint, type EntryValue, type Facts, type TlsMode } from "./facts.js";
import { parseTlsMode, parseUrl, type UrlFacts } from "./parse-url.js";
import { modelOf } from "./types/index.js";

// A password stays as it is, to the byte.
const UTF8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

const TYPE_NAMES = new Map([
  ["postgres", "postgresql"],
  ["mariadb", "mysql"],
  ["mongo", "mongodb"],
  ["valkey", "redis"],
  ["amqp", "rabbitmq"],
  ["mssql", "sqlserver"],
]);

const ADDRESS_ENTRIES = ["hosts", "bootstrap-servers", "bootstrapServers", "cluster.nodes", "contact-points"];
// The last two are Crossplane's.
const HOST_ENTRIES = ["host", "address", "endpoint"];

/** Entries as texts. An empty one counts as absent. */
class Texts {
  readonly #entries: ReadonlyMap<string, EntryValue>;

  constructor(entries: Iterable<readonly [string, EntryValue]>) {
    this.#entries = new Map(entries);
  }

  /** The first of these entries that there is, to the letter. */
  exact(...names: string[]): string | undefined {
    const name = names.find((each) => this.#entries.get(each)?.length);
    if (name === undefined) return undefined;
    const value = this.#entries.get(name)!;
    try {
      return typeof value === "string" ? value : UTF8.decode(value);
    } catch {
      throw new InvalidFacts(`the entry "${name}" is not UTF-8 text`);
    }
  }

  /** For a value of which white space can be no part. */
  trimmed(...names: string[]): string | undefined {
    return this.exact(...names)?.trim() || undefined;
  }

  parse<T>(names: readonly string[], parser: (text: string, origin: string) => T): T | undefined {
    const name = names.find((each) => this.trimmed(each));
    return name === undefined ? undefined : parser(this.trimmed(name)!, `the entry "${name}"`);
  }
}

/** A URL adds to a stated address, and need not be readable then. */
function urlIn(texts: Texts, names: readonly string[], isNeeded: boolean): UrlFacts | undefined {
  try {
    return texts.parse(names, parseUrl);
  } catch (error) {
    if (isNeeded || !(error instanceof InvalidFacts)) throw error;
    return undefined;
  }
}

function parseAddress(text: string, origin: string): UrlFacts | undefined {
  // A path is a Unix socket, of which the model knows nothing.
  if (text.startsWith("/")) return undefined;
  // Kafka's brokers are often listed each with its protocol.
  const brokers = text.replaceAll(/\b(?:SASL_)?(?:SSL|PLAINTEXT):\/\//g, "");
  if (brokers.includes("://")) return parseUrl(text, origin);
  return { endpoints: parseEndpoints(brokers, origin), tls: text.includes("SSL://") ? "require" : undefined };
}

function tlsIn(texts: Texts, ofUrl: TlsMode | undefined, hasAuthority: boolean): TlsMode | undefined {
  const stated = texts.parse(["tls-mode"], parseTlsMode);
  if (stated === "verify-ca" && !hasAuthority) return "require";
  const protocol = texts.trimmed("securityProtocol", "security.protocol");
  const ofProtocol = protocol === undefined ? undefined : protocol.endsWith("SSL") ? "require" : "disable";
  const mode = stated ?? texts.parse(["sslmode", "ssl"], parseTlsMode) ?? ofProtocol ?? ofUrl;
  if (hasAuthority) return mode === undefined || mode === "require" ? "verify-full" : mode;
  // Who asked for verification gets it. Any site has a public authority's signature, so there only the name counts.
  return mode === "verify-ca" ? "verify-full" : mode;
}

/** The URL may list further hosts beside the stated one. */
function endpointsOf(
  stated: readonly Endpoint[] | undefined,
  ofUrl: readonly Endpoint[],
): readonly Endpoint[] {
  if (!stated) return ofUrl;
  const [{ host, port }] = stated as [Endpoint];
  const isListed = ofUrl.some((each) => each.host === host && (port ?? each.port) === each.port);
  return stated.length === 1 && isListed ? ofUrl : stated;
}

/** The type that entries state, by its usual name. */
export function typeIn(entries: Iterable<readonly [string, EntryValue]>): string | undefined {
  const type = new Texts(entries).trimmed("type");
  return (
    type && (TYPE_NAMES.get(type.toLowerCase()) ?? (modelOf(type.toLowerCase()) ? type.toLowerCase() : type))
  );
}

/**
 * Reads what a recipe states, what the model has made, or a binding from elsewhere.
 * Gives nothing if the entries have no type or no address. Throws InvalidFacts.
 */
export function readFacts(given: Iterable<readonly [string, EntryValue]>): Facts | undefined {
  const entries = [...given];
  const texts = new Texts(entries);
  const statedType = typeIn(entries);
  const address = texts.parse([...ADDRESS_ENTRIES, ...HOST_ENTRIES], parseAddress);
  const isUrlNeeded = !address && modelOf(statedType ?? "") !== undefined;
  const native = urlIn(texts, ["uri", "url"], isUrlNeeded);
  const jdbc = urlIn(texts, ["jdbc-url"], isUrlNeeded && !native);
  const url = native ?? jdbc ?? address;
  const type = statedType ?? url?.type;
  if (!url || type === undefined) return undefined;
  if (!address && url.type !== undefined && url.type !== type && modelOf(type))
    throw new InvalidFacts(
      `the URL is one of ${url.type}, which is not the stated type`,
      "leave the type out",
    );

  const clientKey = texts.exact("tls.key", "private-key");
  // The specification has `certificates` for the chain of a private key. Without a key, libraries take it for the authority.
  const authority = texts.exact("ca.crt", "root.crt", ...(clientKey ? [] : ["certificates"]));
  const clientCertificate = clientKey && texts.exact("tls.crt", "certificates");
  const tls = tlsIn(texts, url.tls ?? address?.tls, authority !== undefined);
  const provider = texts.trimmed("provider");
  const isSrv = url.isSrv === true || texts.trimmed("srv") === "true";

  const statedPort = texts.parse(["port"], parsePort);
  const stated = address?.endpoints.map(({ host, port }) => ({ host, port: port ?? statedPort }));
  const standardPort = modelOf(type)?.ports[usesTls({ tls }) ? 1 : 0];
  const webPort = url.type === undefined && url.options ? (url.tls ? 443 : 80) : undefined;
  const endpoints = endpointsOf(stated, url.endpoints).map(({ host, port }) => ({
    host,
    port: isSrv
      ? undefined
      : ((stated ? (port ?? statedPort) : (statedPort ?? port)) ?? webPort ?? standardPort),
  }));

  const isS3 = type === "s3";
  const database = texts.exact("database", "keyspace-name") ?? url.database;
  // MongoDB looks for the account in the URL's database, so another database must not move it.
  const isMoved = url.type === "mongodb" && !isSrv && database !== url.database;
  const impliedSource = isMoved ? (url.database ?? "admin") : undefined;
  return {
    type,
    provider,
    endpoints,
    username: texts.exact(...(isS3 ? ["access-key-id"] : []), "username", "user") ?? url.username,
    password:
      texts.exact(...(isS3 ? ["secret-access-key"] : []), "password", "attribute.password") ?? url.password,
    database: isS3 ? undefined : database,
    tls: isSrv ? (tls ?? "verify-full") : tls,
    ...(usesTls({ tls }) && { authority, clientCertificate, clientKey: clientCertificate && clientKey }),
    isMariaDb:
      type === "mysql" &&
      ([texts.trimmed("type")?.toLowerCase(), provider].includes("mariadb") ||
        (jdbc ?? url).isMariaDb === true),
    authSource: texts.exact("authentication-database") ?? url.authSource ?? impliedSource,
    replicaSet: texts.trimmed("replica-set") ?? url.replicaSet,
    isSrv,
    virtualHost: texts.exact("virtual-host") ?? url.virtualHost,
    saslMechanism: texts.trimmed("sasl-mechanism", "saslMechanism", "sasl.mechanism")?.toUpperCase(),
    datacenter: texts.exact("local-datacenter"),
    isCluster: texts.trimmed("cluster") === "true" || texts.trimmed("cluster.nodes") !== undefined,
    bucket: texts.trimmed("bucket") ?? (isS3 ? database : undefined),
    region: texts.trimmed("region"),
    options: url.options,
    jdbcOptions: (jdbc ?? url).jdbcOptions,
  };
}
