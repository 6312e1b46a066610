import { secret } from "../../support/manifests.js";
import { byName, maker, PASSWORD, USERS, type Operator } from "../operator.js";

const cluster = maker("rabbitmq.com/v1beta1", "RabbitmqCluster");
const certificates = { tls: ["db"] };
const configured = (additionalConfig: string) => cluster({ rabbitmq: { additionalConfig } });

export const rabbitmq: Operator = {
  module: "github.com/rabbitmq/cluster-operator/v2",
  version: "v2.16.0",
  main: ".",
  sharesLibraries: true,
  kind: "RabbitmqCluster",
  crds: ["config/crd/bases"],
  args: () => ["--metrics-bind-address=0"],
  examples: [
    "docs/examples",
    /^(hello-world|additionalPorts|custom-conf|ipv6|set-login|external-admin|vault|import-def|production).*\/rabbitmq\.yaml$/,
  ],
  variants: [
    ...byName(cluster),
    { title: "TLS", objects: [cluster({ tls: { secretName: "tls" } })], certificates },
    {
      title: "only TLS",
      objects: [cluster({ tls: { secretName: "tls", disableNonTLSListeners: true } })],
      certificates,
    },
    {
      title: "TLS for another name",
      objects: [cluster({ tls: { secretName: "tls" } })],
      certificates: { tls: ["other"] },
    },
    {
      title: "a login in the configuration",
      objects: [configured("default_user = Shop_App\ndefault_pass = s3cret\n")],
    },
    { title: "a virtual host", objects: [configured("default_vhost = shop\n")] },
    {
      title: "another port",
      objects: [
        cluster({
          override: { service: { spec: { ports: [{ name: "other", port: 5673, protocol: "TCP" }] } } },
        }),
      ],
    },
    {
      title: "one's own Secret",
      objects: [
        cluster({ secretBackend: { externalSecret: { name: "own" } } }),
        secret("own", { username: "app", password: PASSWORD }),
      ],
    },
  ],
  published(made, { status }) {
    const { username, password } = made.entries(status?.binding?.name);
    return { username, password };
  },
};

const user = maker("rabbitmq.com/v1beta1", "User", { rabbitmqClusterReference: { name: "db" } });
const imported = (title: string, entries: Record<string, string>) => ({
  title,
  objects: [user({ importCredentialsSecret: { name: "own" } }, "app"), cluster(), secret("own", entries)],
});

export const rabbitmqUser: Operator = {
  module: "github.com/rabbitmq/messaging-topology-operator",
  version: "v1.17.4",
  main: ".",
  sharesLibraries: true,
  needs: "rabbitmq",
  kind: "User",
  crds: ["config/crd/bases"],
  args: () => ["--metrics-bind-address=0"],
  env: { ENABLE_WEBHOOKS: "false" },
  examples: ["docs/examples/users", /\.yaml$/],
  besideExamples: [cluster({}, "test")],
  variants: [
    ...["app", "shop.v2"].map((name) => ({ title: `named ${name}`, objects: [user({}, name), cluster()] })),
    ...USERS.slice(1, 3).map((username) =>
      imported(`the user ${username}`, { username, password: PASSWORD }),
    ),
    imported("only a name", { username: "app" }),
    { ...imported("only a hash", { username: "app", passwordHash: "aGFzaA==" }), isRefused: true },
    { title: "TLS", objects: [user({}, "app"), cluster({ tls: { secretName: "tls" } })], certificates },
  ],
  published(made, { status }) {
    return { username: status?.username, password: made.entries(status?.credentials?.name).password };
  },
};
