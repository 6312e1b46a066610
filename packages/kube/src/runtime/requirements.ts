import type { Api } from "../cache/informer.js";
import { ApiError, ConnectionError, NotReady, StartupError } from "../errors.js";
import type { Controller } from "./runtime.js";

/** Says which CRD the controller lacks, if it lacks one. */
async function lackOf({ name, requires }: Controller, api: Api): Promise<string | undefined> {
  for (const type of requires) {
    try {
      await api.discovery.resolve(type);
    } catch (error) {
      if (error instanceof NotReady) {
        const kind = `${type.kind} (${type.apiVersion})`;
        return `${name} needs the CRD of ${kind}; install the chart, or apply the repository's CRDs: kubectl apply -R -f crds`;
      }
      if (error instanceof ApiError) {
        throw new StartupError(`the cluster at ${api.client.connection.server} refused: ${error.message}`);
      }
      throw error instanceof ConnectionError ? new StartupError(error.message) : error;
    }
  }
  return undefined;
}

/** The controllers whose CRDs are installed. Throws StartupError if there is none, or another is not optional. */
export async function startable(controllers: readonly Controller[], api: Api): Promise<Controller[]> {
  const skipped = new Map<Controller, string>();
  for (const controller of controllers) {
    const lack = await lackOf(controller, api);
    if (lack === undefined) continue;
    if (!controller.optional) throw new StartupError(lack);
    skipped.set(controller, lack);
  }
  const [firstLack] = skipped.values();
  if (firstLack && skipped.size === controllers.length) throw new StartupError(firstLack);
  for (const [{ name }, lack] of skipped) api.log.warn({ controller: name }, `skipped: ${lack}`);
  return controllers.filter((controller) => !skipped.has(controller));
}
