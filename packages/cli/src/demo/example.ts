import type { KubeObject, ObjectRef } from "@svcbind/kube";

const MAPPING = "mapping.service.binding/v1alpha2";

export const NAMESPACE = "default";

function object(apiVersion: string, kind: string, name: string, fields: object): KubeObject {
  return { apiVersion, kind, metadata: { name, namespace: NAMESPACE }, ...fields };
}

function reference({ apiVersion, kind, metadata }: KubeObject): ObjectRef {
  return { apiVersion, kind, name: metadata.name };
}

function crd(group: string, kind: string, plural: string): KubeObject {
  const schema = { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } };
  return {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: `${plural}.${group}` },
    spec: {
      group,
      scope: "Namespaced",
      names: { kind, plural },
      versions: [{ name: "v1", served: true, storage: true, schema }],
    },
  };
}

function deployment(name: string, env?: object[]): KubeObject {
  return object("apps/v1", "Deployment", name, {
    spec: {
      selector: { matchLabels: { app: name } },
      template: {
        metadata: { labels: { app: name } },
        spec: { containers: [{ name: "app", image: `example.com/${name}:1`, env }] },
      },
    },
  });
}

/** These stand for two operators: one that has a built-in recipe, and one that svcbind has never heard of. */
export const serviceCrds: readonly KubeObject[] = [
  crd("postgresql.cnpg.io", "Cluster", "clusters"),
  crd("example.com", "AccountService", "accountservices"),
];

/** What CloudNativePG would have made for a database, an application that needs it, and one with a copy of its login. */
export function shop(password: string): KubeObject[] {
  const url = `postgresql://app:${password}@orders-rw:5432/app`;
  return [
    object("postgresql.cnpg.io/v1", "Cluster", "orders", { spec: { instances: 1 } }),
    object("v1", "Service", "orders-rw", { spec: { ports: [{ port: 5432 }] } }),
    object("v1", "Secret", "orders-app", { stringData: { username: "app", password, dbname: "app" } }),
    object("v1", "Secret", "orders-ca", { stringData: { "ca.crt": "(a certificate)" } }),
    deployment("shop"),
    object("v1", "Secret", "reports-db", { stringData: { url } }),
    deployment("reports", [
      { name: "DATABASE_URL", valueFrom: { secretKeyRef: { name: "reports-db", key: "url" } } },
    ]),
  ];
}

export const service: KubeObject = object("example.com/v1", "AccountService", "accounts", {
  status: { endpoint: { host: "accounts.example.com", port: 8443 }, credentials: { username: "teller" } },
});

const extracted = object(MAPPING, "JSONPath", "accounts", {
  spec: {
    service: reference(service),
    mappings: [
      { name: "host", path: ".status.endpoint.host" },
      { name: "port", path: ".status.endpoint.port" },
      { name: "username", path: ".status.credentials.username" },
      { name: "password", path: ".status.credentials.password" },
    ],
  },
});

const templated = object(MAPPING, "GoV1Template", "accounts", {
  spec: {
    service: reference(extracted),
    mappings: [
      {
        name: "uri",
        value: "https://{{ uriescape .username }}:{{ uriescape .password }}@{{ .host }}:{{ .port }}/v1",
      },
    ],
  },
});

const typed = object(MAPPING, "TypeProvider", "accounts", {
  spec: { service: reference(templated), type: "accounts", provider: "example" },
});

/** From the service to the binding. */
export const mappers: readonly KubeObject[] = [extracted, templated, typed];

export const workload: KubeObject = deployment("online-banking");

export const binding: KubeObject = object("servicebinding.io/v1", "ServiceBinding", "account-service", {
  spec: { service: reference(typed), workload: reference(workload) },
});
