import { createAuthority } from "../../../packages/control-plane/src/authority.js";
import type { Random } from "../../fuzz/random.js";
import { crd, secret, type Manifest } from "../../support/manifests.js";
import { CANARY } from "../report.js";
import type { Slot } from "./slot.js";

export const DATABASE = { apiVersion: "example.com/v1", kind: "Database" };
export const RUNNER = { apiVersion: "example.com/v1", kind: "Runner" };

export const OPERATOR_CRDS = [DATABASE, RUNNER].map(({ apiVersion, kind }) => crd(apiVersion, kind));

export const OPERATOR_ROLE: Manifest = {
  apiVersion: "rbac.authorization.k8s.io/v1",
  kind: "ClusterRole",
  metadata: {
    name: "example-operator",
    labels: { "servicebinding.io/controller": "true", "svcbind.service.binding/mapper-reads": "true" },
  },
  rules: [
    { apiGroups: ["example.com"], resources: ["databases"], verbs: ["get", "list", "watch"] },
    { apiGroups: ["example.com"], resources: ["runners"], verbs: ["get", "list", "watch", "patch"] },
  ],
};

export const password = (random: Random) => `${CANARY}${random.pick(["", " @/:", "é"])}${random.below(1e6)}`;

const credentials = (name: string): Slot => ({
  apiVersion: "v1",
  kind: "Secret",
  name,
  sound: (random) => ({
    data: secret(name, {
      username: random.pick(["app", "admin"]),
      password: password(random),
      // A change of this entry replaces the outputs that inherit it.
      type: random.oneIn(5) ? "mysql" : "postgresql",
      ...(random.oneIn(2) && { keystore: Uint8Array.of(0, 255, random.below(256)) }),
    }).data,
  }),
  broken: ({ data }) => ({ data: { username: data.username, misspelt: data.password } }),
});

export const SECRETS = [credentials("credentials-a"), credentials("credentials-b")];

const authority = await createAuthority();
const pairs = await Promise.all(["a", "b", "c"].map((user) => authority.issue(user)));

export const CERTIFICATE: Slot = {
  apiVersion: "v1",
  kind: "Secret",
  name: "certificate",
  sound: (random) => {
    const { cert, key } = random.pick(pairs);
    return { data: secret("", { "tls.crt": cert, "tls.key": key, "ca.crt": authority.cert }).data };
  },
  broken: ({ data }, random) => ({
    data: { ...data, "tls.key": btoa(encodeURIComponent(password(random))) },
  }),
};

export const SETTINGS: Slot = {
  apiVersion: "v1",
  kind: "ConfigMap",
  name: "settings",
  sound: (random) => ({ data: { sslmode: random.pick(["require", "verify-full"]) } }),
  broken: () => ({ data: {} }),
};

const database = (name: string, tiers: string[]): Slot => ({
  ...DATABASE,
  name,
  sound: (random) => ({
    metadata: {
      labels: { tier: random.pick(tiers) },
      annotations: { "service.binding/host": "path={.status.host}" },
    },
    status: {
      host: `${name}-${random.below(100)}.example.com`,
      port: 5432 + random.below(3),
      secretName: random.pick(SECRETS).name,
      binding: { name: random.pick(SECRETS).name },
    },
  }),
  broken: ({ metadata, status }, random) =>
    random.pick([
      { metadata },
      { status },
      { metadata, status: { ...status, binding: undefined } },
      { metadata, status: { ...status, secretName: "absent", binding: { name: "absent" } } },
    ]),
});

export const DATABASES = [database("db-a", ["main"]), database("db-b", ["main", "spare"])];
