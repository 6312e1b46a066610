import type { BuiltInComponent } from "@svcbind/conventions";
import type { Mapper } from "@svcbind/mapper-sdk";
import type { RunOptions } from "./run-options.js";

type BuiltIn = BuiltInComponent<RunOptions>;

/** A mapper's package. It exports a component only if it needs more than the SDK gives every mapper. */
interface MapperPackage {
  default: Mapper;
  component?: BuiltIn;
}

// Everything is imported on demand, so that a process holds only the code of the controllers that it runs.
const STANDALONE: Record<string, () => Promise<{ component: BuiltIn }>> = {
  core: () => import("@svcbind/core"),
  webhook: () => import("@svcbind/core/webhook"),
  refresh: () => import("@svcbind/core/refresh"),
};

export const MAPPERS: Record<string, () => Promise<MapperPackage>> = {
  jsonpath: () => import("@svcbind/mapper-jsonpath"),
  "go-template": () => import("@svcbind/mapper-go-template"),
  handlebars: () => import("@svcbind/mapper-handlebars"),
  "type-provider": () => import("@svcbind/mapper-type-provider"),
  annotations: () => import("@svcbind/mapper-annotations"),
  selector: () => import("@svcbind/mapper-selector"),
  recipe: () => import("@svcbind/mapper-recipe"),
  sharing: () => import("@svcbind/mapper-sharing"),
  keystore: () => import("@svcbind/mapper-keystore"),
  password: () => import("@svcbind/mapper-password"),
};

export function builtInMappers(): Promise<Mapper[]> {
  return Promise.all(Object.values(MAPPERS).map(async (load) => (await load()).default));
}

export async function mapperComponent(mapper: Mapper): Promise<BuiltIn> {
  const { mapperController } = await import("@svcbind/mapper-sdk/internal");
  return {
    kinds: [mapper.definition, ...(mapper.otherKinds ?? [])],
    controller: ({ mappers }) => mapperController(mapper, { mappers }),
    declaration: async () => (await import("@svcbind/mapper-sdk/internal/install")).mapperDeclaration(mapper),
  };
}

/** By the name that `svcbind run` takes. */
export const COMPONENTS: Record<string, () => Promise<BuiltIn>> = {};
for (const [name, load] of Object.entries(STANDALONE))
  COMPONENTS[name] = async () => (await load()).component;
for (const [name, load] of Object.entries(MAPPERS)) {
  COMPONENTS[name] = async () => {
    const { default: mapper, component } = await load();
    const builtIn = component ?? (await mapperComponent(mapper));
    if (mapper.role !== "service" || !mapper.runsSteps) return builtIn;
    const steps = await builtInMappers();
    return {
      ...builtIn,
      controller: (options) =>
        builtIn.controller({ ...options, mappers: [...steps, ...(options.mappers ?? [])] }),
    };
  };
}

/** What `all` stands for. The other controllers need an account of their own, so they run only when named. */
export const ALL = ["core", ...Object.keys(MAPPERS)];
