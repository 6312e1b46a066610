import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import keystore from "@svcbind/mapper-keystore";
import { testMapper } from "@svcbind/mapper-sdk/testing";
import { afterAll, expect, test } from "vitest";
import { mapper } from "../install/support/install.js";
import { ref, secret, useCluster } from "../support/index.js";
import { tool } from "../support/tools.js";

const cluster = useCluster({ crdFolders: ["keystore"], controllers: ["keystore"] });
const folder = mkdtempSync(join(tmpdir(), "svcbind-keystore-"));
afterAll(() => rmSync(folder, { recursive: true }));

const openssl = (command: string) =>
  execFileSync("openssl", command.split(" "), { cwd: folder, encoding: "utf8", stdio: "pipe" });
const read = (name: string) => readFileSync(join(folder, name), "utf8");

function issue(
  name: string,
  subject: string,
  issuer?: string,
  key = "-newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc",
) {
  const signer = issuer ? ` -CA ${issuer}.crt -CAkey ${issuer}.key` : "";
  const isCa = subject === "client" ? "FALSE" : "TRUE";
  const keyOut = key.startsWith("-newkey") ? ` -keyout ${name}.key` : "";
  openssl(
    `req -x509 -config /dev/null ${key}${keyOut} -subj /CN=${subject} -addext basicConstraints=critical,CA:${isCa} -out ${name}.crt${signer}`,
  );
  return read(`${name}.crt`);
}

// The authority that matters comes last, after one with the same subject.
const bundle = issue("unrelated", "unrelated") + issue("twin", "root") + issue("root", "root");
const intermediate = issue("middle", "middle", "root");

const KEYS = {
  "RSA, PKCS #1": "genrsa -traditional -out key.pem 2048",
  "RSA, PKCS #8": "genrsa -out key.pem 4096",
  "EC, SEC 1 with its parameters": "ecparam -genkey -name prime256v1 -out key.pem",
  "EC, SEC 1": "ecparam -genkey -noout -name secp384r1 -out key.pem",
  "EC, PKCS #8": "genpkey -algorithm EC -pkeyopt ec_paramgen_curve:P-256 -out key.pem",
};
const sets = Object.values(KEYS).map((command) => {
  openssl(command);
  return {
    "tls.key": read("key.pem"),
    "tls.crt": issue("leaf", "client", "middle", "-key key.pem") + intermediate,
    "ca.crt": bundle,
  };
});
const usual = sets[0]!;

async function written(entries: Record<string, string>) {
  const { bytes, message, ready } = await testMapper(keystore, { entries });
  expect(ready, message).toBe(true);
  const place = mkdtempSync(join(folder, "stores-"));
  for (const [name, value] of Object.entries(bytes)) writeFileSync(join(place, name), value);
  return place;
}

test("a JVM loads both stores for each form of key, trusts every authority, and completes mutual TLS", async () => {
  const places = await Promise.all(
    [...sets, { ...usual, "keystore-password": "my own & only" }].map(written),
  );
  const program = fileURLToPath(new URL("fixtures/Handshake.java", import.meta.url));
  const { stdout, stderr } = await cluster.start([await tool("java"), program, ...places]).result();
  expect(stdout, stderr).toBe("CN=client chain=2 trusted=3\n".repeat(places.length));
});

test("OpenSSL 3 reads them with no legacy provider, under AES-256 and SHA-256", async () => {
  const place = await written(usual);
  const inspect = (name: string) =>
    cluster
      .start(["openssl", "pkcs12", "-info", "-noout", "-in", name, "-passin", "file:keystore-password"], {
        cwd: place,
      })
      .result();
  expect(await inspect("keystore.p12")).toMatchObject({
    code: 0,
    stderr: expect.stringMatching(/MAC: sha256[^]*AES-256-CBC.*hmacWithSHA256/),
  });
  expect((await inspect("truststore.p12")).stderr.match(/Certificate bag/g)).toHaveLength(3);
});

test("the same PEM, however it was saved or ordered, gives the same stores", async () => {
  const stores = async (change: (text: string, name: string) => string) => {
    const entries = Object.fromEntries(
      Object.entries(usual).map(([name, text]) => [name, change(text, name)]),
    );
    const { bytes } = await testMapper(keystore, { entries, spec: { inherit: false } });
    return bytes;
  };
  const clean = await stores((text) => text);
  expect(Object.keys(clean)).toEqual(["keystore-password", "keystore.p12", "truststore.p12"]);
  expect(await stores((text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`)).toEqual(clean);
  expect(await stores((text) => `Bag Attributes\n${text.replaceAll(/^/gm, "  ").trim()}`)).toEqual(clean);
  expect(await stores((text, name) => (name === "tls.crt" ? intermediate + text : text))).toEqual(clean);
});

test("an authority alone gives a truststore, and the entries may have other names", async () => {
  const alone = await testMapper(keystore, {
    entries: { "ca.crt": bundle, "tls.key": "" },
    spec: { inherit: false },
  });
  expect(Object.keys(alone.bytes)).toEqual(["keystore-password", "truststore.p12"]);
  const spec = {
    inherit: false,
    keyEntry: "user.key",
    certificateEntry: "user.crt",
    keystoreEntry: "user.p12",
  };
  const renamed = await testMapper(keystore, {
    entries: { "user.key": usual["tls.key"], "user.crt": usual["tls.crt"] },
    spec,
  });
  expect(Object.keys(renamed.bytes)).toEqual(["keystore-password", "user.p12"]);
});

const storesOf = async (entries: Record<string, string | Buffer>) => {
  const { ready, message, bytes } = await testMapper(keystore, { entries, spec: { inherit: false } });
  expect(ready, message).toBe(true);
  return bytes;
};
const trusted = (flags: string) => openssl(`x509 -in root.crt -trustout ${flags}`);

test("OpenSSL's trusted certificates go in, and a bag's attributes may be in Latin-1", async () => {
  const plain = await storesOf({ "ca.crt": read("twin.crt") + read("root.crt") });
  for (const flags of ["-addtrust serverAuth", "-setalias root", "-addreject emailProtection"])
    expect(await storesOf({ "ca.crt": read("twin.crt") + trusted(flags) })).toEqual(plain);
  const inBags = Object.entries(usual).map(([name, text]) => [
    name,
    Buffer.from(`Bag Attributes\n    friendlyName: Müller\n${text}`, "latin1"),
  ]);
  expect(await storesOf(Object.fromEntries(inBags))).toEqual(await storesOf(usual));
});

test("a key and its certificate are found under any names, and an authority's own key is left out", async () => {
  const { "tls.key": key, "tls.crt": certificate } = usual;
  const named = {
    "client.key": key,
    "client.crt": certificate,
    "ca.crt": bundle,
    "ca.key": read("root.key"),
  };
  expect(await storesOf(named)).toEqual(await storesOf(usual));
  expect(await storesOf({ "both.pem": certificate + key, "ca.crt": bundle })).toEqual(await storesOf(usual));
  expect(await storesOf({ "ca.crt": bundle, "ca.key": read("root.key") })).not.toHaveProperty([
    "keystore.p12",
  ]);
  const two = { ...named, "admin.key": sets[1]!["tls.key"], "admin.crt": sets[1]!["tls.crt"] };
  expect((await testMapper(keystore, { entries: two })).message).toContain("admin.key, client.key; choose");
});

test.each([
  [{ "ca.crt": trusted("-addreject serverAuth") }, "InvalidPem", "not trusted for TLS"],
  [{ "ca.crt": trusted("-addtrust emailProtection") }, "InvalidPem", "not trusted for TLS"],
  [{ "ca.crt": bundle + openssl("crl2pkcs7 -nocrl -certfile root.crt") }, "InvalidPem", "PKCS #7"],
  [{ "tls.key": sets[1]!["tls.key"] }, "InvalidPem", "no certificate for the private key"],
  [{ "tls.key": btoa(usual["tls.key"]) }, "InvalidPem", "not base64"],
  [{ "tls.key": openssl("pkey -in key.pem -aes256 -passout pass:secret") }, "InvalidPem", "encrypted"],
  [{ "ca.crt": bundle.slice(0, -40) }, "InvalidPem", "cut short"],
  [{ "ca.crt": bundle.replace("MII", "AAA") }, "InvalidPem", "damaged certificate, number 1"],
  [{ "ca.crt": bundle.repeat(100) }, "LimitExceeded", "256 certificates"],
  [{ "keystore-password": "typed\n" }, "InvalidEntry", "line break"],
])("bad input, case %#, is refused with its cause", async (change, reason, cause) => {
  expect(await testMapper(keystore, { entries: { ...usual, ...change } })).toMatchObject({
    reason,
    message: expect.stringContaining(cause),
  });
});

test("the bytes change when an input does, and not with a restart or a lost Secret", async () => {
  const ns = await cluster.namespace();
  const source = await ns.create(secret("tls", usual));
  const object = await ns.expectReady(await ns.create(mapper("Keystore", "tls", { service: ref(source) })));
  const before = await ns.entries(object, "base64");
  await cluster.controllers.stop();
  await ns.delete(await ns.secretOf(object));
  await cluster.controllers.restart();
  await expect.poll(() => ns.entries(object, "base64")).toEqual(before);

  await ns.patch(source, { stringData: { "ca.crt": intermediate } });
  await expect
    .poll(async () => (await ns.entries(object, "base64"))["truststore.p12"])
    .not.toBe(before["truststore.p12"]);
  expect((await ns.entries(object, "base64"))["keystore.p12"]).toBe(before["keystore.p12"]);
});
