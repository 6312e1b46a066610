import { randomBytes } from "node:crypto";
import { MAPPERS } from "@svcbind/cli";
import { inBurst } from "../api.js";
import { apps, database, isReady, JSONPATH, namespacesOf, secretOf } from "../objects.js";
import { Observer } from "../observer.js";
import { checkOutputs } from "../outputs.js";
import type { Figures, Trial } from "../scenario.js";
import type { Site } from "../site.js";
import { account, jsonPath, mapped } from "./mappers.js";

const CHART_FLAGS = [
  "--leader-elect",
  "--health-probe-bind-address=127.0.0.1:0",
  "--metrics-bind-address=127.0.0.1:0",
];

/** The arguments of each process that is measured idle. */
export const IDLE: Record<string, string[]> = {
  ...Object.fromEntries(["all", "core", ...Object.keys(MAPPERS), "refresh"].map((name) => [name, [name]])),
  "core with a Lease, probes and metrics": ["core", ...CHART_FLAGS],
};
export const UNRELATED_PER_OBJECT = 5;

async function idle(site: Site): Promise<Figures> {
  const running = await Promise.all(
    Object.entries(IDLE).map(async ([name, args]) => [name, await site.run(...args)] as const),
  );
  await site.rest();
  const figures = Object.fromEntries(
    running.map(([name, { residentMiB }]) => [`idleMiB.${name}`, residentMiB]),
  );
  await Promise.all(running.map(([, controller]) => controller.stop()));
  return figures;
}

/** Each controller idle. Then what unrelated Secrets, in its own namespace, add to a mapper that watches Secrets. */
export async function memory({ site, size }: Trial): Promise<Figures> {
  const { api } = site;
  const figures = await idle(site);
  const [app, ...unrelated] = apps("app", 1 + size * UNRELATED_PER_OBJECT, Infinity);
  await api.createAll(namespacesOf([app!]));
  await api.createAll([database(app!), account(app!)]);
  const controller = await site.run("jsonpath");
  const observer = await Observer.of(api, JSONPATH);
  const created = await observer
    .time(1, isReady, () => api.create(jsonPath(app!)))
    .then(() => api.list(JSONPATH));
  await site.rest();
  const before = controller.residentMiB;

  await inBurst(unrelated, (each) => api.create(secretOf(each, { blob: randomBytes(5120).toString("hex") })));
  // Once it has followed this change, it has seen all that came before.
  const { revision } = created.get(app!.name)!.status;
  await observer.time(
    1,
    ({ status }) => status.revision !== revision,
    () => api.replace(account(app!, "new")),
  );
  await site.rest();
  const watchedMiB = controller.residentMiB - before;

  await controller.restart();
  await site.rest();
  const listedMiB = controller.residentMiB - before;
  await checkOutputs(api, [[jsonPath(app!), mapped(app!, "new")]]);
  return { ...figures, watchedMiB, listedMiB };
}
