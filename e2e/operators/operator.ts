import type { Manifest } from "../support/manifests.js";

/** One service, with what must be beside it, in a namespace of its own. */
export interface Variant {
  title: string;
  /** The first is the service. */
  objects: Manifest[];
  /** Secrets with a server's certificate, by name. Each is issued for the hosts that begin with these Services' names. */
  certificates?: Record<string, string[]>;
  /** A Recipe is made for each. Default: one with none. */
  parameters?: Record<string, string>[];
  /** The recipe has no way to know, and should say so. */
  isRefused?: boolean;
}

/** How to build an operator from its Go module, and run it. Paths are within the module. */
export interface Operator {
  module: string;
  version: string;
  main: string;
  /** At this version it builds with the newest libraries of all that say so, which saves most of the time. */
  sharesLibraries?: boolean;
  /** Files of its source to replace, so that it is built without its clients for clouds. */
  replacements?: Record<string, string>;
  /** The kind that its recipe binds. */
  kind: string;
  /** Files and folders. */
  crds: string[];
  /** Another operator, whose objects this one needs. */
  needs?: string;
  args?(paths: { source: string; kubeconfig: string; folder: string }): string[];
  /** Files for its working folder. */
  files?(source: string): Record<string, string>;
  env?: Record<string, string>;
  /** It publishes only once its StatefulSets are ready, so they are called so. */
  waitsForReadiness?: boolean;
  /** Fields for the spec of every service, without which it would not get far here. */
  inEverySpec?: object;
  /** Its configuration, in its own namespace. */
  objects?: Manifest[];
  /** A folder, and which of the files under it are examples. */
  examples: [folder: string, files: RegExp];
  /** Objects beside each example. */
  besideExamples?: Manifest[];
  variants: Variant[];
  /** Entries that the operator itself has published for this service, where it does. */
  published?(made: Made, service: Manifest): Record<string, string | undefined> | undefined;
}

/** The objects of one namespace. */
export class Made {
  constructor(readonly objects: readonly Manifest[]) {}

  all(kind: string) {
    return this.objects.filter((object) => object.kind === kind);
  }

  find(kind: string, name: string) {
    return this.all(kind).find(({ metadata }) => metadata.name === name);
  }

  entries(secret: Manifest | string | undefined): Record<string, string> {
    const { data = {} } = (typeof secret === "string" ? this.find("Secret", secret) : secret) ?? {};
    return Object.fromEntries(
      Object.entries<string>(data).map(([key, text]) => [key, Buffer.from(text, "base64").toString()]),
    );
  }
}

/** The namespace in which every operator takes itself to run. */
export const HOME = "operator";

/** Account names that naming rules tend to stumble on. */
export const USERS = ["app", "Shop_App", "shop.v2", `u${"x_".repeat(15)}z`];

/** The last is as long as most operators allow. */
export const NAMES = ["db", "orders-eu-1", "a-long-name-for-db-22c"];

export const PASSWORD = `p@ss:/w#rd %&"'`;

/** A maker of one kind's objects, each with these fields unless it has its own. */
export const maker =
  (apiVersion: string, kind: string, standard: object = {}) =>
  (spec: object = {}, name = "db"): Manifest => ({
    apiVersion,
    kind,
    metadata: { name },
    spec: { ...standard, ...spec },
  });

export const byName = (make: (spec: object, name: string) => Manifest): Variant[] =>
  NAMES.map((name) => ({ title: `named ${name}`, objects: [make({}, name)] }));
