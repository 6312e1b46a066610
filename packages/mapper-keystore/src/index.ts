import { hkdfSync, type KeyObject } from "node:crypto";
import { defineMapper, entryNameSchema, NotReady, z, type Entries } from "@svcbind/mapper-sdk";
import { MAPPING_API_VERSION } from "@svcbind/mapper-sdk/internal";

const entry = (description: string): z.ZodOptional<z.ZodString> =>
  entryNameSchema.optional().describe(description);

const specSchema = z.object({
  keyEntry: entry("The entry with the private key, in PEM. Default: tls.key."),
  certificateEntry: entry("The entry with the key's certificate and its chain. Default: tls.crt."),
  caEntry: entry("The entry with the authorities to trust. Default: ca.crt."),
  keystoreEntry: entry("The entry to write the keystore to. Default: keystore.p12."),
  truststoreEntry: entry("The entry to write the truststore to. Default: truststore.p12."),
  passwordEntry: entry(
    "The entry for both stores' password. If the service has it, that is used. Default: keystore-password.",
  ),
});

/** A password that is made from the key is as secret as the key, and needs no memory to stay the same. */
function derivedPassword(key: KeyObject | undefined): string {
  const material = key?.export({ type: "pkcs8", format: "der" }) ?? "a truststore holds nothing secret";
  return Buffer.from(hkdfSync("sha256", material, "", "svcbind keystore password", 16)).toString("hex");
}

function givenPassword(entries: Entries, name: string): string {
  const password = entries.text(name);
  if (/^[ -~]+$/.test(password)) return password;
  throw new NotReady("InvalidEntry", {
    cause: `the entry "${name}" of ${entries.origin} is empty or not printable ASCII, which Java requires of a store's password`,
    fix: "check it for a final line break",
  });
}

export default defineMapper({
  apiVersion: MAPPING_API_VERSION,
  kind: "Keystore",
  description: "Keystore makes a PKCS #12 keystore and truststore for Java from a service's PEM entries.",
  spec: specSchema,

  async map({ spec, entries }) {
    const { keyEntry = "tls.key", certificateEntry = "tls.crt", caEntry = "ca.crt" } = spec;
    const {
      keystoreEntry = "keystore.p12",
      truststoreEntry = "truststore.p12",
      passwordEntry = "keystore-password",
    } = spec;
    if (new Set([keystoreEntry, truststoreEntry, passwordEntry]).size < 3)
      throw new NotReady(
        "InvalidSpec",
        "spec.keystoreEntry, spec.truststoreEntry and spec.passwordEntry must differ",
      );

    // The libraries are large, and most processes that run every mapper never need them.
    const [{ certificatesIn }, { findIdentity, identityIn }, { keystore, truststore }] = await Promise.all([
      import("./pem.js"),
      import("./identity.js"),
      import("./pkcs12.js"),
    ]);

    // Issuers write an empty entry for what they do not know. One that the spec names must be there.
    const holds = (name: string): boolean => entries.has(name) && entries.bytes(name).length > 0;
    const authorities =
      spec.caEntry !== undefined || holds(caEntry) ? certificatesIn(entries, caEntry) : undefined;
    const isNamed = (spec.keyEntry ?? spec.certificateEntry) !== undefined || holds(keyEntry);
    let identity = isNamed ? undefined : findIdentity(entries, authorities ?? []);
    if (isNamed || !authorities) identity ??= identityIn(entries, keyEntry, certificateEntry);
    const password = entries.has(passwordEntry)
      ? givenPassword(entries, passwordEntry)
      : derivedPassword(identity?.key);

    return {
      [keystoreEntry]: identity && (await keystore(identity.key, identity.chain, password)),
      [truststoreEntry]: authorities && (await truststore(authorities, password)),
      [passwordEntry]: password,
    };
  },
});
