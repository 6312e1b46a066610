import { KeyObject, webcrypto } from "node:crypto";

/** A certificate and its private key, in PEM, named as `node:tls` takes them. */
export interface KeyPair {
  cert: string;
  key: string;
}

export interface Authority {
  /** Its own certificate, in PEM. */
  cert: string;
  /** Issues a certificate that serves on loopback, and identifies a client as `user`. */
  issue(user: string, groups?: readonly string[]): Promise<KeyPair>;
}

const algorithm = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };
const dayMs = 86_400_000;

/** A certificate authority whose key never leaves memory. */
export async function createAuthority(): Promise<Authority> {
  // The library needs this first. Only awaiting each keeps that order in a bundle.
  await import("reflect-metadata");
  const x509 = await import("@peculiar/x509");
  const keys = await generateKeys();
  const terms = {
    notBefore: new Date(Date.now() - dayMs),
    notAfter: new Date(Date.now() + 365 * dayMs),
    signingAlgorithm: algorithm,
  };
  const root = await x509.X509CertificateGenerator.createSelfSigned({
    ...terms,
    name: "CN=svcbind throwaway authority",
    keys,
    extensions: [
      new x509.BasicConstraintsExtension(true, undefined, true),
      new x509.KeyUsagesExtension(x509.KeyUsageFlags.keyCertSign, true),
    ],
  });

  async function issue(user: string, groups: readonly string[] = []): Promise<KeyPair> {
    const { publicKey, privateKey } = await generateKeys();
    const cert = await x509.X509CertificateGenerator.create({
      ...terms,
      subject: new x509.Name([
        ...groups.map((group) => ({ O: [{ utf8String: group }] })),
        { CN: [{ utf8String: user }] },
      ]),
      issuer: root.subject,
      publicKey,
      signingKey: keys.privateKey,
      extensions: [
        new x509.ExtendedKeyUsageExtension([
          x509.ExtendedKeyUsage.serverAuth,
          x509.ExtendedKeyUsage.clientAuth,
        ]),
        new x509.SubjectAlternativeNameExtension([
          { type: "ip", value: "127.0.0.1" },
          { type: "dns", value: "localhost" },
        ]),
      ],
    });
    const key = KeyObject.from(privateKey).export({ type: "pkcs8", format: "pem" });
    return { cert: cert.toString("pem"), key: key.toString() };
  }

  return { cert: root.toString("pem"), issue };
}

function generateKeys(): Promise<webcrypto.CryptoKeyPair> {
  return webcrypto.subtle.generateKey(algorithm, true, ["sign", "verify"]);
}
