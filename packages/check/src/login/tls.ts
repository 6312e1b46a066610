import { isIP } from "node:net";
import { checkServerIdentity, type ConnectionOptions } from "node:tls";
import type { TlsSettings } from "../binding/target.js";
import { codeOf, StageFailed } from "./failure.js";

export const verifies = ({ mode }: TlsSettings): boolean => mode === "verify-ca" || mode === "verify-full";

/** The same options serve the handshake that is examined and the driver, so no password goes to a stranger. */
export function tlsOptions(settings: TlsSettings, host: string): ConnectionOptions {
  const { mode, ca, cert, key } = settings;
  return {
    ...(ca && { ca }),
    ...(cert && key && { cert, key }),
    ...(!isIP(host) && { servername: host }),
    rejectUnauthorized: verifies(settings),
    checkServerIdentity: (name, certificate) =>
      mode === "verify-full" ? checkServerIdentity(name, certificate) : undefined,
  };
}

const UNTRUSTED = new Set([
  "CERT_SIGNATURE_FAILURE",
  "DEPTH_ZERO_SELF_SIGNED_CERT",
  "SELF_SIGNED_CERT_IN_CHAIN",
  "UNABLE_TO_GET_ISSUER_CERT",
  "UNABLE_TO_GET_ISSUER_CERT_LOCALLY",
  "UNABLE_TO_VERIFY_LEAF_SIGNATURE",
]);

/** The server speaks TLS, and a client would not trust it. */
export class Untrusted extends StageFailed {}

export const noTls = (): StageFailed =>
  new StageFailed(
    "tls",
    "the binding asks for TLS, and the server does not offer it on this port",
    "correct the port, or turn TLS on in the server",
  );

export function tlsFailure(error: unknown, { ca }: TlsSettings): StageFailed {
  const code = codeOf(error) ?? "no code";
  const failed = (cause: string, fix: string): StageFailed =>
    new StageFailed("tls", `${cause} (${code})`, fix);
  const untrusted = (cause: string, fix: string): StageFailed =>
    new Untrusted("tls", `${cause} (${code})`, fix);
  if (UNTRUSTED.has(code)) {
    const authority = ca ? "the binding's authority" : "a public authority, and the binding names no other";
    return untrusted(
      `the server's certificate is not signed by ${authority}`,
      "give the binding the CA certificate that signed it, as ca.crt",
    );
  }
  if (code === "CERT_HAS_EXPIRED")
    return untrusted(
      "the server's certificate, or its authority's, has expired",
      "renew it, and reload the server",
    );
  if (code === "CERT_NOT_YET_VALID")
    return untrusted("the server's certificate is not valid yet", "check the clocks");
  if (code === "ERR_TLS_CERT_ALTNAME_INVALID")
    return untrusted(
      "the server's certificate is for other names",
      "use one of them as the host, or add this one",
    );
  if (code === "ERR_SSL_WRONG_VERSION_NUMBER" || code === "ERR_SSL_PACKET_LENGTH_TOO_LONG") return noTls();
  if (code.startsWith("ERR_OSSL"))
    return failed(
      "the client's certificate and key cannot be used",
      "give a matching pair in PEM, with no passphrase",
    );
  if (code.includes("_ALERT_"))
    return failed(
      "the server ends the handshake",
      "give the binding a client certificate that the server trusts",
    );
  return failed("the handshake fails", "check that the server speaks TLS 1.2 or later on this port");
}
