import { posix } from "node:path";
import { groupKind, textAt, type KubeObject } from "@svcbind/kube";
import { ENV_FROM_ANNOTATION, FILES_ANNOTATION, ROOT_VARIABLE } from "../api/names.js";
import { bindingNameIn } from "../binding/target.js";
import { CORE_LIMITS, enforceLimit } from "../limits.js";
import type { Mapping } from "../mapping/mapping.js";
import { problemOf, type Problem } from "../problem.js";
import { findContainers, type Container } from "./containers.js";
import { itemsAt, type Item } from "./draft.js";
import { prefixOf, variablesFor } from "./env-from.js";
import { isAsWritten, itemsOf, sizeOf, variableItem, type Items } from "./items.js";
import { ENV_FROM, type Projection, type RecordEntry, type Variable } from "./record.js";
import { isWithin, pathOf, Room } from "./room.js";
import { findLeftovers, type Identity, type Leftovers } from "./takeover.js";

/** What one binding adds to one container. */
export interface Share {
  mounts: Item[];
  env: Item[];
  envFrom: Item[];
}

/** What a binding asks of a workload. */
export interface Request {
  projection: Projection;
  /** The names of the containers to bind. Default: all. */
  containers?: readonly string[] | undefined;
  identity?: Identity;
  /** The entries that the source of `env-from` gives, if they are known. */
  entries?: readonly string[] | undefined;
  /** The only path at which the directory is of use. */
  mountPath?: string | undefined;
  /** Whether to write the revision even where nothing else would replace the Pods. */
  needsRevision?: boolean;
}

/** A variable of a binding for which a container has another value of its own. */
export interface HiddenVariable {
  container: string;
  name: string;
}

/** A projection fitted to a workload, with whatever did not fit left out and listed. */
export interface Fitting {
  request: Request;
  entry: RecordEntry;
  items: Items;
  /** Every variable that is known by name, those of a source included. */
  variables: Variable[];
  shares: Map<Container, Share>;
  leftovers: Leftovers;
  problems: Problem[];
  hidden: HiddenVariable[];
}

const describeBinding = (key: string): string => `the ServiceBinding "${bindingNameIn(key)}"`;

/** Hands out the mount paths and variable names of one unbound workload, first come first served. */
export class Fitter {
  readonly containers: Container[];
  readonly #rooms: Room[];
  #attempted = 0;

  /** `bound` is the same workload before it was unbound. Throws NotReady if it is too large for so many bindings. */
  constructor(
    private readonly workload: KubeObject,
    private readonly mapping: Mapping,
    bound: KubeObject,
    bindingCount: number,
  ) {
    const volumes = itemsAt(workload, mapping.volumes);
    const volumesByName = new Map(volumes.map((volume) => [volume.name, volume]));
    this.containers = findContainers(workload, mapping);
    this.#rooms = this.containers.map((container) => new Room(container, workload, bound, volumesByName));
    const parts = this.#rooms.reduce(
      (sum, { mounts }) => sum + 1 + mounts.length,
      volumes.length + bindingCount,
    );
    const subject = "the number of bindings, times that of containers, mounts and volumes, makes";
    enforceLimit(bindingCount * parts, CORE_LIMITS.comparisons, subject, "comparisons");
  }

  /** Tries a projection, and takes nothing yet. Throws NotReady (`LimitExceeded`) before it does any work. */
  fit(request: Request, wants: (container: Container) => boolean): Fitting {
    const { projection, identity = {}, entries = [] } = request;
    const rooms = this.#rooms.filter(({ container }) => wants(container));
    const attempted = this.#attempted + rooms.length * (sizeOf(projection) + entries.length);
    enforceLimit(
      attempted,
      CORE_LIMITS.additions,
      "the bindings would add",
      "variables and mounts to the containers",
    );
    this.#attempted = attempted;

    const items = itemsOf(projection, groupKind(this.workload));
    const occupants = rooms.flatMap(({ root, mounts }) => {
      const directory = root && posix.resolve("/", root, projection.directory);
      return mounts.filter(({ path }) => path === directory).map(({ mount }) => mount);
    });
    const newcomer = { projection, items, identity, occupants };
    const fitting: Fitting = {
      request,
      entry: { ...projection, containers: [] },
      items,
      variables: [...(projection.env ?? []), ...variablesFor(projection, entries)],
      shares: new Map(),
      leftovers: findLeftovers(this.workload, this.mapping, this.containers, newcomer),
      problems: [],
      hidden: [],
    };
    for (const room of rooms) fitRoom(room, fitting);
    // Reordering containers must not change the record.
    fitting.entry.containers.sort();
    return fitting;
  }

  take({ entry, shares, variables }: Fitting): void {
    const prefix = prefixOf(entry);
    for (const { container, takenPaths, takenVariables, takenPrefixes, sourcedVariables } of this.#rooms) {
      const share = shares.get(container);
      if (!share) continue;
      for (const mount of share.mounts) takenPaths.set(pathOf(mount), entry.binding);
      for (const { name, optional } of variables.filter((each) => !takenVariables.has(each.name))) {
        takenVariables.set(name, entry.binding);
        if (optional && entry.envFrom !== undefined) sourcedVariables.add(name);
      }
      // With no prefix the entries are whole names, such as PGHOST, and several bindings can have their own.
      if (prefix && !takenPrefixes.has(prefix)) takenPrefixes.set(prefix, entry.binding);
    }
  }
}

function report({ container }: Room, { problems }: Fitting, reason: string, flaw: string, fix: string): void {
  // Only the first is ever shown.
  if (problems.length === 0)
    problems.push(problemOf(reason, `in container ${JSON.stringify(container.id)}, ${flaw}`, fix));
}

function skip({ container }: Room, { entry }: Fitting, name: string): false {
  (entry.skipped ??= []).push({ container: container.id, name });
  return false;
}

/** Whether the path is free. Our mounts are read-only, so nothing can be mounted inside one either. */
function isFree(room: Room, fitting: Fitting, path: string, fix: string): boolean {
  const ignored = fitting.leftovers.items;
  const rival = [...room.takenPaths].find(([taken]) => isWithin(taken, path) || isWithin(path, taken))?.[1];
  const own = room.mounts.find((other) => isWithin(other.path, path) && !ignored.has(other.mount));
  if (rival || own) {
    const holder = rival ? describeBinding(rival) : `the volume ${JSON.stringify(own?.mount.name)}`;
    report(room, fitting, "MountPathConflict", `${path} is taken by ${holder}`, fix);
  }
  return !rival && !own;
}

/** This is reported and takes nothing away, since a running application keeps what was mounted. */
function checkWritable(room: Room, fitting: Fitting, inner: Item, reason: string, fix: string): void {
  const around = room.readOnlyAround(inner, fitting.leftovers.items);
  if (!around) return;
  const mount = `the read-only volume ${JSON.stringify(around.mount.name)} at ${around.path}`;
  report(
    room,
    fitting,
    reason,
    `${pathOf(inner)} lies inside ${mount}, so the container could not start`,
    fix,
  );
}

function checkDirectory(room: Room, fitting: Fitting, path: string): void {
  const { mountPath } = fitting.request;
  const needed = mountPath && posix.resolve("/", mountPath);
  if (!needed || needed === path) return;
  const [root, name] = [posix.dirname(needed), posix.basename(needed)];
  const changes = [
    ...(posix.dirname(path) === root ? [] : [`the container's ${ROOT_VARIABLE} to ${root}`]),
    ...(posix.basename(path) === name ? [] : [`spec.name to ${name}`]),
  ];
  report(
    room,
    fitting,
    "DirectoryMismatch",
    `the files would be at ${path}, but the service's entries name them under ${needed}`,
    `set ${changes.join(" and ")}, or the Recipe's spec.directory to ${path}`,
  );
}

function fitDirectory(room: Room, fitting: Fitting): Item | undefined {
  const { root } = room;
  const { volumeName } = fitting.items;
  if (root === undefined) {
    report(
      room,
      fitting,
      "InvalidBindingRoot",
      `${ROOT_VARIABLE} must be a literal, absolute path`,
      "set one or remove it",
    );
  }
  // A root that breaks takes nothing from a running application: what was mounted stays where it is.
  const earlier = room.earlierMounts.find(({ name }) => name === volumeName);
  const mountPath =
    root === undefined ? textAt(earlier, "mountPath") : posix.join(root, fitting.entry.directory);
  if (mountPath === undefined) return undefined;
  const mount = { name: volumeName, mountPath, readOnly: true };
  if (!isFree(room, fitting, pathOf(mount), "set another spec.name")) return undefined;
  checkDirectory(room, fitting, pathOf(mount));
  checkWritable(room, fitting, mount, "InvalidBindingRoot", `set ${ROOT_VARIABLE} to a path outside it`);
  return mount;
}

function fitFile(room: Room, fitting: Fitting, mount: Item, directory: string): boolean {
  const [path, fix] = [pathOf(mount), `choose another path in the annotation ${FILES_ANNOTATION}`];
  if (isWithin(path, directory) || isWithin(directory, path)) {
    report(room, fitting, "MountPathConflict", `${path} is taken by the binding's own directory`, fix);
    return false;
  }
  if (!isFree(room, fitting, path, fix)) return false;
  checkWritable(room, fitting, mount, "MountPathConflict", fix);
  return true;
}

/** Every binding has these entries, and neither is a credential, so it does not matter whose a container gets. */
const isLabel = ({ name, optional }: Variable): boolean =>
  optional === true && (name === "type" || name === "provider");

/** Whether the variable is the binding's to set. One that the container has just as we would write it stays its own. */
function isVacant(room: Room, fitting: Fitting, variable: Variable): boolean {
  const { name, key, optional } = variable;
  const holder = room.takenVariables.get(name);
  if (holder && !isLabel(variable)) {
    const flaw = `the variable ${name} is already set by ${describeBinding(holder)}`;
    const fix = optional
      ? `choose another prefix in the annotation ${ENV_FROM_ANNOTATION}`
      : "rename one of them";
    report(room, fitting, "VariableConflict", flaw, fix);
  }
  if (holder && !room.sourcedVariables.has(name)) return false;
  const declared = room.variables.get(name);
  if (!declared || fitting.leftovers.items.has(declared)) return true;
  if (!isLabel(variable) && !isAsWritten(declared, variableItem(fitting.entry, { name, key })))
    fitting.hidden.push({ container: room.container.id, name });
  return false;
}

function fitVariables(room: Room, fitting: Fitting): Item[] {
  const vacant = fitting.variables.filter((variable) => isVacant(room, fitting, variable));
  const names = new Set<unknown>(vacant.map(({ name }) => name));
  return fitting.items.env.filter(({ name }) => names.has(name) || skip(room, fitting, String(name)));
}

function fitEnvFrom(room: Room, fitting: Fitting): Item[] {
  const prefix = prefixOf(fitting.entry) ?? "";
  const holder = room.takenPrefixes.get(prefix);
  if (holder) {
    const flaw = `the prefix ${prefix} is already used by ${describeBinding(holder)}`;
    const fix = `choose another in the annotation ${ENV_FROM_ANNOTATION}`;
    report(room, fitting, "VariableConflict", flaw, fix);
  }
  const source = fitting.items.envFrom;
  if (!source) return [];
  const isDeclared = room
    .envFrom()
    .some((own) => !fitting.leftovers.items.has(own) && isAsWritten(own, source));
  if (!holder && !isDeclared) return [source];
  skip(room, fitting, ENV_FROM);
  return [];
}

function fitRoom(room: Room, fitting: Fitting): void {
  const { entry, items, shares } = fitting;
  const directory = fitDirectory(room, fitting);
  if (!directory) return;
  entry.containers.push(room.container.id);
  shares.set(room.container, {
    mounts: [
      directory,
      ...items.fileMounts.filter((mount) => fitFile(room, fitting, mount, pathOf(directory))),
    ],
    envFrom: fitEnvFrom(room, fitting),
    env: fitVariables(room, fitting),
  });
}
