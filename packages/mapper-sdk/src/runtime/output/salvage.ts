import { SECRET, type KubeObject, type Runtime } from "@svcbind/kube";
import { isOutputOf } from "./output.js";
import { controllerOf } from "./provenance.js";

/**
 * A Secret that is restored with the owner reference of an earlier resource is collected within moments, often
 * before its mapper has had its turn. So each one that goes that way is handed to `onCollected`.
 */
export function watchForCollected(
  runtime: Runtime,
  resourceAt: (location: { namespace: string | undefined; name: string }) => KubeObject | undefined,
  onCollected: (resource: KubeObject, secret: KubeObject) => void,
): void {
  function listener(secret: KubeObject | undefined, previous: KubeObject | undefined): void {
    const owner = !secret && previous && controllerOf(previous);
    const resource = owner && resourceAt({ namespace: previous.metadata.namespace, name: owner.name });
    if (resource && resource.metadata.uid !== owner.uid && isOutputOf(resource, previous))
      onCollected(resource, previous);
  }

  const { cache } = runtime;
  // The same informers that serve the mapper's reads, which hold an output whole.
  for (const namespace of cache.namespaces.length > 0 ? cache.namespaces : [undefined]) {
    const hold = cache.hold({ type: SECRET, namespaced: true, namespace, whole: false });
    hold.informer.store.listeners.add(listener);
    runtime.onStop(() => {
      hold.informer.store.listeners.delete(listener);
      hold.release();
    });
  }
}
