import { isDeepStrictEqual } from "node:util";
import {
  InvalidFacts,
  MODELLED_TYPES,
  parseUrl,
  readFacts,
  typeIn,
  type Facts,
} from "@svcbind/service-model";
import type { Binding, Target, TlsSettings } from "./target.js";
import { UnusableBinding } from "./unusable.js";
import { modeOf, tlsOfUrl } from "./url-tls.js";

const NO_TYPE = "unknown";
const URL_ENTRIES = ["uri", "url", "jdbc-url"];
/** Such as DATABASE_URL, which a framework reads. */
const URL_VARIABLE = /^[A-Z][A-Z\d_]*_UR[LI]$/;
const TEXT_ENTRIES = ["type", "host", "port", "username", "password", "database", ...URL_ENTRIES];
const WEB_TYPES = ["clickhouse", "elasticsearch", "opensearch", "s3"];
/** Types whose URLs the model writes, and cannot read. */
const FOREIGN_URLS = ["sqlserver", "oracle", "artemis"];
const MOST_TARGETS = 4;

/** An editor or `echo` adds these to a file, and the libraries that read binding files drop them. */
function asTyped({ entries, origin }: Binding, notes: Set<string>): Map<string, string> {
  const typed = new Map(entries);
  for (const [name, value] of entries) {
    if (TEXT_ENTRIES.includes(name) && /[\0\uFFFD]/.test(value))
      throw new UnusableBinding(`the entry ${name} is not UTF-8 text`, "save it as UTF-8");
    if (origin === "folder") typed.set(name, value.replace(/^\uFEFF/, "").replace(/(\r?\n|\r){1,8}$/, ""));
  }
  const password = typed.get("password") ?? "";
  if (password !== (entries.get("password") ?? ""))
    notes.add(
      "the password was tried without its line break or byte order mark, which a variable would keep",
    );
  if (password !== password.trim())
    notes.add("the password begins or ends with white space, which was sent with it");
  return typed;
}

function targetOf(entry: string, facts: Facts, tls: TlsSettings, { entries }: Binding): Target {
  const { type, endpoints, isSrv, username, password } = facts;
  const option = (name: string): string | undefined =>
    facts.options?.find(([each]) => each.toLowerCase() === name)?.[1];
  const isSearch = type === "elasticsearch" || type === "opensearch";
  const databases: Record<string, string | undefined> = {
    rabbitmq: facts.virtualHost ?? facts.database ?? "/",
    s3: facts.bucket,
  };
  return {
    entry,
    type,
    addresses: endpoints.flatMap(({ host, port }) => (port === undefined ? [] : [{ host, port }])),
    srvName: isSrv ? endpoints[0]?.host : undefined,
    username,
    password,
    database: isSearch ? undefined : Object.hasOwn(databases, type) ? databases[type] : facts.database,
    tls,
    settings: {
      authSource: facts.authSource,
      datacenter: facts.datacenter,
      directConnection: option("directconnection"),
      mechanism: facts.saslMechanism ?? option("authmechanism"),
      options: option("options"),
      path: isSearch && facts.database ? encodeURI(`/${facts.database}`) : undefined,
      region: facts.region,
      replicaSet: facts.replicaSet,
      sessionToken: entries.get("session-token"),
    },
  };
}

/** What a client does with this URL alone. Only a login that the URL lacks comes from the other entries. */
function urlTarget(entry: string, whole: Facts, binding: Binding, notes: Set<string>): Target | undefined {
  const text = binding.entries.get(entry) ?? "";
  const url = parseUrl(text, `the entry "${entry}"`);
  const isStandard = URL_ENTRIES.includes(entry);
  // A link to a console, say, must never be sent the password.
  if (url.type === undefined && !(isStandard && WEB_TYPES.includes(whole.type))) return undefined;
  const alone = readFacts(Object.entries({ type: whole.type, uri: text }));
  if (!alone) return undefined;
  const sharesLogin =
    alone.password === undefined && (isStandard || alone.endpoints[0]?.host === whole.endpoints[0]?.host);
  const facts = {
    ...alone,
    ...(sharesLogin && { username: alone.username ?? whole.username, password: whole.password }),
    ...(whole.type === "clickhouse" && { database: alone.database ?? whole.database }),
    bucket: whole.bucket ?? alone.bucket,
    region: whole.region,
    saslMechanism: whole.saslMechanism,
    options: alone.options ?? whole.options,
  };
  return targetOf(entry, facts, tlsOfUrl(entry, url.tls, whole, binding, notes), binding);
}

/** Each URL that a client of this type could be given, and that leads elsewhere than `known` and those before it. */
function withUrlTargets(
  known: Target[],
  urls: string[],
  whole: Facts,
  binding: Binding,
  notes: Set<string>,
): Target[] {
  const targets = [...known];
  for (const entry of urls) {
    // Each framework has its own words for TLS and options, so those of a further URL do not count.
    const essence = ({ entry: _, tls, settings, ...rest }: Target): object =>
      entry === urls[0] ? { ...rest, tls, settings } : rest;
    try {
      const target = urlTarget(entry, whole, binding, notes);
      if (target && !targets.some((each) => isDeepStrictEqual(essence(each), essence(target))))
        targets.push(target);
    } catch (error) {
      if (!(error instanceof InvalidFacts) || entry === "uri" || targets.length === 0) throw error;
    }
  }
  return targets;
}

/** The type that a URL's scheme gives. */
function typeOfUrl(url = ""): string | undefined {
  const scheme = /[a-z][a-z\d+]*:\/\//i.exec(url)?.[0];
  return scheme && readFacts([["uri", `${scheme}host`]])?.type;
}

/** The model knows only its own types' schemes. */
function foreignAddress(url = ""): [string, string][] {
  if (!URL.canParse(url) || /[/?#].*@/.test(url.split("//").slice(1).join("//"))) return [];
  const { hostname, port } = new URL(url);
  return hostname && port
    ? [
        ["host", hostname],
        ["port", port],
      ]
    : [];
}

function read(given: Binding): { type: string | undefined; targets: Target[]; notes: Set<string> } {
  const notes = new Set<string>();
  const entries = asTyped(given, notes);
  if (entries.size === 0)
    throw new UnusableBinding("it has no entries", "see with `svcbind status` whether it was revoked");
  const binding = { ...given, entries };
  const urls = [...URL_ENTRIES, ...[...entries.keys()].filter((name) => URL_VARIABLE.test(name))].filter(
    (name) => entries.get(name)?.trim(),
  );
  const firstUrl = entries.get(urls[0] ?? "")?.trim();
  const type = typeIn(entries) ?? typeOfUrl(firstUrl);
  const isModelled = MODELLED_TYPES.includes(type ?? "");
  const stated = new Map([...entries, ["type", type ?? NO_TYPE]]);
  const hasAddress = readFacts([...stated].filter(([name]) => !urls.includes(name))) !== undefined;
  const fallback: [string, string][] = [["uri", firstUrl ?? ""], ...stated];
  const whole =
    readFacts(hasAddress ? stated : fallback) ?? readFacts([...foreignAddress(firstUrl), ...stated]);
  if (!whole && isModelled)
    throw new UnusableBinding("it gives no address", "give it the entry host, or uri");
  if (!whole) return { type, targets: [], notes };

  const { authority: ca, clientCertificate: cert, clientKey: key } = whole;
  if (ca !== undefined && !ca.includes("CERTIFICATE-----"))
    throw new UnusableBinding("its authority holds no certificate", "give the CA certificate in PEM");
  const mode = modeOf(whole.type, whole.tls);
  const ofFacts = targetOf(
    hasAddress ? "host" : (urls[0] ?? "host"),
    whole,
    mode === "off" ? { mode } : { mode, ca, cert, key },
    binding,
  );
  const known = hasAddress || ca ? [ofFacts] : [];
  const found =
    isModelled && !FOREIGN_URLS.includes(whole.type)
      ? withUrlTargets(known, urls, whole, binding, notes)
      : [];
  const targets = found.length > 0 ? found : [ofFacts];
  const dialable = targets.filter(({ addresses, srvName }) => addresses.length > 0 || srvName);
  return { type, targets: dialable.slice(0, MOST_TARGETS), notes };
}

/**
 * Every way in which an application may log in with a binding: by its separate entries, and by each URL that
 * says something else. Throws UnusableBinding.
 */
export function targetsOf(binding: Binding): {
  type: string | undefined;
  targets: Target[];
  notes: string[];
} {
  try {
    const { notes, ...rest } = read(binding);
    return { ...rest, notes: [...notes] };
  } catch (error) {
    throw error instanceof InvalidFacts
      ? new UnusableBinding(error.message, error.fix ?? "correct it")
      : error;
  }
}
