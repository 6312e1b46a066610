import { posix, win32 } from "node:path";
import { textAt, type KubeObject } from "@svcbind/kube";
import { DEFAULT_ROOT, ROOT_VARIABLE } from "../api/names.js";
import type { Container } from "./containers.js";
import { itemsAt, type Item } from "./draft.js";

/** The kubelet mounts these read-only, whatever the mount says, and first makes a directory for each mount inside them. */
const KUBELET_VOLUMES = ["configMap", "secret", "downwardAPI", "projected"];

export const pathOf = (mount: Item): string => posix.resolve("/", textAt(mount, "mountPath") ?? "");

/** Whether a path is this one, or lies below it. */
export function isWithin(path: string, outer: string): boolean {
  return (
    path.startsWith(outer) && (path.length === outer.length || outer === "/" || path[outer.length] === "/")
  );
}

function rootOf(declared: Item | undefined): string | undefined {
  if (!declared) return DEFAULT_ROOT;
  const value = textAt(declared, "value");
  return value && win32.isAbsolute(value) && !value.includes("$(") ? value : undefined;
}

/** One container of an unbound workload: what it has of its own, and what bindings have taken so far. */
export class Room {
  /** Undefined if the container sets a root whose value cannot be known. */
  readonly root: string | undefined;
  /** By name. Of several with one name, the last counts. */
  readonly variables: Map<unknown, Item>;
  readonly envFrom: () => Item[];
  readonly mounts: { mount: Item; path: string }[];
  /** With no usable root, the mounts that it had when it was last bound. */
  readonly earlierMounts: Item[];
  /** These three lead to the binding that has taken the name, the prefix or the path. */
  readonly takenVariables = new Map<unknown, string>();
  readonly takenPrefixes = new Map<string, string>();
  readonly takenPaths = new Map<string, string>();
  /** The taken variables that only a source gives. They clash as others do, but put no named one out of its place. */
  readonly sourcedVariables = new Set<string>();

  constructor(
    readonly container: Container,
    workload: KubeObject,
    bound: KubeObject,
    private readonly volumes: ReadonlyMap<unknown, Item>,
  ) {
    this.variables = new Map(itemsAt(workload, container.env).map((item) => [item.name, item]));
    this.envFrom = () => itemsAt(workload, container.envFrom);
    this.mounts = itemsAt(workload, container.volumeMounts).map((mount) => ({ mount, path: pathOf(mount) }));
    this.root = rootOf(this.variables.get(ROOT_VARIABLE));
    this.earlierMounts = this.root === undefined ? itemsAt(bound, container.volumeMounts) : [];
  }

  /** The container's own mount that most closely surrounds a new one, if that could not be made in it. */
  readOnlyAround(inner: Item, ignored: ReadonlySet<Item>): { mount: Item; path: string } | undefined {
    const path = pathOf(inner);
    const around = this.mounts.filter((own) => !ignored.has(own.mount) && isWithin(path, own.path));
    const [closest] = around.sort((a, b) => b.path.length - a.path.length);
    if (!closest) return undefined;
    const volume = this.volumes.get(closest.mount.name);
    if (KUBELET_VOLUMES.some((source) => volume?.[source] != null))
      return inner.subPath || closest.mount.subPath ? closest : undefined;
    return closest.mount.readOnly === true || volume?.image != null ? closest : undefined;
  }
}
