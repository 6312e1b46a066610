import type { KeyObject, X509Certificate } from "node:crypto";
import { NotReady, type Entries } from "@svcbind/mapper-sdk";
import { certificatesIn, chainFor, holdsCertificate, holdsKey, privateKeyIn } from "./pem.js";

/** What a client shows of itself. */
export interface Identity {
  key: KeyObject;
  chain: X509Certificate[];
}

export function identityIn(entries: Entries, keyEntry: string, certificateEntry: string): Identity {
  const key = privateKeyIn(entries, keyEntry);
  return { key, chain: chainFor(key, entries, certificateEntry) };
}

/** The one key with a certificate, whatever their entries are called. An authority's own key is no client's. */
export function findIdentity(
  entries: Entries,
  authorities: readonly X509Certificate[],
): Identity | undefined {
  const keyEntries = entries.names().filter((name) => holdsKey(entries, name));
  if (keyEntries.length === 0) return undefined;
  const bundles = entries.names().filter((name) => holdsCertificate(entries, name));
  const certificates = new Map(bundles.map((name) => [name, certificatesIn(entries, name)]));

  const found = new Map<string, Identity & { keyEntry: string }>();
  for (const keyEntry of keyEntries) {
    const key = privateKeyIn(entries, keyEntry);
    const isOwn = (certificate: X509Certificate): boolean => certificate.checkPrivateKey(key);
    const bundle = bundles.find((name) => certificates.get(name)?.some(isOwn));
    if (!bundle || authorities.some(isOwn)) continue;
    const chain = chainFor(key, entries, bundle);
    found.set(chain[0]!.fingerprint256, { key, chain, keyEntry });
  }
  if (found.size < 2) return [...found.values()][0];
  const names = [...found.values()].map(({ keyEntry }) => keyEntry).join(", ");
  throw new NotReady("InvalidPem", {
    cause: `${entries.origin} has several keys with a certificate: ${names}`,
    fix: "choose with spec.keyEntry and spec.certificateEntry",
  });
}
