import { posix } from "node:path";
import { groupKind, textAt, type KubeObject } from "@svcbind/kube";
import { ENV_FROM_ANNOTATION, FILES_ANNOTATION, ROOT_VARIABLE } from "../api/names.js";
import { CORE_LIMITS, enforceLimit } from "../limits.js";
import type { Mapping } from "../mapping/mapping.js";
import { problemOf, type Problem } from "../problem.js";
import { findContainers, type Container } from "./containers.js";
import { itemsAt, type Item } from "./draft.js";
import { isAsWritten, itemsOf, sizeOf, type Items } from "./items.js";
import { ENV_FROM, type Projection, type RecordEntry } from "./record.js";
import { isWithin, pathOf, Room } from "./room.js";
import { findLeftovers, type Identity, type Leftovers } from "./takeover.js";

/** What one binding adds to one container. */
export interface Share {
  mounts: Item[];
  env: Item[];
  envFrom: Item[];
}

/** A projection fitted to a workload, with whatever did not fit left out and listed. */
export interface Fitting {
  entry: RecordEntry;
  items: Items;
  shares: Map<Container, Share>;
  leftovers: Leftovers;
  problems: Problem[];
}

const describeBinding = (key: string): string => `the ServiceBinding "${key.slice(key.indexOf("/") + 1)}"`;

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
  fit(projection: Projection, wants: (container: Container) => boolean, identity: Identity = {}): Fitting {
    const rooms = this.#rooms.filter(({ container }) => wants(container));
    const attempted = this.#attempted + rooms.length * sizeOf(projection);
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
      entry: { ...projection, containers: [] },
      items,
      shares: new Map(),
      leftovers: findLeftovers(this.workload, this.mapping, this.containers, newcomer),
      problems: [],
    };
    for (const room of rooms) fitRoom(room, fitting);
    // Reordering containers must not change the record.
    fitting.entry.containers.sort();
    return fitting;
  }

  take({ entry, shares }: Fitting): void {
    for (const { container, takenPaths, takenVariables, takenPrefixes } of this.#rooms) {
      const share = shares.get(container);
      if (!share) continue;
      for (const mount of share.mounts) takenPaths.set(pathOf(mount), entry.binding);
      for (const { name } of share.env) takenVariables.set(name, entry.binding);
      // With no prefix the entries are whole names, such as PGHOST, and several bindings can have their own.
      if (entry.envFrom && share.envFrom.length > 0) takenPrefixes.set(entry.envFrom, entry.binding);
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

function fitVariable(room: Room, fitting: Fitting, item: Item): boolean {
  const name = String(item.name);
  const holder = room.takenVariables.get(name);
  const declared = room.variables.get(name);
  if (!holder && (!declared || fitting.leftovers.items.has(declared))) return true;
  if (holder || !isAsWritten(declared, item)) {
    const setter = holder ? describeBinding(holder) : "the workload";
    report(
      room,
      fitting,
      "VariableConflict",
      `the variable ${name} is already set by ${setter}`,
      "rename one of them",
    );
  }
  return skip(room, fitting, name);
}

function fitEnvFrom(room: Room, fitting: Fitting, item: Item): boolean {
  const prefix = fitting.entry.envFrom ?? "";
  const holder = room.takenPrefixes.get(prefix);
  if (holder) {
    const flaw = `the prefix ${prefix} is already used by ${describeBinding(holder)}`;
    report(
      room,
      fitting,
      "VariableConflict",
      flaw,
      `choose another in the annotation ${ENV_FROM_ANNOTATION}`,
    );
  }
  const isDeclared = room
    .envFrom()
    .some((own) => !fitting.leftovers.items.has(own) && isAsWritten(own, item));
  return holder || isDeclared ? skip(room, fitting, ENV_FROM) : true;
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
    env: items.env.filter((item) => fitVariable(room, fitting, item)),
    envFrom: items.envFrom && fitEnvFrom(room, fitting, items.envFrom) ? [items.envFrom] : [],
  });
}
