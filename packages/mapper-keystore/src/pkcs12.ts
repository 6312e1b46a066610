import {
  createHash,
  createHmac,
  hkdfSync,
  webcrypto,
  type KeyObject,
  type X509Certificate,
} from "node:crypto";
import { BmpString, ObjectIdentifier, OctetString } from "asn1js";
import { Attribute, AuthenticatedSafe, CertBag, CryptoEngine, PFX, PKCS8ShroudedKeyBag } from "pkijs";
import { PrivateKeyInfo, SafeBag, SafeContents } from "pkijs";

const OID = {
  keyBag: "1.2.840.113549.1.12.10.1.2",
  certificateBag: "1.2.840.113549.1.12.10.1.3",
  x509: "1.2.840.113549.1.9.22.1",
  friendlyName: "1.2.840.113549.1.9.20",
  localKeyId: "1.2.840.113549.1.9.21",
  // Java trusts only certificates that carry this attribute.
  trustedKeyUsage: "2.16.840.1.113894.746875.1.1",
  anyUsage: "2.5.29.37.0",
};
// OpenSSL's own number.
const ITERATIONS = 2048;
const HASH = "SHA-256";
const KEY_ALIAS = "certificate";

const bufferOf = (bytes: Uint8Array): ArrayBuffer => Uint8Array.from(bytes).buffer;

/**
 * Salts and IVs come from the password and all that is stored, so the same input always gives the same bytes,
 * and no two inputs share an IV.
 */
class RepeatableEngine extends CryptoEngine {
  readonly #seed: Buffer;
  #draws = 0;

  constructor(password: string, contents: readonly Uint8Array[]) {
    super({ name: "repeatable", crypto: webcrypto });
    this.#seed = createHmac("sha256", password).update(Buffer.concat(contents)).digest();
  }

  override getRandomValues<View extends ArrayBufferView | null>(view: View): View {
    if (!view) return view;
    const bytes = hkdfSync("sha256", this.#seed, "", `draw ${this.#draws++}`, view.byteLength);
    new Uint8Array(view.buffer, view.byteOffset, view.byteLength).set(new Uint8Array(bytes));
    return view;
  }
}

const alias = (value: string): Attribute =>
  new Attribute({ type: OID.friendlyName, values: [new BmpString({ value })] });
const digestOf = ({ raw }: X509Certificate): Buffer => createHash("sha256").update(raw).digest();

function certificateBag({ raw }: X509Certificate, bagAttributes: Attribute[]): SafeBag {
  const bagValue = new CertBag({ certId: OID.x509, certValue: new OctetString({ valueHex: bufferOf(raw) }) });
  return new SafeBag({
    bagId: OID.certificateBag,
    bagValue,
    ...(bagAttributes.length > 0 && { bagAttributes }),
  });
}

async function sealed(safeBags: SafeBag[], password: string, engine: CryptoEngine): Promise<Buffer> {
  const safeContents = [{ privacyMode: 0, value: new SafeContents({ safeBags }) }];
  const authenticatedSafe = new AuthenticatedSafe({ parsedValue: { safeContents } });
  await authenticatedSafe.makeInternalValues({ safeContents: [{}] }, engine);
  const store = new PFX({ parsedValue: { integrityMode: 0, authenticatedSafe } });
  await store.makeInternalValues(
    {
      password: bufferOf(Buffer.from(password)),
      iterations: ITERATIONS,
      pbkdf2HashAlgorithm: { name: HASH },
      hmacHashAlgorithm: HASH,
    },
    engine,
  );
  return Buffer.from(store.toSchema().toBER());
}

/** A store with one key, under AES-256, and its chain. The key's own certificate comes first. */
export async function keystore(
  key: KeyObject,
  chain: readonly X509Certificate[],
  password: string,
): Promise<Buffer> {
  const pkcs8 = key.export({ type: "pkcs8", format: "der" });
  const engine = new RepeatableEngine(password, [pkcs8, ...chain.map(({ raw }) => raw)]);
  const bagValue = new PKCS8ShroudedKeyBag({ parsedValue: PrivateKeyInfo.fromBER(bufferOf(pkcs8)) });
  await bagValue.makeInternalValues(
    {
      password: bufferOf(Buffer.from(password)),
      contentEncryptionAlgorithm: { name: "AES-CBC", length: 256, iv: new Uint8Array() },
      hmacHashAlgorithm: HASH,
      iterationCount: ITERATIONS,
    },
    engine,
  );
  // The library writes the encrypted key in pieces, which DER does not allow.
  bagValue.encryptedData = new OctetString({ valueHex: bagValue.encryptedData.getValue() });

  const keyId = new OctetString({ valueHex: bufferOf(digestOf(chain[0]!)) });
  const pairing = [alias(KEY_ALIAS), new Attribute({ type: OID.localKeyId, values: [keyId] })];
  const bags = [
    new SafeBag({ bagId: OID.keyBag, bagValue, bagAttributes: pairing }),
    ...chain.map((certificate, index) => certificateBag(certificate, index === 0 ? pairing : [])),
  ];
  return sealed(bags, password, engine);
}

/** A store that trusts each of these. Aliases come from fingerprints, since two authorities may share a subject. */
export function truststore(authorities: readonly X509Certificate[], password: string): Promise<Buffer> {
  const trusted = new Attribute({
    type: OID.trustedKeyUsage,
    values: [new ObjectIdentifier({ value: OID.anyUsage })],
  });
  const bags = authorities.map((each) =>
    certificateBag(each, [alias(`ca-${digestOf(each).toString("hex", 0, 16)}`), trusted]),
  );
  return sealed(
    bags,
    password,
    new RepeatableEngine(
      password,
      authorities.map(({ raw }) => raw),
    ),
  );
}
