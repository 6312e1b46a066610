import { randomUUID } from "node:crypto";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { isIP } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { run } from "./run.js";

/** A certificate and its private key, in PEM. */
export interface KeyPair {
  cert: string;
  key: string;
}

/** A private authority. Each has a name of its own. */
export function createAuthority() {
  return certify(`authority ${randomUUID()}`, ["basicConstraints=critical,CA:TRUE", "keyUsage=keyCertSign"]);
}

/** A certificate for a server of these names, or for the client that the first one names. */
export function issue(authority: KeyPair, names: readonly string[], { expired = false, rsa = false } = {}) {
  const alternatives = names.map((name) => `${isIP(name) ? "IP" : "DNS"}:${name}`);
  const extensions = [`subjectAltName=${alternatives.join(",")}`, "extendedKeyUsage=serverAuth,clientAuth"];
  return certify(names[0]!, extensions, authority, expired ? -1 : 30, rsa);
}

async function certify(
  name: string,
  extensions: string[],
  issuer?: KeyPair,
  days = 30,
  rsa = false,
): Promise<KeyPair> {
  const cwd = await mkdtemp(join(tmpdir(), "svcbind-certificate-"));
  const openssl = (words: string, ...args: string[]) =>
    run("openssl", [...words.split(" "), ...args], { cwd });
  try {
    await writeFile(join(cwd, "extensions"), extensions.join("\n"));
    if (issuer) await writeFile(join(cwd, "issuer"), issuer.cert + issuer.key);
    await openssl(
      `req -newkey ${rsa ? "rsa:2048" : "ec -pkeyopt ec_paramgen_curve:P-256"} -nodes -keyout key -out request -subj`,
      `/CN=${name}`,
    );
    const signer = issuer ? "-CA issuer" : "-key key";
    await openssl(`x509 -req -in request -extfile extensions -days ${days} ${signer} -out cert`);
    return { cert: await readFile(join(cwd, "cert"), "utf8"), key: await readFile(join(cwd, "key"), "utf8") };
  } finally {
    await rm(cwd, { recursive: true });
  }
}
