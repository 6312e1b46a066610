import type { KubeObject, PolicyRule, KindDefinition } from "@svcbind/kube";
import type * as z from "zod";
import type { Placement } from "./placement.js";
import type { PodOptions } from "./pods.js";

/** One role of a controller's account. */
export interface Grant {
  /** What follows the controller's name in the role's. */
  suffix: string;
  /** The namespaces that it watches, the whole cluster whatever it watches, or the namespace that it runs in. */
  scope: "watched" | "cluster" | "home";
  /** Rules, or the labels of the ClusterRoles to take them from. */
  rules: readonly PolicyRule[] | { aggregate: readonly string[] };
}

/** What a value of the chart adds when it is set. The plain manifests have no values, and leave it out. */
export interface ChartOption {
  /** The value's path, such as `core.oamNamespace`. */
  value: string;
  /** A flag of `svcbind run` that receives the value. */
  flag?: string;
  /** A further role. With the scope "home", it lies in the namespace that the value names. */
  grant?: Grant;
}

/** All that a controller needs in a cluster. */
export interface Installation {
  name: string;
  kinds: readonly KindDefinition[];
  grants: readonly Grant[];
  /** Objects that name no account, such as roles for others. */
  objects: readonly KubeObject[];
  /** The admission policy on who may write its kinds. */
  authorPolicy: readonly KubeObject[];
  /** Further admission policies, installed with the controller. */
  policies?: readonly KubeObject[];
  /** Its account may write only the output Secrets of these kinds, each given as `Kind.group`. */
  secretKinds?: readonly string[];
  options?: readonly ChartOption[];
  /** `args` follow the controller's name. Default: one replica, with `--leader-elect`. */
  pods?: Omit<PodOptions, "image">;
}

/** What a controller says of itself, once. Its CRDs, manifests, chart objects and chart values follow from this. */
export interface Declaration {
  /** The comment above its values in the chart. */
  description: string;
  /** Whether the chart installs it by default. */
  enabled?: boolean;
  /** Its own values in the chart, beside `enabled` and the settings of its Pods. */
  values?: z.ZodRawShape;
  installation(this: void, placement: Placement): Installation;
}
