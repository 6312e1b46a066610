import { secret } from "../../support/manifests.js";
import { byName, HOME, maker, PASSWORD, USERS, type Operator } from "../operator.js";

const mariaDb = maker("k8s.mariadb.com/v1alpha1", "MariaDB", { storage: { size: "1Gi" } });
const withUser = { username: "app", database: "shop" };
const IMAGE = "example.com/mariadb:11.4.5";

export const mariadb: Operator = {
  module: "github.com/mariadb-operator/mariadb-operator/v25",
  version: "v25.10.2",
  main: "cmd/controller",
  sharesLibraries: true,
  kind: "MariaDB",
  inEverySpec: { updateStrategy: { type: "RollingUpdate" } },
  crds: ["config/crd/bases"],
  args: () => ["--metrics-addr=0", "--kube-api-qps=200", "--kube-api-burst=400"],
  env: {
    MARIADB_OPERATOR_NAME: "default",
    MARIADB_OPERATOR_NAMESPACE: HOME,
    MARIADB_OPERATOR_SA_PATH: "/var/run/secrets/kubernetes.io/serviceaccount/token",
    MARIADB_OPERATOR_IMAGE: IMAGE,
    RELATED_IMAGE_MARIADB: IMAGE,
    RELATED_IMAGE_MARIADB_NAME: "example.com/mariadb",
    RELATED_IMAGE_MAXSCALE: IMAGE,
    RELATED_IMAGE_EXPORTER: IMAGE,
    RELATED_IMAGE_EXPORTER_MAXSCALE: IMAGE,
    MARIADB_GALERA_LIB_PATH: "/usr/lib/libgalera_smm.so",
    MARIADB_DEFAULT_VERSION: "11.4",
  },
  examples: [
    "examples/manifests",
    /^mariadb(_(minimal|mycnf|password_plugin|replication|replication_maxscale|galera|tls.*))?\.yaml$/,
  ],
  besideExamples: [secret("mariadb", { password: "of-user", "root-password": "of-root" })],
  variants: [
    ...byName((_, name) => mariaDb(withUser, name)),
    ...USERS.slice(1).map((username) => ({
      title: `the user ${username}`,
      objects: [mariaDb({ ...withUser, username })],
    })),
    { title: "only root", objects: [mariaDb()] },
    { title: "root with no password", objects: [mariaDb({ rootEmptyPassword: true })] },
    { title: "a user with no database", objects: [mariaDb({ username: "app" })], isRefused: true },
    {
      title: "another port",
      objects: [mariaDb({ ...withUser, port: 3307 })],
      parameters: [{}, { user: "root" }],
    },
    { title: "no TLS", objects: [mariaDb({ ...withUser, tls: { enabled: false } })] },
    { title: "required TLS", objects: [mariaDb({ ...withUser, tls: { enabled: true, required: true } })] },
    {
      title: "replication",
      objects: [mariaDb({ ...withUser, replicas: 2, replication: { enabled: true } })],
    },
    {
      title: "one's own Secrets",
      objects: [
        mariaDb({
          ...withUser,
          passwordSecretKeyRef: { name: "own", key: "a" },
          rootPasswordSecretKeyRef: { name: "own", key: "b" },
        }),
        secret("own", { a: PASSWORD, b: "of-root" }),
      ],
      parameters: [{}, { user: "root" }],
    },
    ...["db", "other"].map((host) => ({
      title: `one's own certificate, for ${host}`,
      objects: [
        mariaDb({
          ...withUser,
          tls: { enabled: true, serverCASecretRef: { name: "tls" }, serverCertSecretRef: { name: "tls" } },
        }),
      ],
      certificates: { tls: [host] },
    })),
  ],
  published(made, { spec }) {
    const { name, key } = (spec.username ? spec.passwordSecretKeyRef : spec.rootPasswordSecretKeyRef) ?? {};
    return { password: made.entries(name)[key] };
  },
};

const volumeSpec = { emptyDir: {} };
const xtraDb = maker("pxc.percona.com/v1", "PerconaXtraDBCluster", {
  crVersion: "1.18.0",
  upgradeOptions: { apply: "disabled" },
  unsafeFlags: { tls: true, pxcSize: true, proxySize: true, proxy: true },
  pxc: { size: 1, image: IMAGE, volumeSpec },
  haproxy: { enabled: true, size: 1, image: IMAGE },
});

export const perconaXtradb: Operator = {
  module: "github.com/percona/percona-xtradb-cluster-operator",
  version: "v1.18.0",
  main: "cmd/manager",
  sharesLibraries: true,
  kind: "PerconaXtraDBCluster",
  crds: ["deploy/crd.yaml"],
  args: () => ["--leader-elect=false", "--metrics-bind-address=0"],
  env: { TMPDIR: "/tmp" },
  examples: ["deploy", /^cr(-minimal)?\.yaml$/],
  variants: [
    ...byName(xtraDb).slice(-1),
    { title: "no TLS", objects: [xtraDb({ tls: { enabled: false } })] },
    { title: "another Secret's name", objects: [xtraDb({ secretsName: "logins" })] },
    {
      title: "ProxySQL",
      objects: [
        xtraDb({
          haproxy: { enabled: false },
          proxysql: { enabled: true, size: 1, image: IMAGE, volumeSpec },
        }),
      ],
    },
    { title: "no proxy", objects: [xtraDb({ haproxy: { enabled: false } })] },
    {
      title: "a user's own Secret",
      objects: [
        xtraDb({
          users: [{ name: "Shop_App", dbs: ["shop"], passwordSecretRef: { name: "own", key: "pw" } }],
        }),
        secret("own", { pw: PASSWORD }),
      ],
      parameters: [{}, { user: "root" }],
    },
    ...["db-haproxy", "other"].map((host) => ({
      title: `one's own certificate, for ${host}`,
      objects: [xtraDb({ sslSecretName: "tls", sslInternalSecretName: "tls" })],
      certificates: { tls: [host] },
    })),
  ],
};
