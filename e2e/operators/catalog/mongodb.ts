import { parseUrl, addressesOf } from "@svcbind/service-model";
import { secret } from "../../support/manifests.js";
import { byName, maker, PASSWORD, USERS, type Operator } from "../operator.js";

const IMAGE = "example.com/mongodb:8.0.17";
const own = secret("own", { password: PASSWORD });

const user = (name: string, more: object = {}) => ({
  name,
  db: "admin",
  passwordSecretRef: { name: "own" },
  roles: [{ name: "readWrite", db: "shop" }],
  scramCredentialsSecretName: "scram",
  ...more,
});
const community = maker("mongodbcommunity.mongodb.com/v1", "MongoDBCommunity", {
  members: 2,
  type: "ReplicaSet",
  version: "6.0.5",
  security: { authentication: { modes: ["SCRAM"] } },
  users: [user("app")],
});
const withTls = (tls: object) => ({
  security: {
    authentication: { modes: ["SCRAM"] },
    tls: { enabled: true, certificateKeySecretRef: { name: "tls" }, ...tls },
  },
});

export const mongodbCommunity: Operator = {
  module: "github.com/mongodb/mongodb-kubernetes-operator",
  version: "v0.9.0",
  main: "cmd/manager",
  kind: "MongoDBCommunity",
  waitsForReadiness: true,
  crds: ["config/crd/bases"],
  env: {
    WATCH_NAMESPACE: "*",
    AGENT_IMAGE: IMAGE,
    VERSION_UPGRADE_HOOK_IMAGE: IMAGE,
    READINESS_PROBE_IMAGE: IMAGE,
    MONGODB_IMAGE: "mongodb",
    MONGODB_REPO_URL: "example.com",
  },
  examples: ["config/samples", /^mongodb.*_(cr|options|custom_role)\.yaml$/],
  variants: [
    ...byName(community),
    ...[...USERS.slice(1), "shop_app.v2"].map((name) => ({
      title: `the user ${name}`,
      objects: [community({ users: [user(name)] })],
    })),
    {
      title: "a user of Shop_DB",
      objects: [community({ users: [user("app", { db: "Shop_DB" })] })],
      parameters: [{}, { database: "other" }],
    },
    {
      title: "a named Secret",
      objects: [community({ users: [user("app", { connectionStringSecretName: "uri" })] })],
    },
    { title: "another port", objects: [community({ additionalMongodConfig: { "net.port": 27018 } })] },
    { title: "another Service", objects: [community({ statefulSet: { spec: { serviceName: "other" } } })] },
    { title: "an arbiter", objects: [community({ arbiters: 1 })] },
    {
      title: "TLS",
      objects: [community(withTls({ caCertificateSecretRef: { name: "tls" } }))],
      certificates: { tls: ["*.db-svc"] },
    },
  ].map((variant) => ({ ...variant, objects: [...variant.objects, own] })),
  published(made) {
    const [found, other] = made
      .all("Secret")
      .map((each) => made.entries(each))
      .filter((entries) => entries["connectionString.standard"]);
    if (!found || other) return undefined;
    // The login is not taken from the URL, in which the operator writes a space as a plus.
    const { endpoints } = parseUrl(found["connectionString.standard"]!, "the operator's URL");
    return { hosts: addressesOf(endpoints), username: found.username, password: found.password };
  },
};

const volumeSpec = { emptyDir: {} };
const replset = { name: "rs0", size: 1, volumeSpec };
const server = maker("psmdb.percona.com/v1", "PerconaServerMongoDB", {
  crVersion: "1.21.2",
  image: IMAGE,
  upgradeOptions: { apply: "disabled" },
  unsafeFlags: { tls: true, replsetSize: true, mongosSize: true },
  replsets: [replset],
});
const sharded = (mongos: object) => ({
  sharding: { enabled: true, configsvrReplSet: { size: 1, volumeSpec }, mongos: { size: 1, ...mongos } },
});

export const perconaMongodb: Operator = {
  module: "github.com/percona/percona-server-mongodb-operator",
  version: "v1.21.2",
  main: "cmd/manager",
  sharesLibraries: true,
  kind: "PerconaServerMongoDB",
  crds: ["deploy/crd.yaml"],
  args: () => ["--leader-elect=false", "--metrics-bind-address=0"],
  examples: ["deploy", /^cr(-minimal)?\.yaml$/],
  variants: [
    ...byName(server).slice(-1),
    ...["disabled", "requireTLS"].map((mode) => ({
      title: `the TLS mode ${mode}`,
      objects: [server({ tls: { mode } })],
    })),
    { title: "another replica set", objects: [server({ replsets: [{ ...replset, name: "main" }] })] },
    {
      title: "a port in the configuration",
      objects: [server({ replsets: [{ ...replset, configuration: "net:\n  port: 27018\n" }] })],
    },
    {
      title: "an exposed replica set",
      objects: [server({ replsets: [{ ...replset, expose: { enabled: true, type: "ClusterIP" } }] })],
    },
    { title: "other Secrets' names", objects: [server({ secrets: { users: "logins", ssl: "keys" } })] },
    { title: "shards", objects: [server(sharded({}))] },
    { title: "shards on another port", objects: [server(sharded({ port: 27019 }))] },
    { title: "a Service for each router", objects: [server(sharded({ expose: { servicePerPod: true } }))] },
    {
      title: "a user's own Secret",
      objects: [
        server({
          users: [
            {
              name: "Shop_App",
              db: "admin",
              passwordSecretRef: { name: "own" },
              roles: [{ name: "readWrite", db: "shop" }],
            },
          ],
        }),
        own,
      ],
    },
  ],
};
