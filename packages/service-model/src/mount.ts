import { createHash, createPrivateKey, X509Certificate } from "node:crypto";
import { InvalidFacts, type Facts, type TlsMode } from "./facts.js";

// Spring Cloud Bindings fails on a binary entry, but passes over those whose names begin with a dot.
export const TRUST_STORE = ".truststore.jks";
export const DER_KEY = ".tls.pk8";
export const KEY_PAIR = "tls.pem";

/** The paths at which a client finds a binding's files. Each is absent if there is no such file, or no directory. */
export interface Mount {
  directory?: string | undefined;
  /** What a URL can ask for: without the authority's path, it cannot verify a private server. */
  tls: TlsMode | undefined;
  authority?: string | undefined;
  trustStore?: string | undefined;
  certificate?: string | undefined;
  key?: string | undefined;
  derKey?: string | undefined;
  keyPair?: string | undefined;
}

export function mountOf({ tls, authority, clientKey }: Facts, directory: string | undefined): Mount {
  if (directory === undefined) return { tls: authority === undefined ? tls : "require" };
  const pathOf = (name: string, content: string | undefined): string | undefined =>
    content && `${directory}/${name}`;
  return {
    directory,
    tls,
    authority: pathOf("ca.crt", authority),
    trustStore: pathOf(TRUST_STORE, authority),
    certificate: pathOf("tls.crt", clientKey),
    key: pathOf("tls.key", clientKey),
    derKey: pathOf(DER_KEY, clientKey),
    keyPair: pathOf(KEY_PAIR, clientKey),
  };
}

const CERTIFICATE = /-----BEGIN (?:TRUSTED )?CERTIFICATE-----[^-]+-----END (?:TRUSTED )?CERTIFICATE-----/g;

function certificatesIn(pem: string): Buffer[] {
  try {
    return (pem.match(CERTIFICATE) ?? []).map((block) => new X509Certificate(block).raw);
  } catch {
    return [];
  }
}

function int32(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(value);
  return bytes;
}

const javaText = (text: string): Buffer => Buffer.concat([int32(text.length).subarray(2), Buffer.from(text)]);

/**
 * For Java drivers that take no PEM. JKS is the one format whose certificates Java reads with no password, and it needs
 * no cipher. The checksum is made with Java's customary one, "changeit". Nothing comes of a text with no certificate.
 */
export function trustStoreOf(authority: string): Buffer | undefined {
  const certificates = certificatesIn(authority);
  if (certificates.length === 0) return undefined;
  const [magic, version, trustedEntry, date] = [int32(0xfeedfeed), int32(2), int32(2), Buffer.alloc(8)];
  const store = Buffer.concat([
    magic,
    version,
    int32(certificates.length),
    ...certificates.flatMap((der, index) => [
      trustedEntry,
      javaText(`ca-${index}`),
      date,
      javaText("X.509"),
      int32(der.length),
      der,
    ]),
  ]);
  const password = Buffer.from("changeit", "utf16le").swap16();
  const checksum = createHash("sha1").update(password).update("Mighty Aphrodite").update(store).digest();
  return Buffer.concat([store, checksum]);
}

/** PostgreSQL's JDBC driver wants its key as PKCS #8 in DER. */
export function derKeyOf(pem: string): Buffer {
  try {
    return createPrivateKey(pem).export({ type: "pkcs8", format: "der" });
  } catch {
    throw new InvalidFacts('the entry "tls.key" is not a private key in PEM with no password');
  }
}
