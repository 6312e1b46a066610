import { inBurst } from "../api.js";
import { apps, isReady, namespacesOf, RECIPE, type App } from "../objects.js";
import { Observer } from "../observer.js";
import { checkOutputs, mapByHand } from "../outputs.js";
import { entriesFor, publishedFor, recipeFor } from "../postgresql.js";
import { measureBurst, measureRest, type Figures, type Trial } from "../scenario.js";

/** A burst of Recipes for Django, each with its own CloudNativePG cluster. */
export async function recipes(trial: Trial): Promise<Figures> {
  const { site, side, size } = trial;
  const { api } = site;
  const all = apps("app", size);
  await api.createAll(namespacesOf(all));
  await api.createAll(all.flatMap(publishedFor));

  const controller = side === "ours" ? await site.run("recipe") : undefined;
  const map = (app: App): Promise<unknown> =>
    controller ? api.create(recipeFor(app)) : mapByHand(api, recipeFor(app), entriesFor(app));
  const observer = await Observer.of(api, RECIPE);
  const burst = await measureBurst(trial, controller, () =>
    observer.time(size, isReady, () => inBurst(all, map)),
  );
  const rest = await measureRest(site, controller);
  await checkOutputs(
    api,
    all.map((app) => [recipeFor(app), entriesFor(app)]),
  );
  return { ...burst, ...rest };
}
