import type { Manifest } from "../../support/manifests.js";
import { inBurst } from "../api.js";
import {
  apps,
  CLUSTER_RECIPE,
  database,
  DATABASE,
  isReady,
  namespacesOf,
  RECIPE,
  type App,
} from "../objects.js";
import { Observer } from "../observer.js";
import { checkOutputs } from "../outputs.js";
import { measureBurst, type Figures, type Trial } from "../scenario.js";
import { account, mapped } from "./mappers.js";
import { CHAIN } from "./rotation.js";

const recipe = (app: App): Manifest => ({
  ...RECIPE,
  metadata: app,
  spec: { service: { ...DATABASE, name: app.name } },
});

/** A burst of Recipes, whose three steps are the mappers of the rotation. */
export async function recipes(trial: Trial): Promise<Figures> {
  const { site, size } = trial;
  const { api } = site;
  const all = apps("app", size);
  const steps = CHAIN.map(({ kind, spec }) => ({ kind, spec: { ...spec, service: undefined } }));
  const service = { group: DATABASE.apiVersion.split("/")[0], kind: DATABASE.kind };
  await api.create({ ...CLUSTER_RECIPE, metadata: { name: "bench" }, spec: { service, steps } });
  await api.createAll(namespacesOf(all));
  await api.createAll(all.flatMap((app) => [database(app), account(app)]));

  const controller = await site.run("recipe");
  const observer = await Observer.of(api, RECIPE);
  const burst = await measureBurst(trial, controller, () =>
    observer.time(size, isReady, () => inBurst(all, (app) => api.create(recipe(app)))),
  );
  const entries = (app: App): Record<string, string> => {
    const { host, password } = mapped(app);
    return { ...mapped(app), uri: `postgresql://${app.name}:${password}@${host}`, type: "postgresql" };
  };
  await checkOutputs(
    api,
    all.map((app) => [recipe(app), entries(app)]),
  );
  return { ...burst, peakMiB: controller.peakMiB };
}
