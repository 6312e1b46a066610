import { isUtf8 } from "node:buffer";
import { addressOf, type Facts } from "@svcbind/service-model";
import type { BindingEntries } from "./bindings.js";

/** A name could resolve to ::1 first, where another program may listen on the same port. */
export const LOOPBACK = "127.0.0.1";

/** An address in the cluster, and the port on loopback that leads to it. */
export interface Rerouting {
  host: string;
  port: number;
  localPort: number;
}

export interface Rewriting {
  routes: readonly Rerouting[];
  /** From each path in the container to its local one. */
  paths: ReadonlyMap<string, string>;
  facts: Facts | undefined;
  /** The client talks to the server itself, whose certificate does not name loopback. */
  skipsName: boolean;
}

/** How drivers spell the check of the authority and the name, and that of the authority alone. */
const AUTHORITY_ONLY = new Map([
  ["verify-full", "verify-ca"],
  // Ruby's mysql2 checks the name if either option says so.
  ["verify_identity&sslverify=true", "verify_ca"],
  ["verify_identity", "verify_ca"],
  ["VERIFY_IDENTITY", "VERIFY_CA"],
  ["VerifyFull", "VerifyCA"],
]);
const HOST_NAME = /host|server|addr|endpoint|node/i;
const PORT_NAME = /port/i;
const SECRET_NAME = /password|passwd|secret|token/i;

const escaped = (text: string): string => text.replaceAll(/[$()*+.?[\\\]^{|}]/g, String.raw`\$&`);
/** What stands before an @ is an account and its password, whatever it looks like. */
const NOT_A_LOGIN = String.raw`(?![^\s/@;,]*@)`;
const ASSIGNED = String.raw`["']?\s*[=:]\s*["']?`;

/** A bare name such as `postgres` is often an account's or a database's too, so it counts only where a host stands. */
function reroute(text: string, { host, port, localPort }: Rerouting): string {
  const name = escaped(addressOf({ host }));
  const ends = String.raw`(?![\w.-])`;
  const local = `${LOOPBACK}:${localPort}`;
  const hostSetting = String.raw`(?<=(?:host|hostname|server|serverName|source)${ASSIGNED}(?:tcp:)?)`;
  const hasSetting = new RegExp(`${hostSetting}${name}${ends}(?!:\\d)`, "i").test(text);
  const rerouted = text
    .replaceAll(
      new RegExp(String.raw`(?<![\w.-])${name}([:,])${port}(?!\d)${NOT_A_LOGIN}`, "g"),
      `${LOOPBACK}$1${localPort}`,
    )
    .replaceAll(new RegExp(String.raw`(?<=://|@)${name}(?=[/?#;,\s"']|$)${NOT_A_LOGIN}`, "g"), local)
    .replaceAll(new RegExp(`${hostSetting}${name}${ends}(?!:\\d)`, "gi"), LOOPBACK);
  const portSetting = new RegExp(String.raw`(?<=port(?:Number)?${ASSIGNED})${port}(?!\d)`, "gi");
  return hasSetting ? rerouted.replaceAll(portSetting, String(localPort)) : rerouted;
}

function relocate(text: string, paths: Rewriting["paths"]): string {
  // The longest comes first, and one pass never rewrites what it has written.
  const all = [...paths.keys()].sort((a, b) => b.length - a.length).map(escaped);
  const pattern = new RegExp(
    String.raw`(?<![\w./-])(?:${all.join("|")})(?![\w.-])|(?<=file://)(?:${all.join("|")})(?![\w.-])`,
    "g",
  );
  return all.length > 0 ? text.replaceAll(pattern, (path) => paths.get(path) ?? path) : text;
}

/** A forwarded member of a replica set would send the client on to names that only the cluster resolves. */
function withDirectConnection(text: string, { routes }: Rewriting): string {
  const isOne = routes.length === 1 && /^mongodb:\/\/\S+$/.test(text) && !text.includes("directConnection=");
  return isOne
    ? `${text}${text.includes("?") ? "&" : /\/\/.*\//.test(text) ? "?" : "/?"}directConnection=true`
    : text;
}

function rewriteText(text: string, rewriting: Rewriting): string {
  const rerouted = relocate(rewriting.routes.reduce(reroute, text), rewriting.paths);
  const modes = new RegExp(
    String.raw`(?<=^|mode${ASSIGNED}|Mode${ASSIGNED})(?:${[...AUTHORITY_ONLY.keys()].join("|")})\b`,
    "g",
  );
  return rewriting.skipsName
    ? rerouted.replaceAll(modes, (mode) => AUTHORITY_ONLY.get(mode) ?? mode)
    : rerouted;
}

/** An entry that is nothing but hosts, or their ports. */
function rewriteList(name: string, text: string, { routes }: Rewriting): string | undefined {
  const items = text.trim().split(",");
  const isHost = (item: string): boolean =>
    routes.some(({ host }) => host === item) && (/[.:]/.test(item) || HOST_NAME.test(name));
  if (items.every(isHost)) return items.map(() => LOOPBACK).join();
  const ports = items.map((item, index) =>
    [routes[items.length === routes.length ? index : 0], ...routes].find(
      (route) => String(route?.port) === item,
    ),
  );
  return PORT_NAME.test(name) && ports.every(Boolean)
    ? ports.map((route) => route?.localPort).join()
    : undefined;
}

function rewriteEntry(name: string, text: string, rewriting: Rewriting): string {
  const { password = "" } = rewriting.facts ?? {};
  if (SECRET_NAME.test(name) && (text === password || !text.includes("://"))) return text;
  if (rewriting.skipsName && name.endsWith("HOSTNAME_VERIFICATION_ALGORITHM")) return "NONE";
  const list = rewriteList(name, text, rewriting);
  if (list !== undefined) return list;
  // A password that looks like an address or a path must stay as it is.
  const parts = rewriteText(password, rewriting) === password ? [text] : text.split(password);
  return withDirectConnection(parts.map((part) => rewriteText(part, rewriting)).join(password), rewriting);
}

/** The entries with local addresses and paths. It works on their text, so it serves a user's own templates too. */
export function rewriteEntries(entries: BindingEntries, rewriting: Rewriting): Map<string, Buffer> {
  return new Map(
    [...entries].map(([name, value]) => [
      name,
      isUtf8(value) ? Buffer.from(rewriteEntry(name, value.toString(), rewriting)) : value,
    ]),
  );
}
