import { setTimeout as sleep } from "node:timers/promises";
import { ref } from "../../support/manifests.js";
import { BINDING, database, isReady, namespacesOf } from "../objects.js";
import { Observer } from "../observer.js";
import type { Figures, Trial } from "../scenario.js";
import { binding, workload } from "./bindings.js";
import { account } from "./mappers.js";
import { CHAIN, CHAINED_APP as app } from "./rotation.js";

/** Every request of `run all`, watches too, once a chain of three mappers is bound and nothing changes. */
export async function atRest({ site }: Trial): Promise<Figures> {
  const { api, options } = site;
  await api.createAll(namespacesOf([app]));
  const controller = await site.run("all");
  const bound = binding(app);
  bound.spec.service = ref(CHAIN.at(-1)!);
  const observer = await Observer.of(api, BINDING);
  await observer.time(1, isReady, () =>
    api.createAll([database(app), account(app), workload(app), ...CHAIN, bound]),
  );

  // Watches last 8 to 12 minutes. So the last ten of fifteen hold one renewal of each, which is their mean rate.
  const thirdMs = (options.idleSeconds * 1000) / 3;
  await sleep(thirdMs);
  const before = (await site.requestsAndWatches()).length;
  await sleep(2 * thirdMs);
  const count = (await site.requestsAndWatches()).length - before;
  return { requestsPerMinute: (count * 60_000) / (2 * thirdMs), residentMiB: controller.residentMiB };
}
