import { bindAll, serviceBindingKind } from "@svcbind/core";
import { groupKind, MemoryReader, NotReady, refOf } from "@svcbind/kube";
import jsonPathMapper from "@svcbind/mapper-jsonpath";
import recipeMapper from "@svcbind/mapper-recipe";
import { ownEntries, previewMapper } from "@svcbind/mapper-sdk/internal";
import importMapper from "@svcbind/mapper-sharing";
import { requestOf } from "../src/flags.js";
import { IMPORT, RECIPE } from "../src/kinds.js";
import { planBinding, type BindPlan } from "../src/plan/plan.js";
import { parseSelector } from "../src/selector.js";

export const MAPPING = "mapping.service.binding/v1alpha2";
const VERSIONS: Record<string, string> = {
  Secret: "v1",
  Service: "v1",
  ConfigMap: "v1",
  Deployment: "apps/v1",
  StatefulSet: "apps/v1",
  ServiceBinding: "servicebinding.io/v1",
  Database: "example.com/v1",
  Cache: "example.com/v1",
  Queue: "example.com/v1",
};

/** `Kind/name`, in the namespace shop, or `namespace/Kind/name`. */
export function at(path: string) {
  const [name, kind, namespace = "shop"] = path.split("/").reverse() as [string, string, string?];
  return { apiVersion: VERSIONS[kind] ?? MAPPING, kind, namespace, name };
}

export function ref(path: string) {
  const { namespace: _, ...named } = at(path);
  return named;
}

export function object(path: string, fields: object = {}, metadata: object = {}): any {
  const { apiVersion, kind, ...place } = at(path);
  return { apiVersion, kind, metadata: { ...place, ...metadata }, ...fields };
}

export const secret = (path: string, stringData: object) => object(path, { stringData });

export function workload(path: string, ...containers: object[]) {
  const labels = { app: at(path).name, tier: "web" };
  const all = (containers.length > 0 ? containers : [{}]).map((each) => ({ name: "app", ...each }));
  return object(
    path,
    { spec: { template: { metadata: { labels }, spec: { containers: all } } } },
    { labels },
  );
}

export const binding = (name: string, service: string, target: string, spec = {}, annotations = {}) =>
  object(
    `ServiceBinding/${name}`,
    { spec: { service: ref(service), workload: ref(target), ...spec } },
    { annotations },
  );

export const recipe = (path: string, service: string, parameters?: object) =>
  object(path, { spec: { service: ref(service), ...(parameters && { parameters }) } });

export const exported = (path: string, service: string, namespaces = ["shop"]) =>
  object(path, { spec: { service: ref(service), to: { namespaces } } });

function operatorRecipe(kind: string, type: string) {
  const variables = [
    {
      name: "user",
      choose: { fallbacks: ["{.spec.owner}", "{.spec.others[0]}", "postgres"], parameter: "user" },
    },
    { name: "database", path: ".parameters.database" },
    { name: "database", path: ".spec.database" },
  ];
  const mappings = [
    { name: "type", value: type },
    { name: "host", path: "{.metadata.name}.{.metadata.namespace}.svc" },
    { name: "username", path: ".variables.user" },
    { name: "password", source: "own", key: "{.variables.user}" },
    { name: "database", path: ".variables.database", optional: true },
    { name: "ca.crt", source: "own", key: "ca.crt", optional: true },
  ];
  const sources = [{ id: "own", apiVersion: "v1", kind: "Secret", name: `{.metadata.name}-${type}` }];
  const spec = {
    service: { group: "example.com", kind },
    model: true,
    parameters: [
      { name: "user", description: "Default: the owner." },
      { name: "database" },
      { name: "zone" },
    ],
    steps: [{ kind: "JSONPath", spec: { inherit: false, variables, sources, mappings } }],
  };
  return { apiVersion: MAPPING, kind: "ClusterRecipe", metadata: { name: kind.toLowerCase() }, spec };
}

/** An operator's resource, with the accounts app, clerk and postgres. */
export function database(path: string, spec: object = {}) {
  const { kind, namespace, name } = at(path);
  const isCache = kind === "Cache";
  const passwords = { app: `pw-${name}-app`, clerk: `pw-${name}-clerk`, postgres: `pw-${name}-postgres` };
  return [
    object(path, {
      spec: { owner: "app", others: ["clerk"], ...(!isCache && { database: "live" }), ...spec },
    }),
    secret(`${namespace}/Secret/${name}-${isCache ? "redis" : "postgresql"}`, {
      ...passwords,
      "ca.crt": "PEM",
    }),
  ];
}

const mappers = [recipeMapper, importMapper, jsonPathMapper];

/** A cluster in memory, whose controllers act when objects are applied. */
export class World {
  readonly store = new MemoryReader([
    operatorRecipe("Database", "postgresql"),
    operatorRecipe("Cache", "redis"),
  ]);
  /** What the caller may not read: a namespace, or a kind. */
  forbidden: string[] = [];

  static async of(...objects: any[]) {
    const world = new World();
    await world.apply(objects.flat());
    return world;
  }

  get around() {
    const allow = (type: any, namespace: string | undefined) => {
      if (this.forbidden.includes(namespace!) || this.forbidden.includes(type.kind))
        throw new NotReady("Forbidden", `you may not read ${groupKind(type)}`);
    };
    const reader = {
      resource: (type: any, namespace: any) => this.store.resource(type, namespace),
      get: async (target: any) => (allow(target, target.namespace), this.store.get(target)),
      list: async (type: any, namespace: any, selector: any) => (
        allow(type, namespace),
        this.store.list(type, namespace, selector)
      ),
    };
    return { reader, mappers, mapperKinds: [RECIPE, IMPORT, { apiVersion: MAPPING, kind: "GoV1Template" }] };
  }

  async apply(objects: readonly any[]) {
    const { store } = this;
    for (const each of objects) {
      const live = await store.get(refOf(each));
      store.put({
        ...live,
        ...each,
        metadata: {
          uid: each.metadata.name,
          creationTimestamp: "2026-01-01T00:00:00Z",
          ...live?.metadata,
          ...each.metadata,
        },
      });
    }
    for (const mapper of [recipeMapper, importMapper, recipeMapper]) {
      for (const each of await store.list(mapper.definition, undefined, {})) {
        const preview = await previewMapper(mapper, each, store, new Date(), { mappers });
        store.put({ ...each, status: { ...preview.status, revision: "1" } });
        if (preview.secret) store.put(preview.secret);
      }
    }
    const { workloads } = await bindAll(await store.list(serviceBindingKind, undefined, {}), store);
    for (const each of workloads) store.put(each);
  }

  pairing(service: string, target: string, { name, selector }: any = {}) {
    const { name: _, ...type } = ref(target);
    const targeted = selector ? { ...type, selector: parseSelector(selector) } : ref(target);
    return { namespace: "shop", service: at(service), workload: targeted, name };
  }

  async plan(service: string, target = "Deployment/web", flags: any = {}, mayTry = false) {
    const request = requestOf(this.pairing(service, target, flags), flags);
    return (await planBinding(request, this.around, mayTry)) as BindPlan;
  }

  async bind(service: string, target = "Deployment/web", flags: any = {}) {
    const plan = await this.plan(service, target, flags);
    await this.apply(plan.resources);
    return plan;
  }

  /** What the binding of a plan gives. */
  async entries({ offering }: BindPlan) {
    const output = await this.store.get(at(`Secret/${offering.secret}`));
    return Object.fromEntries([...ownEntries(output!)!].map(([name, value]) => [name, value.toString()]));
  }
}

export const labels = (objects: readonly any[]) =>
  objects.map(({ kind, metadata }) => `${kind}/${metadata.name}`);
