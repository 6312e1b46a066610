import type { Bytes } from "../bytes.js";
import { Fault } from "../errors.js";
import type { Budget } from "../limits.js";
import { makeList } from "../values.js";
import { fixed } from "./signature.js";

const BOUNDARY = /-----(BEGIN|END) ([A-Z\d ]{1,64})-----/g;

/** Writes a block as RFC 7468 does, whatever indentation and line ends it had. */
function block(type: Bytes, body: Bytes): Bytes {
  const base64 = body.replace(/[ \t\r\n]+/g, "");
  const hasHeaders = body.includes(":");
  if (!hasHeaders && !/^[A-Za-z\d+/]+={0,2}$/.test(base64)) {
    const cause = body.includes("\\n") ? "has \\n in place of its line breaks" : "is not base64";
    throw new Fault(`a PEM block ${cause}`);
  }
  const lines = hasHeaders
    ? body
        .trim()
        .split("\n")
        .map((line) => line.trim())
    : (base64.match(/.{1,64}/g) ?? []);
  return `-----BEGIN ${type}-----\n${lines.join("\n")}\n-----END ${type}-----\n`;
}

/** The blocks of the wanted types, in order. Text between blocks is skipped, as OpenSSL skips it. */
function blocks(bundle: Bytes, wanted: (type: Bytes) => boolean, budget: Budget): Bytes[] {
  budget.spend(20 + bundle.length);
  const found: Bytes[] = [];
  let open: { type: Bytes; start: number } | undefined;
  for (const { 0: boundary, 1: edge, 2: type = "", index } of bundle.matchAll(BOUNDARY)) {
    if (edge === "BEGIN" ? open : open?.type !== type) throw unpaired();
    if (open && wanted(type)) found.push(block(type, bundle.slice(open.start, index)));
    open = open ? undefined : { type, start: index + boundary.length };
  }
  if (open) throw unpaired();
  return found;
}

function unpaired(): Fault {
  return new Fault("the BEGIN and END lines of the PEM text do not pair up; it may be cut short");
}

export const pemFunctions = {
  pemBlocks: fixed(["string", "string"], ([wanted, bundle], { budget }) =>
    makeList(
      blocks(bundle, (type) => type === wanted, budget),
      budget,
      "string",
    ),
  ),
  pemCertificates: fixed(["string"], ([bundle], { budget }) => {
    if (/-----BEGIN (TRUSTED CERTIFICATE|X509 CERTIFICATE|PKCS7)-----/.test(bundle))
      throw new Fault(
        "the argument of pemCertificates holds a certificate in another form",
        "convert it with openssl x509 or openssl pkcs7 -print_certs",
      );
    const certificates = blocks(bundle, (type) => type === "CERTIFICATE", budget);
    if (certificates.length === 0)
      throw new Fault("the argument of pemCertificates holds no PEM certificate");
    return certificates.join("");
  }),
  pemPrivateKey: fixed(["string"], ([bundle], { budget }) => {
    const [key, other] = blocks(bundle, (type) => type.endsWith("PRIVATE KEY"), budget);
    if (!key) throw new Fault("the argument of pemPrivateKey holds no PEM private key");
    if (other)
      throw new Fault("the argument of pemPrivateKey holds several private keys; choose one with pemBlocks");
    return key;
  }),
};
