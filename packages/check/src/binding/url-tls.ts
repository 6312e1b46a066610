import { readFileSync, statSync } from "node:fs";
import { basename } from "node:path";
import type { Facts, TlsMode } from "@svcbind/service-model";
import type { Binding, TlsSettings } from "./target.js";
import { UnusableBinding } from "./unusable.js";

const MOST_FILE_BYTES = 2 ** 20;

/** What clients of each type call a file's option, in lower case. MongoDB has certificate and key in one file. */
const FILE_OPTIONS = {
  ca: ["sslrootcert", "ssl-ca", "sslca", "serversslcert", "tlscafile", "cacertfile", "ssl_ca_certs"],
  cert: ["sslcert", "ssl-cert", "tlscertificatekeyfile", "certfile", "ssl_certfile"],
  key: ["sslkey", "ssl-key", "tlscertificatekeyfile", "keyfile", "ssl_keyfile"],
};

const UNVERIFIED = [
  "tlsinsecure=true",
  "tlsallowinvalidcertificates=true",
  "ssl_cert_reqs=none",
  "verify=verify_none",
];

/** Clients of these types take TLS if it is offered, and verify only when told to. All others verify whenever they use it. */
const negotiates = (type: string): boolean => type === "postgresql" || type === "mysql";

export function modeOf(type: string, stated: TlsMode | undefined): TlsSettings["mode"] {
  if (stated === undefined) return negotiates(type) ? "prefer" : "off";
  if (stated === "disable") return "off";
  return stated === "require" && !negotiates(type) ? "verify-full" : stated;
}

function fileAt(path: string): string | undefined {
  try {
    const stats = statSync(path);
    return stats.isFile() && stats.size <= MOST_FILE_BYTES ? readFileSync(path, "utf8") : undefined;
  } catch {
    return undefined;
  }
}

function namedFile(path: string, entry: string, { entries, origin }: Binding, notes: Set<string>): string {
  const onDisk = origin === "secret" ? undefined : fileAt(path);
  if (onDisk !== undefined) return onDisk;
  const own = origin === "mount" ? undefined : entries.get(basename(path));
  const missing = `the entry ${entry} names ${path}, which cannot be read here`;
  if (own === undefined)
    throw new UnusableBinding(missing, "mount the binding there, or correct the Recipe's directory");
  if (origin === "folder") notes.add(`${missing}, so the binding's own ${basename(path)} stood in for it`);
  return own;
}

/** The TLS of a client that is given this URL. `stated` is the mode that the URL names, and `facts` are the whole binding's. */
export function tlsOfUrl(
  entry: string,
  stated: TlsMode | undefined,
  facts: Facts,
  binding: Binding,
  notes: Set<string>,
): TlsSettings {
  const url = binding.entries.get(entry)?.trim() ?? "";
  const query = new URLSearchParams(/\?([^"']*)/.exec(url)?.[1]?.replaceAll("+", "%2B"));
  const options = new Map([...query].map(([name, value]) => [name.toLowerCase(), value]));
  const says = (pair: string): boolean =>
    [...options].some(([name, value]) => `${name}=${value}`.toLowerCase() === pair);
  let mode = modeOf(facts.type, stated);
  if (mode === "off") return { mode };

  const [ca, cert, key] = Object.values(FILE_OPTIONS).map((names) => {
    const path = names.map((name) => options.get(name)).find(Boolean);
    return path && path !== "system" ? namedFile(path, entry, binding, notes) : undefined;
  });
  if (UNVERIFIED.some(says)) mode = "require";
  else if (says("tlsallowinvalidhostnames=true")) mode = "verify-ca";
  // As in libpq, and in MySQL's client unless a mode is named.
  else if (ca && facts.type === "postgresql" && mode === "require") mode = "verify-ca";
  else if (ca && facts.type === "mysql" && mode === "prefer") mode = "verify-ca";
  // These URLs cannot say so.
  else if (!negotiates(facts.type) && facts.tls === "verify-ca") mode = "verify-ca";
  // Java's key is in DER, and the same as the binding's own.
  const pair =
    cert && key?.includes("-----BEGIN")
      ? { cert, key }
      : { cert: facts.clientCertificate, key: facts.clientKey };
  return { mode, ca: ca ?? (says("sslrootcert=system") ? undefined : facts.authority), ...pair };
}
