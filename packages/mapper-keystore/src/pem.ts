import { createPrivateKey, X509Certificate, type KeyObject } from "node:crypto";
import { NotReady, type Entries } from "@svcbind/mapper-sdk";

export const MAX_CERTIFICATES = 256;

const BEGIN = "-----BEGIN CERTIFICATE-----";
const CERTIFICATE = /-----BEGIN CERTIFICATE-----([^-]*)-----END CERTIFICATE-----/g;

function invalid(entries: Entries, name: string, flaw: string, fix: string): NotReady {
  return new NotReady("InvalidPem", { cause: `the entry "${name}" of ${entries.origin} ${flaw}`, fix });
}

/** Each certificate of a bundle once, in order. Text between them is skipped, as OpenSSL skips it. */
export function certificatesIn(entries: Entries, name: string): X509Certificate[] {
  const text = entries.text(name);
  const count = text.split(BEGIN).length - 1;
  if (count > MAX_CERTIFICATES) {
    throw new NotReady(
      "LimitExceeded",
      `the entry "${name}" is past the limit of ${MAX_CERTIFICATES} certificates`,
    );
  }
  const bodies = [...text.matchAll(CERTIFICATE)].map(([, body = ""]) => body);
  if (count === 0)
    throw invalid(entries, name, "holds no PEM certificate", "check that it is not base64 or DER");
  if (bodies.length < count)
    throw invalid(entries, name, "has a certificate with no END line", "it may be cut short");

  const certificates = bodies.map((body, index) => {
    try {
      return new X509Certificate(Buffer.from(body, "base64"));
    } catch {
      throw invalid(entries, name, `has a damaged certificate, number ${index + 1}`, "replace it");
    }
  });
  return [...new Map(certificates.map((each) => [each.fingerprint256, each])).values()];
}

/** Takes PKCS #8, PKCS #1 and SEC 1. */
export function privateKeyIn(entries: Entries, name: string): KeyObject {
  // A key that was pasted into YAML often keeps its indentation.
  const text = entries.text(name).replaceAll(/^[ \t\uFEFF]+/gm, "");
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
