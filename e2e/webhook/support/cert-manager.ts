import "reflect-metadata";
import { KeyObject, webcrypto } from "node:crypto";
import * as x509 from "@peculiar/x509";
import type { Manifest } from "../../support/index.js";

const ALGORITHM = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };

interface Stored {
  keys: webcrypto.CryptoKeyPair;
  certificate: x509.X509Certificate;
  ca: x509.X509Certificate;
}

/** Issues a chart's Certificates as cert-manager's `selfSigned` and `ca` Issuers do, for the host 127.0.0.1. */
export class CertManagerStandIn {
  readonly #secrets = new Map<string, Stored>();

  constructor(private readonly objects: Manifest[]) {}

  /** The names of the Certificates, in the chart's order. */
  get names() {
    return this.objects.filter(({ kind }) => kind === "Certificate").map(({ metadata }) => metadata.name);
  }

  /** Issues or renews a Certificate. */
  async issue(name: string) {
    const {
      secretName,
      issuerRef,
      isCA = false,
      commonName = name,
      privateKey,
    } = this.#spec("Certificate", name);
    const kept = privateKey?.rotationPolicy === "Never" ? this.#secrets.get(secretName)?.keys : undefined;
    const keys = kept ?? (await webcrypto.subtle.generateKey(ALGORITHM, true, ["sign", "verify"]));
    const authority = this.#secrets.get(this.#spec("Issuer", issuerRef.name).ca?.secretName);
    const subject = `CN=${commonName}`;
    const certificate = await x509.X509CertificateGenerator.create({
      subject,
      issuer: authority?.certificate.subject ?? subject,
      notBefore: new Date(Date.now() - 60_000),
      signingAlgorithm: ALGORITHM,
      publicKey: keys.publicKey,
      signingKey: (authority?.keys ?? keys).privateKey,
      extensions: [
        new x509.BasicConstraintsExtension(isCA),
        ...(isCA ? [] : [new x509.SubjectAlternativeNameExtension([{ type: "ip", value: "127.0.0.1" }])]),
      ],
    });
    this.#secrets.set(secretName, { keys, certificate, ca: authority?.ca ?? certificate });
  }

  /** What a Certificate's Secret holds, in PEM. */
  issued(name: string) {
    const { keys, certificate, ca } = this.#secrets.get(this.#spec("Certificate", name).secretName)!;
    const key = KeyObject.from(keys.privateKey).export({ type: "pkcs8", format: "pem" });
    return { key, cert: `${certificate.toString("pem")}\n`, ca: ca.toString("pem") };
  }

  #spec(kind: string, name: string) {
    return this.objects.find((each) => each.kind === kind && each.metadata.name === name)!.spec;
  }
}
