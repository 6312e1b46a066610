import type { Controller, KubeObject, PassReader, Runtime } from "@svcbind/kube";
import type { Mapper } from "../contract/mapper.js";
import { isStateful } from "./output/memo.js";
import { MAPPER_READS_LABEL } from "./output/provenance.js";
import { watchForCollected } from "./output/salvage.js";
import { Rechecks } from "./rechecks.js";
import { Reconciler } from "./reconciler.js";
import { guardProcess } from "./run/stray-errors.js";

export interface MapperControllerOptions {
  /** The mappers that were loaded with `--mapper`, which this one may run as steps. */
  mappers?: readonly Mapper[] | undefined;
}

/** How an administrator grants a mapper a right that it lacks. */
export const GRANT_HINT = `grant that in a ClusterRole labelled ${MAPPER_READS_LABEL}: "true"`;

const keyOf = ({ metadata }: KubeObject): string => `${metadata.namespace}/${metadata.name}`;

async function start(mapper: Mapper, mappers: readonly Mapper[], runtime: Runtime): Promise<void> {
  async function reconcile(key: string, reader: PassReader): Promise<void> {
    const [namespace, name = ""] = key.split("/");
    rechecks.done(key);
    const object = resources.get({ namespace, name });
    if (!object) return reconciler.forget(key);
    await (object.metadata.deletionTimestamp
      ? reconciler.withdraw(key, object, reader)
      : reconciler.reconcile(key, object, reader));
  }

  // A run that a lost Lease left behind can fail at any time, so the guard stays for the life of the process.
  guardProcess(runtime.cache.api.log);
  const queue = runtime.loop({ name: mapper.name, grantHint: GRANT_HINT, reconcile });
  const reconciler = new Reconciler(mapper, mappers, runtime, queue);
  const rechecks = new Rechecks(runtime, queue);
  const resources = runtime.watch({
    type: mapper.definition,
    namespaced: true,
    onChange: (object, previous) => {
      const changed = object ?? previous;
      if (!changed) return;
      const key = keyOf(changed);
      // A namesake starts afresh, even if the queue never sees the gap between the two.
      if (object?.metadata.uid !== previous?.metadata.uid) reconciler.forget(key);
      if (object && !previous) rechecks.add(key, object);
      else if (!object || !reconciler.isOwnWrite(key, object)) queue.add(key);
    },
  });
  if (isStateful(mapper))
    watchForCollected(
      runtime,
      (location) => resources.get(location),
      (resource, secret) => reconciler.salvage(keyOf(resource), secret),
    );
  await resources.synced();
}

/** The one reconciler that every mapper shares. */
export function mapperController(mapper: Mapper, { mappers = [] }: MapperControllerOptions = {}): Controller {
  const kinds = [mapper.definition, ...mapper.otherKinds];
  return {
    name: mapper.name,
    requires: kinds.map(({ apiVersion, kind }) => ({ apiVersion, kind })),
    start: (runtime) => start(mapper, mappers, runtime),
  };
}
