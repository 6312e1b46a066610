import { parseClusterHost, secretReferences } from "@svcbind/explain";
import { SECRET, type KubeObject, type ObjectRef, refOf } from "@svcbind/kube";
import type { Facts } from "@svcbind/service-model";
import { urlFacts } from "../login.js";
import type { Input } from "./inputs.js";
import { isHeadless, type OperatorService, type PlainService, type Sample } from "./services.js";

const PASSWORD = /pass(word|wd)?(?![a-z])|pwd|(^|[-_.])auth$/i;
const CREDENTIAL = /pass|pwd|secret|token|credential|ur[il]|dsn|conn|(access|api)[-_.]?key/i;
const OF_ADMINISTRATOR = /root|admin|^postgres-|replication|metrics|erlang/i;
const OF_DATABASE = /(^|_)(DB|DATABASE|PG|POSTGRES(QL)?|MYSQL|MARIADB|MONGO(DB)?|DATASOURCE)/i;
const USER = /USER(_?NAME)?$/i;
const DATABASE = /(DATABASE|DB)(_?NAME)?$/i;

/** The entries that a variable may stand for, each with the words by which its name says so. */
const ENTRY_HINTS: [entry: string, hint: RegExp][] = [
  ["password", PASSWORD],
  ["username", /user/i],
  ["host", /host|server|addr/i],
  ["port", /port/i],
  ["database", /db|database/i],
];

/** A service that a workload uses, with the flags that would give it the same login. */
export interface Match {
  service: ObjectRef;
  flags: string[];
  /** The variables and files that a binding would take the place of, each with its entry. */
  replaces: Map<Input, string>;
}

/** What a namespace's workloads could be using. */
export interface Known {
  namespace: string;
  operators: readonly OperatorService[];
  plain: readonly PlainService[];
}

const urlIn = ({ value }: Input): Facts | undefined =>
  value === undefined ? undefined : urlFacts(value.trim());

export function isCredential(input: Input): boolean {
  const { name, secret, value = "" } = input;
  if (secret)
    return (
      secret.key === "" || CREDENTIAL.test(`${secret.key} ${input.isFile ? "" : name}`) || !!urlIn(input)
    );
  const isSetting = /^(|yes|no|true|false|\/.*|\$\(\w+\))$/i.test(value);
  return (/pass(word|wd)$/i.test(name) && !isSetting) || urlIn(input)?.password !== undefined;
}

const isPassword = (input: Input): boolean =>
  !urlIn(input) && isCredential(input) && PASSWORD.test(`${input.secret?.key} ${input.name}`);

/** `NAMESPACE/SERVICE` for a name in the cluster, so that its short and long forms compare equal. */
function placeOf(host: string, namespace: string): string {
  const inCluster = parseClusterHost(host, namespace);
  return inCluster ? `${inCluster.namespace}/${inCluster.service}` : host.toLowerCase();
}

function addressIn(input: Input, namespace: string): { place: string; port: number | undefined } | undefined {
  const url = urlIn(input)?.endpoints[0];
  if (url) return { place: placeOf(url.host, namespace), port: url.port };
  const [, host, port] = /^([-.\w]+)(?::(\d+))?$/.exec(input.value?.trim() ?? "") ?? [];
  return host && /host|server|addr|endpoint/i.test(input.name)
    ? { place: placeOf(host, namespace), port: port ? Number(port) : undefined }
    : undefined;
}

const hostOf = ({ object, sample }: OperatorService): string | undefined =>
  sample.facts && placeOf(sample.facts.endpoints[0]!.host, object.metadata.namespace ?? "");

const urlEntry = ({ value }: Input): string => (value?.trim().startsWith("jdbc:") ? "jdbc-url" : "uri");

/** A name that only a Secret holds is a value, and is never printed. */
function isPublic(name: string, { object }: OperatorService, inputs: readonly Input[]): boolean {
  const isPlain = inputs.some(({ secret, value }) => !secret && value === name);
  return (
    isPlain ||
    ["postgres", "root"].includes(name) ||
    JSON.stringify(object.spec ?? {}).includes(JSON.stringify(name))
  );
}

/** The flags with which the recipe gives this very login. Undefined if there are none that may be printed. */
async function flagsFor(
  login: Pick<Facts, "username" | "password" | "database">,
  operator: OperatorService,
  inputs: readonly Input[],
): Promise<{ flags: string[]; sample: Sample } | undefined> {
  const usual = operator.sample.facts;
  const differing = [
    ["user", login.username, usual?.username],
    ["database", login.database, usual?.database],
  ].flatMap(([parameter, wanted, given]) =>
    wanted !== undefined && wanted !== given ? [[parameter!, wanted] as const] : [],
  );
  if (differing.some(([, name]) => !isPublic(name, operator, inputs))) return undefined;
  const sample =
    differing.length > 0 ? await operator.sampleFor(Object.fromEntries(differing)) : operator.sample;
  if (!sample.facts || sample.facts.password !== login.password) return undefined;
  return { flags: differing.flatMap(([parameter, name]) => [`--${parameter}`, name]), sample };
}

async function matchUrl(
  input: Input,
  url: Facts,
  inputs: readonly Input[],
  known: Known,
): Promise<Match | undefined> {
  const replaces = new Map([[input, urlEntry(input)]]);
  for (const operator of known.operators.filter(
    (each) => hostOf(each) === addressIn(input, known.namespace)?.place,
  )) {
    const found = await flagsFor(url, operator, inputs);
    if (found) return { service: refOf(operator.object), flags: found.flags, replaces };
  }
  const { secret } = input;
  return (
    secret && {
      service: { ...SECRET, namespace: known.namespace, name: secret.name },
      flags: ["--url-key", secret.key],
      replaces,
    }
  );
}

/** The account or database that goes with a password: one with the same stem, from the same Secret, or a database's. */
function companion(password: Input, pattern: RegExp, inputs: readonly Input[]): Input | undefined {
  const stem = password.name.replace(/pass(word|wd)?$/i, "");
  const fitting = inputs.filter(
    (each) =>
      each.container === password.container && !each.isFile && each !== password && pattern.test(each.name),
  );
  const isOfCache = /redis|valkey|cache|amqp|rabbit|kafka/i.test(`${password.name} ${password.secret?.key}`);
  const ofDatabase = isOfCache ? [] : fitting.filter(({ name }) => OF_DATABASE.test(name));
  return (
    fitting.find(({ name }) => stem !== "" && name.startsWith(stem)) ??
    (new Set(ofDatabase.map(({ value }) => value)).size === 1 ? ofDatabase[0] : undefined) ??
    fitting.find(({ secret }) => !isOfCache && secret && secret.name === password.secret?.name)
  );
}

/** The variables that come from the password's Secret, each with the entry that has its value. */
function replacedBy(
  { entries }: Sample,
  password: Input,
  inputs: readonly Input[],
  namespace: string,
): Map<Input, string> {
  const replaces = new Map([[password, "password"]]);
  for (const input of inputs.filter(({ secret }) => secret && secret.name === password.secret?.name)) {
    const hasValue = (entry: string): boolean =>
      entries.get(entry) === input.value ||
      (entry === "host" &&
        addressIn(input, namespace)?.place === placeOf(entries.get(entry) ?? "", namespace));
    const [entry] =
      ENTRY_HINTS.find(([name, hint]) => hint.test(`${input.name} ${input.secret?.key}`) && hasValue(name)) ??
      [];
    if (entry) replaces.set(input, entry);
  }
  return replaces;
}

async function matchOperator(
  password: Input,
  inputs: readonly Input[],
  known: Known,
): Promise<Match | undefined> {
  const places = inputs.map((each) => addressIn(each, known.namespace)?.place);
  const isMadeBy = ({ object, sample }: OperatorService): boolean =>
    object.metadata.namespace === known.namespace && sample.secrets.includes(password.secret?.name ?? "-");
  const login = {
    username: companion(password, USER, inputs)?.value,
    database: companion(password, DATABASE, inputs)?.value,
    password: password.value,
  };
  const matches: Match[] = [];
  for (const operator of password.value === undefined ? [] : known.operators) {
    const service = refOf(operator.object);
    if (!isMadeBy(operator) && !places.includes(hostOf(operator) ?? "")) continue;
    const found = await flagsFor(login, operator, inputs);
    if (found)
      matches.push({
        service,
        flags: found.flags,
        replaces: replacedBy(found.sample, password, inputs, known.namespace),
      });
  }
  return matches.length === 1 ? matches[0] : undefined;
}

function passwordFor(
  service: PlainService,
  host: Input | undefined,
  passwords: readonly Input[],
): Input | undefined {
  const own = service.servers
    .flatMap((server: KubeObject) => secretReferences(server))
    .map(({ secret }) => secret);
  const stem = host?.name.replace(/(host(name)?|server|addr(ess)?|endpoint|url)$/i, "");
  const stored = passwords.filter(({ secret }) => secret?.key);
  const shared = stored.filter(({ secret }) => own.includes(secret!.name));
  const ordinary = shared.filter(({ secret }) => !OF_ADMINISTRATOR.test(secret!.key));
  const named = stored.filter(({ name }) => stem && name.startsWith(stem));
  const isOne = (found: Input[]): boolean =>
    new Set(found.map(({ secret }) => `${secret!.name}:${secret!.key}`)).size === 1;
  return [named, ordinary, shared].find(isOne)?.[0];
}

function matchPlain(
  service: PlainService,
  inputs: readonly Input[],
  passwords: readonly Input[],
  known: Known,
): Match | undefined {
  const { namespace, name } = service.object.metadata;
  const host = inputs.find((each) => addressIn(each, known.namespace)?.place === `${namespace}/${name}`);
  const password = namespace === known.namespace ? passwordFor(service, host, passwords) : undefined;
  if (!password?.secret || (!host && isHeadless(service))) return undefined;

  const flags = [
    "--type",
    service.type,
    "--password-from",
    `secret/${password.secret.name}:${password.secret.key}`,
  ];
  const [user, database] = [companion(password, USER, inputs), companion(password, DATABASE, inputs)];
  if (user?.secret)
    flags.push("--param", `userSecret=${user.secret.name}`, "--param", `userKey=${user.secret.key}`);
  else if (user?.value) flags.push("--user", user.value);
  const plainDatabase = database?.secret
    ? undefined
    : (database?.value ?? (host && !host.secret ? urlIn(host)?.database : undefined));
  if (plainDatabase) flags.push("--database", plainDatabase);
  const port = host && addressIn(host, known.namespace)?.port;
  if (port && service.ports.length > 1) flags.push("--port", String(port));
  const same = passwords.filter(
    ({ secret }) => secret?.name === password.secret?.name && secret?.key === password.secret?.key,
  );
  return { service: refOf(service.object), flags, replaces: new Map(same.map((each) => [each, "password"])) };
}

/** Joins the matches that differ only in their variables, as those of two containers do. */
function merged(matches: readonly Match[]): Match[] {
  const byLogin = new Map<string, Match>();
  for (const match of matches) {
    const key = JSON.stringify([match.service, match.flags]);
    byLogin.set(key, {
      ...match,
      replaces: new Map([...(byLogin.get(key)?.replaces ?? []), ...match.replaces]),
    });
  }
  return [...byLogin.values()];
}

/** Which services a workload's credentials are for. Where that is in doubt, it says nothing. */
export async function matchesOf(inputs: readonly Input[], known: Known): Promise<Match[]> {
  const matches: Match[] = [];
  for (const input of inputs.filter(isCredential)) {
    const url = urlIn(input);
    const match = url
      ? await matchUrl(input, url, inputs, known)
      : isPassword(input) && (await matchOperator(input, inputs, known));
    if (match) matches.push(match);
  }
  const left = inputs.filter(
    (input) => isPassword(input) && !matches.some(({ replaces }) => replaces.has(input)),
  );
  const places = inputs.map((each) => addressIn(each, known.namespace)?.place);
  const isNamed = ({ service }: Match): boolean => places.includes(`${service.namespace}/${service.name}`);
  const ofPlain = known.plain.flatMap((service) => matchPlain(service, inputs, left, known) ?? []);
  // A primary and its replicas have one password, and only the host tells them apart.
  const rivalsOf = (match: Match): Match[] =>
    ofPlain.filter(
      (other) => other !== match && [...other.replaces.keys()].some((input) => match.replaces.has(input)),
    );
  const sure = ofPlain.filter((match) =>
    isNamed(match) ? !rivalsOf(match).some(isNamed) : rivalsOf(match).length === 0,
  );
  return merged([...matches, ...sure]);
}
