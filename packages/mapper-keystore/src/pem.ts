import { createPrivateKey, X509Certificate, type KeyObject } from "node:crypto";
import { NotReady, type Entries } from "@svcbind/mapper-sdk";
import { Constructed, fromBER, ObjectIdentifier, Sequence } from "asn1js";

export const MAX_CERTIFICATES = 256;

const BEGIN = /-----BEGIN (?:TRUSTED |X509 )?CERTIFICATE-----/;
const CERTIFICATE = /-----BEGIN ((?:TRUSTED |X509 )?CERTIFICATE)-----([^-]*)-----END \1-----/g;
const PRIVATE_KEY = /-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----/;
/** serverAuth, clientAuth and anyExtendedKeyUsage. */
const TLS_PURPOSES = ["1.3.6.1.5.5.7.3.1", "1.3.6.1.5.5.7.3.2", "2.5.29.37.0"];

/** The blocks are ASCII. What stands between them, such as a bag's attributes, may be in any encoding. */
const textOf = (entries: Entries, name: string): string => new TextDecoder().decode(entries.bytes(name));

export const holdsKey = (entries: Entries, name: string): boolean => PRIVATE_KEY.test(textOf(entries, name));
export const holdsCertificate = (entries: Entries, name: string): boolean =>
  BEGIN.test(textOf(entries, name));

/** OpenSSL's trust settings follow the certificate: a list of what it is trusted for, and a tagged one of what not. */
function isDistrusted(settings: Buffer): boolean {
  const { result } = fromBER(settings);
  return (result instanceof Sequence ? result.valueBlock.value : []).some((list) => {
    if (!(list instanceof Constructed) || list.idBlock.tagNumber === 1) return false;
    const hasTls = list.valueBlock.value.some(
      (purpose) => purpose instanceof ObjectIdentifier && TLS_PURPOSES.includes(purpose.getValue()),
    );
    return list instanceof Sequence ? !hasTls : hasTls;
  });
}

function invalid(entries: Entries, name: string, flaw: string, fix: string): NotReady {
  return new NotReady("InvalidPem", { cause: `the entry "${name}" of ${entries.origin} ${flaw}`, fix });
}

/** Each certificate of a bundle once, in order. Text between them is skipped, as OpenSSL skips it. */
export function certificatesIn(entries: Entries, name: string): X509Certificate[] {
  const text = textOf(entries, name);
  if (text.includes("-----BEGIN PKCS7-----"))
    throw invalid(entries, name, "holds a PKCS #7 bundle", "convert it with openssl pkcs7 -print_certs");
  const count = text.split(BEGIN).length - 1;
  if (count > MAX_CERTIFICATES) {
    throw new NotReady(
      "LimitExceeded",
      `the entry "${name}" is past the limit of ${MAX_CERTIFICATES} certificates`,
    );
  }
  const bodies = [...text.matchAll(CERTIFICATE)].map(([, , body = ""]) => body);
  if (count === 0)
    throw invalid(entries, name, "holds no PEM certificate", "check that it is not base64 or DER");
  if (bodies.length < count)
    throw invalid(entries, name, "has a certificate with no END line", "it may be cut short");

  const certificates = bodies.map((body, index) => {
    const der = Buffer.from(body, "base64");
    let certificate: X509Certificate;
    try {
      certificate = new X509Certificate(der);
    } catch {
      throw invalid(entries, name, `has a damaged certificate, number ${index + 1}`, "replace it");
    }
    if (!isDistrusted(der.subarray(certificate.raw.length))) return certificate;
    const flaw = `has a certificate, number ${index + 1}, that is marked as not trusted for TLS`;
    throw invalid(entries, name, flaw, "take it out, since a store cannot hold that mark");
  });
  return [...new Map(certificates.map((each) => [each.fingerprint256, each])).values()];
}

/** Takes PKCS #8, PKCS #1 and SEC 1. */
export function privateKeyIn(entries: Entries, name: string): KeyObject {
  // A key that was pasted into YAML often keeps its indentation.
  const text = textOf(entries, name).replaceAll(/^[ \t]+/gm, "");
  if (/BEGIN ENCRYPTED|4,ENCRYPTED/.test(text))
    throw invalid(entries, name, "is an encrypted key", "store it without a passphrase");
  try {
    return createPrivateKey(text);
  } catch {
    throw invalid(
      entries,
      name,
      "holds no PEM private key that can be read",
      "check that it is whole, and not base64 or DER",
    );
  }
}

/** The key's own certificate, followed by the others. */
export function chainFor(key: KeyObject, entries: Entries, name: string): X509Certificate[] {
  const certificates = certificatesIn(entries, name);
  const leaf = certificates.find((certificate) => certificate.checkPrivateKey(key));
  if (!leaf)
    throw invalid(
      entries,
      name,
      "has no certificate for the private key",
      "use a key and a certificate that belong together",
    );
  return [leaf, ...certificates.filter((certificate) => certificate !== leaf)];
}
