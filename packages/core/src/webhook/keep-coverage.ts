import { isDeepStrictEqual } from "node:util";
import { hasStatus, type Runtime } from "@svcbind/kube";
import { BINDING_KINDS } from "../api/service-binding.js";
import { Configuration } from "./configuration.js";
import { coverageFields, coverageOf, readCoverage, unite } from "./coverage.js";
import type { PreparedBindings } from "./prepared-bindings.js";

const KEY = "coverage";
// Coverage outlives its last binding by this long, because a Helm hook deletes its binding and makes it again
// just before the Job.
const LINGER_MS = 10_000;

/** Whether we know every binding. If not, coverage that looks unneeded may come from a replica that knows more. */
async function isCurrent(bindings: PreparedBindings, { client, cache }: Runtime): Promise<boolean> {
  for (const kind of BINDING_KINDS) {
    for (const namespace of cache.namespaces.length > 0 ? cache.namespaces : [undefined]) {
      try {
        for await (const { items } of client.pages(kind, { namespace, metadataOnly: true })) {
          if (!items.every((binding) => binding.metadata.deletionTimestamp || bindings.knows(binding)))
            return false;
        }
      } catch (error) {
        // The legacy kind need not be installed, or granted.
        if (!hasStatus(error, 403, 404)) throw error;
      }
    }
  }
  return true;
}

/**
 * Starts following the bindings, and keeps the webhook's rules and namespace selector in step with them: wider at once,
 * narrower after a while. Resolves once they cover every binding.
 */
export async function keepCoverage(
  runtime: Runtime,
  configurationName: string,
  bindings: PreparedBindings,
): Promise<void> {
  let onCovered: (() => void) | undefined;
  let surplusSince: number | undefined;

  async function reconcile(): Promise<void> {
    const hook = configuration.hook();
    if (!hook || !onCovered) return;
    const wanted = coverageOf(bindings.targets());
    const present = readCoverage(hook.value);
    const widened = present ? unite(present, wanted) : wanted;

    let coverage = widened;
    surplusSince = isDeepStrictEqual(widened, wanted) ? undefined : (surplusSince ?? performance.now());
    if (surplusSince !== undefined && performance.now() - surplusSince >= LINGER_MS) {
      if (await isCurrent(bindings, runtime)) coverage = coverageOf(bindings.targets());
      surplusSince = performance.now();
    }
    if (surplusSince !== undefined) queue.addAfter(KEY, surplusSince + LINGER_MS - performance.now() + 1);
    // What a rival put there is no part of the purpose, or one that varies its edits would never slow us down.
    const purpose = { wanted, isNarrowing: coverage !== widened };
    if (!isDeepStrictEqual(present, coverage))
      await hook.write(coverageFields(hook.value, coverage), purpose);
    onCovered();
  }

  const queue = runtime.loop({ name: "webhook-coverage", grantHint: "", reconcile });
  const onChange = (): void => queue.add(KEY);
  const configuration = new Configuration(runtime, configurationName, (ms) => queue.addAfter(KEY, ms));
  await bindings.start(onChange);
  return new Promise((resolve) => {
    onCovered = resolve;
    onChange();
  });
}
