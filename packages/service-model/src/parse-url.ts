import { parseEndpoints } from "./endpoints.js";
import { InvalidFacts, type Facts, type TlsMode } from "./facts.js";

export type UrlFacts = Partial<Facts> & Pick<Facts, "endpoints">;

const SCHEMES: Record<string, Partial<Facts>> = {
  postgres: { type: "postgresql" },
  postgresql: { type: "postgresql" },
  postgis: { type: "postgresql" },
  cockroachdb: { type: "postgresql" },
  mysql: { type: "mysql" },
  mysql2: { type: "mysql" },
  mariadb: { type: "mysql", isMariaDb: true },
  mongodb: { type: "mongodb" },
  "mongodb+srv": { type: "mongodb", isSrv: true, tls: "verify-full" },
  redis: { type: "redis" },
  rediss: { type: "redis", tls: "require" },
  valkey: { type: "redis" },
  valkeys: { type: "redis", tls: "require" },
  amqp: { type: "rabbitmq" },
  amqps: { type: "rabbitmq", tls: "require" },
  kafka: { type: "kafka" },
  "kafka+ssl": { type: "kafka", tls: "require" },
  hotrod: { type: "infinispan" },
  hotrods: { type: "infinispan", tls: "require" },
  http: {},
  https: { tls: "require" },
};

// The class URL takes neither several hosts nor `jdbc:`. This is the expression of RFC 3986, appendix B, with both.
const PARTS =
  /^(?<jdbc>jdbc:)?(?<scheme>[a-z][a-z\d+]*):\/\/(?:(?<login>[^/?#]*)@)?(?<hosts>[^/?#@]*)(?:\/(?<path>[^?#]*))?(?:\?(?<query>[^#]*))?(?<fragment>#.*)?$/is;

/** Consoles print a URL in quotes, as a line of a .env file, or as the argument of a client. */
const WRAPPED =
  /^(?:(?:export )?\w+=|(?:psql|mongosh|redis-cli(?: --tls)? -u) +)?(?<quote>["']?)(?<url>.*)\k<quote>$/s;
const PLACEHOLDER = /^(?:<[\w -]*password>|\[[\w -]*password\]|\*{4,})$/i;

/** What drivers call each mode, in lower case and with hyphens. Null says that the client may choose. */
const MODES: Record<string, TlsMode | null> = {
  disable: "disable",
  disabled: "disable",
  false: "disable",
  0: "disable",
  allow: null,
  prefer: null,
  preferred: null,
  require: "require",
  required: "require",
  true: "require",
  1: "require",
  trust: "require",
  "no-verify": "require",
  "skip-verify": "require",
  "accept-invalid-certs": "require",
  "verify-ca": "verify-ca",
  "verify-full": "verify-full",
  "verify-identity": "verify-full",
  strict: "verify-full",
  '{"rejectunauthorized":true}': "verify-full",
  '{"rejectunauthorized":false}': "require",
};

export function parseTlsMode(text: string, origin: string): TlsMode | undefined {
  const name = text.toLowerCase().replaceAll("_", "-").replaceAll(" ", "");
  if (Object.hasOwn(MODES, name)) return MODES[name] ?? undefined;
  throw new InvalidFacts(
    `${origin} has an unknown TLS mode`,
    "use disable, require, verify-ca or verify-full",
  );
}

/** The more exact ones come first. */
const TLS_OPTIONS = ["sslmode", "ssl-mode", "sslaccept", "tls", "ssl", "usessl"];

/** They name files on some other machine, or say how to use those. */
const FILE_OPTIONS =
  /^(?:ssl-?(?:rootcert|ca|cert|key|factory)|tls(?:cafile|certificatekeyfile)|(?:ca)?certfile|keyfile|verify|serversslcert|trustcertificatekeystoreurl|permitmysqlscheme)$/i;

export function parseUrl(text: string, origin: string): UrlFacts {
  const url = WRAPPED.exec(text.trim())!.groups!.url!;
  const { jdbc, scheme, login, hosts, path = "", query = "", fragment } = PARTS.exec(url)?.groups ?? {};
  if (scheme === undefined || hosts === undefined || /[\r\n]/.test(url))
    throw new InvalidFacts(`${origin} is not one URL of the form SCHEME://HOST`);
  // SQLAlchemy names its driver after a plus.
  const known = [scheme, scheme.split("+")[0]!].find((name) => Object.hasOwn(SCHEMES, name.toLowerCase()));
  if (known === undefined) {
    throw new InvalidFacts(
      `${origin} has an unknown scheme`,
      `use one of: ${Object.keys(SCHEMES).join(", ")}`,
    );
  }

  const unescaped = new InvalidFacts(
    `${origin} has a character that a URL must escape, most likely in its password`,
    "write %, /, ? and # as %25, %2F, %3F and %23",
  );
  const decode = (part: string): string => {
    try {
      return decodeURIComponent(part);
    } catch {
      throw unescaped;
    }
  };
  const pairs = query
    .split("&")
    .filter((pair) => pair !== "")
    .map((pair) => splitAt(jdbc ? pair.replaceAll("+", " ") : pair, "="));
  if (fragment !== undefined || path.includes("@") || pairs.some(([name]) => name.includes("@")))
    throw unescaped;

  let options = pairs.map(([name, value]) => [decode(name), decode(value)] as const);
  const take = (wanted: string): string | undefined => {
    const found = options.findLast(([name]) => name.toLowerCase() === wanted);
    options = options.filter(([name]) => name.toLowerCase() !== wanted);
    return found?.[1] || undefined;
  };

  const [user, secret] = splitAt(login ?? "", ":").map(decode);
  const password = take("password") ?? (secret || undefined);
  if (password !== undefined && PLACEHOLDER.test(password))
    throw new InvalidFacts(`${origin} has a placeholder for its password`, "put the password in its place");

  const ofScheme = SCHEMES[known.toLowerCase()]!;
  const mode = TLS_OPTIONS.map(take).find((value) => value !== undefined);
  const name = decode(path) || undefined;
  const facts: UrlFacts = {
    ...ofScheme,
    endpoints: parseEndpoints(hosts, origin),
    username: take("user") ?? (user || undefined),
    password,
    ...(ofScheme.type === "rabbitmq" ? { virtualHost: name } : { database: take("dbname") ?? name }),
    tls:
      mode === undefined ? (text.includes(" --tls ") ? "require" : ofScheme.tls) : parseTlsMode(mode, origin),
    ...(ofScheme.type === "mongodb" && {
      authSource: take("authsource"),
      replicaSet: take("replicaset"),
    }),
  };
  const rest = options.filter(([option, value]) => !FILE_OPTIONS.test(option) || value === "system");
  return jdbc ? { ...facts, jdbcOptions: rest } : { ...facts, options: rest };
}

function splitAt(text: string, separator: string): [string, string] {
  const at = text.indexOf(separator);
  return at < 0 ? [text, ""] : [text.slice(0, at), text.slice(at + 1)];
}
