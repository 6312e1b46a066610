import { expect, test } from "vitest";
import { createAuthority, issue } from "../servers/authority.js";
import { secret } from "../support/manifests.js";
import { faultsOf } from "./compare.js";
import { Made } from "./operator.js";

const [authority, stranger] = [await createAuthority(), await createAuthority()];
const server = await issue(authority, ["db.shop.svc"]);
const service = (name: string) => ({
  apiVersion: "v1",
  kind: "Service",
  metadata: { name, namespace: "shop" },
  spec: { ports: [{ port: 5432 }] },
});
const made = new Made([
  service("db"),
  service("alias"),
  secret("login", { username: "app", password: "pw" }),
  secret("tls", { "tls.crt": server.cert, "tls.key": server.key }),
]);
const right = {
  type: "postgresql",
  host: "db.shop.svc",
  username: "app",
  password: "pw",
  "ca.crt": authority.cert,
};

test("a binding that agrees with the operator has no fault", () => {
  expect(faultsOf(right, made, { password: "pw" })).toEqual([]);
});

test.each([
  [{ host: "other.shop.svc" }, /no Service other/],
  [{ host: "db.other.svc" }, /not in the namespace/],
  [{ host: "db-0.db.shop.svc" }, /no StatefulSet/],
  [{ port: "1" }, /not 1/],
  [{ password: "guess" }, /in no Secret/],
  [{ username: "root" }, /that of app/],
  [{ "ca.crt": "" }, /no TLS/],
  [{ "ca.crt": "", "tls-mode": "require" }, /no authority/],
  [{ "ca.crt": stranger.cert }, /signed no server's/],
  [{ host: "alias.shop.svc" }, /no certificate covers/],
  [{ database: "other" }, /the operator says "shop"/],
])("wrong binding %# is found out", (wrong, fault) => {
  const entries = { ...right, database: "shop", ...wrong };
  expect(faultsOf(entries, made, { database: "shop" }).join("\n")).toMatch(fault);
});
