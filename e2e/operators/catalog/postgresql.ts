import { secret } from "../../support/manifests.js";
import { byName, maker, PASSWORD, USERS, type Operator } from "../operator.js";

const login = (name: string, username: string) => ({
  ...secret(name, { username, password: `${PASSWORD}${name}` }),
  type: "kubernetes.io/basic-auth",
});

const cluster = maker("postgresql.cnpg.io/v1", "Cluster", { instances: 1, storage: { size: "1Gi" } });

export const cloudnativePg: Operator = {
  module: "github.com/cloudnative-pg/cloudnative-pg",
  version: "v1.30.2",
  main: "cmd/manager",
  kind: "Cluster",
  crds: ["config/crd/bases"],
  args: () => ["controller", "--metrics-bind-address=0"],
  env: { WEBHOOK_CERT_DIR: "." },
  // It counts an architecture as supported if it has a file for it.
  files: () => ({ "operator/manager_amd64": "", "operator/manager_arm64": "" }),
  examples: [
    "docs/src/samples",
    /^cluster-example(-(custom|full|initdb|managed-services|secret|with-roles|replica-streaming))?\.yaml$/,
  ],
  variants: [
    ...byName(cluster),
    ...USERS.map((owner) => ({
      title: `owned by ${owner}`,
      objects: [cluster({ bootstrap: { initdb: { database: `${owner}_db`, owner } } })],
    })),
    {
      title: "a database with no owner",
      objects: [cluster({ bootstrap: { initdb: { database: "shop" } } })],
    },
    { title: "an owner with no database", objects: [cluster({ bootstrap: { initdb: { owner: "clerk" } } })] },
    {
      title: "one's own Secret",
      objects: [
        cluster({ bootstrap: { initdb: { database: "shop", owner: "clerk", secret: { name: "own" } } } }),
        login("own", "clerk"),
      ],
    },
    {
      title: "a superuser",
      objects: [cluster({ enableSuperuserAccess: true })],
      parameters: [{}, { user: "postgres" }],
    },
    {
      title: "a superuser's own Secret",
      objects: [
        cluster({ enableSuperuserAccess: true, superuserSecret: { name: "own" } }),
        login("own", "postgres"),
      ],
      parameters: [{ user: "postgres" }],
    },
    { title: "no superuser", objects: [cluster()], parameters: [{ user: "postgres" }], isRefused: true },
    {
      title: "a managed role",
      objects: [
        cluster({ managed: { roles: [{ name: "Shop_App", login: true, passwordSecret: { name: "own" } }] } }),
        login("own", "Shop_App"),
      ],
      parameters: [{}, { user: "Shop_App" }],
    },
    {
      title: "a role that cannot log in",
      objects: [
        cluster({ managed: { roles: [{ name: "group", passwordSecret: { name: "own" } }] } }),
        login("own", "group"),
      ],
      parameters: [{ user: "group" }],
      isRefused: true,
    },
    {
      title: "one's own certificate",
      objects: [cluster({ certificates: { serverTLSSecret: "tls", serverCASecret: "tls" } })],
      certificates: { tls: ["db-rw"] },
    },
    {
      title: "one's own certificate, for another name",
      objects: [cluster({ certificates: { serverTLSSecret: "tls", serverCASecret: "tls" } })],
      certificates: { tls: ["other"] },
    },
    {
      title: "fewer Services",
      objects: [cluster({ managed: { services: { disabledDefaultServices: ["ro", "r"] } } })],
    },
  ],
  published(made, { metadata }) {
    const { username, password, dbname, port } = made.entries(`${metadata.name}-app`);
    return { username, password, port, database: dbname };
  },
};

const postgresql = maker("acid.zalan.do/v1", "postgresql", {
  teamId: "acid",
  numberOfInstances: 1,
  volume: { size: "1Gi" },
  postgresql: { version: "17" },
});
const withUser = { users: { app: [] }, databases: { shop: "app" } };

export const zalandoPostgres: Operator = {
  module: "github.com/zalando/postgres-operator",
  version: "v1.15.1",
  main: "cmd",
  kind: "postgresql",
  crds: ["manifests/postgresql.crd.yaml"],
  args: () => ["-nodatabaseaccess", "-noteamsapi", "-kubeqps=200", "-kubeburst=400"],
  env: { CONFIG_MAP_NAME: "zalando", WATCHED_NAMESPACE: "*" },
  objects: [
    {
      apiVersion: "v1",
      kind: "ConfigMap",
      metadata: { name: "zalando" },
      // Each cluster holds a worker while it waits for its Pods.
      data: {
        workers: "40",
        enable_crd_registration: "false",
        enable_teams_api: "false",
        resource_check_interval: "30s",
      },
    },
  ],
  examples: ["manifests", /^(minimal-postgres|complete-postgres|standby)-manifest\.yaml$/],
  variants: [
    ...byName((_, name) => postgresql(withUser, name)),
    { title: "a protected name", objects: [postgresql({ users: { admin: [], app: [] } })] },
    { title: "no user", objects: [postgresql()] },
    ...[...USERS, "shop-app"].map((user) => ({
      title: `the user ${user}`,
      objects: [postgresql({ users: { [user]: [] }, databases: { shop: user } })],
    })),
    {
      title: "a prepared database",
      objects: [
        postgresql({ users: { boss: ["superuser"] }, preparedDatabases: { shop: { defaultUsers: true } } }),
      ],
      parameters: [{ database: "shop" }, { user: "shop_reader_user" }, { user: "boss" }],
    },
    {
      title: "users of a schema",
      objects: [postgresql({ preparedDatabases: { shop: { schemas: { s: { defaultUsers: true } } } } })],
      parameters: [{}, { user: "shop_s_writer_user" }],
    },
    {
      title: "an empty map of prepared databases",
      objects: [postgresql({ preparedDatabases: {} }, "my-db")],
    },
    {
      title: "a role that cannot log in",
      objects: [postgresql({ users: { group: ["nologin"] } })],
      parameters: [{ user: "group" }],
      isRefused: true,
    },
    { title: "a pooler", objects: [postgresql({ ...withUser, enableConnectionPooler: true })] },
    ...[{}, { caFile: "ca.crt" }, { caFile: "/tls/ca.crt" }].map((tls) => ({
      title: `one's own certificate, with ${JSON.stringify(tls)}`,
      objects: [postgresql({ ...withUser, tls: { secretName: "tls", ...tls } })],
      certificates: { tls: ["db"] },
    })),
  ],
};
