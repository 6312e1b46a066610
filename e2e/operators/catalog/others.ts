import { join } from "node:path";
import { secret } from "../../support/manifests.js";
import { byName, HOME, maker, PASSWORD, USERS, type Operator } from "../operator.js";

const claim = {
  accessModes: ["ReadWriteOnce"],
  storageClassName: "any",
  resources: { requests: { storage: "1Gi" } },
};
const datacenter = maker("cassandra.datastax.com/v1beta1", "CassandraDatacenter", {
  clusterName: "shop",
  serverType: "cassandra",
  serverVersion: "4.1.2",
  size: 1,
  managementApiAuth: { insecure: {} },
  storageConfig: { cassandraDataVolumeClaimSpec: claim },
});

export const cassOperator: Operator = {
  module: "github.com/k8ssandra/cass-operator",
  version: "v1.26.0",
  main: "cmd",
  sharesLibraries: true,
  kind: "CassandraDatacenter",
  // Only a patch in its kustomization lets the CRD take this field.
  inEverySpec: { config: undefined },
  crds: ["config/crd/bases"],
  args: () => ["--config=config.yaml"],
  files: (source) => ({
    "config.yaml": JSON.stringify({
      apiVersion: "config.k8ssandra.io/v1beta1",
      kind: "OperatorConfig",
      disableWebhooks: true,
      imageConfigFile: join(source, "config/manager/image_config.yaml"),
    }),
  }),
  examples: ["config/samples", /^example-/],
  variants: [
    ...byName(datacenter),
    ...["Orders.EU", "Test Cluster", "my_Cluster", "1st", "a--b_"].map((clusterName) => ({
      title: `the cluster ${clusterName}`,
      objects: [datacenter({ clusterName })],
    })),
    { title: "a name with a dot", objects: [datacenter({}, "dc.1")] },
    { title: "another datacenter's name", objects: [datacenter({ datacenterName: "East_One" })] },
    {
      title: "one's own Secret",
      objects: [
        datacenter({ superuserSecretName: "own" }),
        secret("own", { username: "Shop_App", password: PASSWORD }),
      ],
    },
    {
      title: "a node port",
      objects: [datacenter({ networking: { nodePort: { native: 30042, internode: 30043 } } })],
    },
  ],
  published: (_, { spec, metadata }) => ({ "local-datacenter": spec.datacenterName ?? metadata.name }),
};

const installation = maker("clickhouse.altinity.com/v1", "ClickHouseInstallation");
const withUsers = (users: object, cluster: object = {}, more: object = {}, name = "db") =>
  installation({ configuration: { users, clusters: [{ name: "main", ...cluster }] }, ...more }, name);
const app = { "app/password": PASSWORD };
const own = secret("own", { pw: PASSWORD });
const serviceTemplate = (template: object) => ({
  defaults: { templates: { serviceTemplate: "own" } },
  templates: {
    serviceTemplates: [
      {
        name: "own",
        spec: {
          type: "ClusterIP",
          ports: [
            { name: "http", port: 80 },
            { name: "tcp", port: 9001 },
          ],
        },
        ...template,
      },
    ],
  },
});

export const clickhouse: Operator = {
  module: "github.com/altinity/clickhouse-operator",
  version: "v0.0.0-20260924113527-82498653e845",
  main: "cmd/operator",
  kind: "ClickHouseInstallation",
  waitsForReadiness: true,
  crds: ["deploy/operator/parts/crd.yaml"],
  args: ({ source, kubeconfig }) => [
    "-logtostderr",
    `-config=${join(source, "config/config.yaml")}`,
    `-kubeconfig=${kubeconfig}`,
  ],
  env: { OPERATOR_POD_NAMESPACE: HOME, OPERATOR_POD_NAME: "operator", WATCH_NAMESPACES: "clickhouse-.*" },
  examples: ["docs/chi-examples", /^(01-simple-layout-01|05-settings-01).*\.yaml$/],
  variants: [
    ...byName((_, name) => withUsers(app, {}, {}, name)),
    { title: `the user ${USERS[1]}`, objects: [withUsers({ [`${USERS[1]}/password`]: PASSWORD })] },
    {
      title: "a reference to a Secret",
      objects: [
        withUsers({ "app/password": { valueFrom: { secretKeyRef: { name: "own", key: "pw" } } } }),
        own,
      ],
    },
    { title: "no password", objects: [withUsers({ "app/networks/ip": "::/0" })] },
    {
      title: "only a hash",
      objects: [withUsers({ "app/password_sha256_hex": "0".repeat(64) })],
      isRefused: true,
    },
    { title: "only TLS", objects: [withUsers(app, { secure: "yes", insecure: "no" })] },
    {
      title: "a Service's template",
      objects: [withUsers(app, {}, serviceTemplate({ generateName: "own-{chi}" }))],
    },
  ],
};

const elastic = maker("elasticsearch.k8s.elastic.co/v1", "Elasticsearch", {
  version: "8.17.0",
  nodeSets: [{ name: "main", count: 1 }],
});
const realm = (username: string) => ({
  ...secret("own", { username, password: PASSWORD, roles: "viewer" }),
  type: "kubernetes.io/basic-auth",
});

export const elasticsearch: Operator = {
  module: "github.com/elastic/cloud-on-k8s/v3",
  version: "v3.5.0",
  main: "cmd",
  kind: "Elasticsearch",
  crds: ["config/crds/v1/all-crds.yaml"],
  args: () => [
    "manager",
    "--disable-telemetry",
    "--enable-leader-election=false",
    `--operator-namespace=${HOME}`,
    "--kube-client-qps=200",
  ],
  examples: ["config/samples/elasticsearch", /\.yaml$/],
  variants: [
    ...byName(elastic),
    { title: "no TLS", objects: [elastic({ http: { tls: { selfSignedCertificate: { disabled: true } } } })] },
    {
      title: "another port",
      objects: [
        elastic({ http: { service: { spec: { ports: [{ name: "https", port: 443, targetPort: 9200 }] } } } }),
      ],
    },
    ...["db-es-http", "other"].map((host) => ({
      title: `one's own certificate, for ${host}`,
      objects: [elastic({ http: { tls: { certificate: { secretName: "tls" } } } })],
      certificates: { tls: [host] },
    })),
    {
      title: "a user's Secret",
      objects: [elastic({ auth: { fileRealm: [{ secretName: "own" }] } }), realm("Shop_App")],
      parameters: [{}, { user: "own" }],
    },
    {
      title: "one's own password for elastic",
      objects: [elastic({ auth: { fileRealm: [{ secretName: "own" }] } }), realm("elastic")],
      parameters: [{ user: "own" }],
    },
    { title: "no user elastic", objects: [elastic({ auth: { disableElasticUser: true } })], isRefused: true },
  ],
};

const externalSecret = maker("external-secrets.io/v1", "ExternalSecret", {
  secretStoreRef: { name: "store", kind: "SecretStore" },
  data: [{ secretKey: "password", remoteRef: { key: "password", version: "v1" } }],
});
const store = maker("external-secrets.io/v1", "SecretStore")(
  { provider: { fake: { data: [{ key: "password", value: PASSWORD, version: "v1" }] } } },
  "store",
);

export const externalSecrets: Operator = {
  module: "github.com/external-secrets/external-secrets",
  version: "v0.16.2",
  main: ".",
  replacements: {
    "pkg/provider/register/register.go":
      'package register\nimport _ "github.com/external-secrets/external-secrets/pkg/provider/fake"\n',
    "pkg/generator/register/register.go": "package register\n",
  },
  kind: "ExternalSecret",
  crds: ["config/crds/bases"],
  args: () => ["--metrics-addr=0"],
  objects: [
    maker("external-secrets.io/v1", "ClusterSecretStore")(
      {
        provider: {
          fake: { data: ["/foo/bar", "/foo/baz"].map((key) => ({ key, value: '{"a":"b"}', version: "v1" })) },
        },
      },
      "fake",
    ),
  ],
  // Its other examples need a cloud.
  examples: ["docs/snippets", /^fake-provider-es\.yaml$/],
  variants: [
    ...byName(externalSecret),
    { title: "a name with a dot", objects: [externalSecret({}, "shop.v2")] },
    { title: "another target", objects: [externalSecret({ target: { name: "other" } })] },
    {
      title: "a template",
      objects: [
        externalSecret({ target: { template: { data: { type: "smtp", password: "{{ .password }}!" } } } }),
      ],
    },
  ].map((variant) => ({ ...variant, objects: [...variant.objects, store] })),
  published: (made, { status }) => made.entries(status?.binding?.name),
};
