import { KeyObject, randomUUID, webcrypto } from "node:crypto";
import { isIP } from "node:net";

/** A certificate and its private key, in PEM, named as `node:tls` takes them. */
export interface KeyPair {
  cert: string;
  key: string;
}

export interface Issued extends KeyPair {
  /** The authority that signed it. */
  ca: string;
}

const ALGORITHM = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };
const LIFETIME_MS = 365 * 86_400_000;
// The API server's clock may be behind ours.
const BACKDATE_MS = 3_600_000;

function generateKeys(): Promise<webcrypto.CryptoKeyPair> {
  return webcrypto.subtle.generateKey(ALGORITHM, true, ["sign", "verify"]);
}

/** A serving certificate from an authority of its own, whose key is dropped so that it signs nothing else. */
export async function issueCertificate(host: string, now: number): Promise<Issued> {
  // Needed once in months, so most processes never load it.
  await import("reflect-metadata");
  const x509 = await import("@peculiar/x509");
  const [authorityKeys, keys] = await Promise.all([generateKeys(), generateKeys()]);
  const terms = {
    notBefore: new Date(now - BACKDATE_MS),
    notAfter: new Date(now + LIFETIME_MS),
    signingAlgorithm: ALGORITHM,
  };
  const authority = await x509.X509CertificateGenerator.createSelfSigned({
    ...terms,
    // Verifiers pick an issuer by name, and a bundle holds two authorities at renewal.
    name: `CN=svcbind webhook authority ${randomUUID()}`,
    keys: authorityKeys,
    extensions: [
      new x509.BasicConstraintsExtension(true, 0, true),
      new x509.KeyUsagesExtension(x509.KeyUsageFlags.keyCertSign, true),
      // Strict verifiers, such as Python's, refuse a chain without the key identifiers.
      await x509.SubjectKeyIdentifierExtension.create(authorityKeys.publicKey),
    ],
  });
  const certificate = await x509.X509CertificateGenerator.create({
    ...terms,
    subject: "CN=svcbind webhook",
    issuer: authority.subject,
    publicKey: keys.publicKey,
    signingKey: authorityKeys.privateKey,
    extensions: [
      new x509.KeyUsagesExtension(x509.KeyUsageFlags.digitalSignature, true),
      new x509.ExtendedKeyUsageExtension([x509.ExtendedKeyUsage.serverAuth]),
      new x509.SubjectAlternativeNameExtension([{ type: isIP(host) ? "ip" : "dns", value: host }]),
      await x509.AuthorityKeyIdentifierExtension.create(authorityKeys.publicKey),
    ],
  });
  return {
    ca: `${authority.toString("pem")}\n`,
    cert: `${certificate.toString("pem")}\n`,
    key: KeyObject.from(keys.privateKey).export({ type: "pkcs8", format: "pem" }).toString(),
  };
}
