import { secret, type Manifest } from "../support/manifests.js";

const MAPPING = "mapping.service.binding/v1alpha2";

export const SECRET = { apiVersion: "v1", kind: "Secret" };
export const DEPLOYMENT = { apiVersion: "apps/v1", kind: "Deployment" };
export const BINDING = { apiVersion: "servicebinding.io/v1", kind: "ServiceBinding" };
export const JSONPATH = { apiVersion: MAPPING, kind: "JSONPath" };
export const GO_TEMPLATE = { apiVersion: MAPPING, kind: "GoV1Template" };
export const TYPE_PROVIDER = { apiVersion: MAPPING, kind: "TypeProvider" };
export const RECIPE = { apiVersion: MAPPING, kind: "Recipe" };
export const EXPORT = { apiVersion: MAPPING, kind: "BindingExport" };
export const IMPORT = { apiVersion: MAPPING, kind: "BindingImport" };
export const CLUSTER = { apiVersion: "postgresql.cnpg.io/v1", kind: "Cluster" };
/** Stands for an operator's kind. */
export const DATABASE = { apiVersion: "bench.example.com/v1", kind: "Database" };

/** One application: its service, workload, binding and mappers all have this name. */
export interface App {
  namespace: string;
  name: string;
}

export function apps(prefix: string, count: number, perNamespace = 1000): App[] {
  return Array.from({ length: count }, (_, index) => ({
    namespace: `${prefix}-${Math.floor(index / perNamespace)}`,
    name: `${prefix}-${index}`,
  }));
}

export function namespacesOf(all: readonly App[]): Manifest[] {
  const names = new Set(all.map(({ namespace }) => namespace));
  return [...names].map((name) => ({ apiVersion: "v1", kind: "Namespace", metadata: { name } }));
}

export function database(app: App): Manifest {
  const status = { host: `${app.name}.example.com`, port: 5432, binding: { name: app.name } };
  return { ...DATABASE, metadata: app, spec: { version: "17", replicas: 2 }, status };
}

export function secretOf(app: App, entries: Record<string, string>): Manifest {
  return { ...secret(app.name, entries), metadata: app };
}

export function entriesOf({ data = {} }: Manifest): Record<string, string> {
  return Object.fromEntries(Object.entries<string>(data).map(([name, value]) => [name, atob(value)]));
}

export function isReady({ metadata, status }: Manifest): boolean {
  const ready = status?.conditions?.find(({ type }: { type: string }) => type === "Ready");
  return ready?.status === "True" && status.observedGeneration === metadata.generation;
}

/** The least status that says Ready, as the floor writes it. */
export function readyStatus(secretName: string, types = ["Ready"]): object {
  const lastTransitionTime = new Date().toISOString().replace(/\.\d+/, "");
  const conditions = types.map((type) => ({
    type,
    status: "True",
    reason: type,
    message: "",
    lastTransitionTime,
  }));
  return { observedGeneration: 1, binding: { name: secretName }, conditions };
}
