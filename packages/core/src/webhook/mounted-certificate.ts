import { createPrivateKey, X509Certificate } from "node:crypto";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { messageOf, pause, StartupError, textAt, type Runtime } from "@svcbind/kube";
import type { KeyPair } from "./certificate.js";
import { Configuration } from "./configuration.js";

// The kubelet swaps a link above the files, which file notifications miss.
const REREAD_MS = 1000;
const PEM_CERTIFICATE = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g;

function certificatesIn(pem: string): X509Certificate[] {
  return (pem.match(PEM_CERTIFICATE) ?? []).map((block) => new X509Certificate(block));
}

/** Whether a `caBundle` vouches for a chain. With an empty one the API server uses roots that we cannot see. */
export function isTrusted(chain: string, caBundle: string): boolean {
  const authorities = certificatesIn(Buffer.from(caBundle, "base64").toString());
  const isVouchedFor = (certificate: X509Certificate): boolean =>
    authorities.some(({ raw, publicKey }) => raw.equals(certificate.raw) || certificate.verify(publicKey));
  return authorities.length === 0 || certificatesIn(chain).some(isVouchedFor);
}

async function readPair(folder: string): Promise<KeyPair> {
  const read = (name: string): Promise<string> => readFile(join(folder, name), "utf8");
  const pair = { cert: await read("tls.crt"), key: await read("tls.key") };
  if (!new X509Certificate(pair.cert).checkPrivateKey(createPrivateKey(pair.key)))
    throw new Error("the key is another certificate's");
  return pair;
}

/**
 * Serves `tls.crt` and `tls.key` from a folder, and follows their rotation. A new pair waits until the
 * configuration's `caBundle` trusts it, for as long as that still trusts the old one.
 */
export async function followMountedCertificate(
  runtime: Runtime,
  { configuration: name, folder }: { configuration: string; folder: string },
  serve: (pair: KeyPair) => void,
): Promise<void> {
  const { log, signal } = runtime;
  const unusable = (error: unknown): string =>
    `cannot use tls.crt and tls.key in ${folder}: ${messageOf(error)}`;
  let served = await readPair(folder).catch((error: unknown) => {
    throw new StartupError(unusable(error));
  });
  serve(served);

  const configuration = new Configuration(runtime, name, () => {});
  /** Gives what to warn about, if anything. */
  const refresh = async (): Promise<string | undefined> => {
    const mounted = await readPair(folder);
    const caBundle = textAt(configuration.find()?.value, "clientConfig", "caBundle") ?? "";
    const isMountedTrusted = isTrusted(mounted.cert, caBundle);
    if (!isMountedTrusted && isTrusted(served.cert, caBundle))
      return `the caBundle of "${name}" does not trust the certificate in ${folder} yet; still serving the last good pair`;
    serve(mounted);
    served = mounted;
    if (isMountedTrusted) return undefined;
    return `the caBundle of "${name}" does not trust the certificate in ${folder}, so workloads pass unbound; issue it from an authority that outlives its renewals`;
  };

  const follow = async (): Promise<void> => {
    let warning: string | undefined;
    while (!signal.aborted) {
      await pause(REREAD_MS, signal);
      const previous = warning;
      warning = await refresh().catch(
        (error: unknown) => `${unusable(error)}; still serving the last good pair`,
      );
      if (warning && warning !== previous) log.warn({}, warning);
    }
  };
  void follow();
}
