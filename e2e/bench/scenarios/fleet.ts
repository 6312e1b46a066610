import { ref, type Manifest } from "../../support/manifests.js";
import type { Controller } from "../controller.js";
import { apps, BINDING, entriesOf, isReady, namespacesOf, RECIPE, SECRET, type App } from "../objects.js";
import { Observer } from "../observer.js";
import { checkOutputs } from "../outputs.js";
import { entriesFor, loginOf, publishedFor, recipeFor } from "../postgresql.js";
import { median, type Figures, type Trial } from "../scenario.js";
import type { Site } from "../site.js";
import { binding, timeStatus, workload } from "./bindings.js";

/** How many times the size of a burst it is. */
export const FLEET = 2;
const RESTARTS = 3;

function bindingOfRecipe(app: App): Manifest {
  const object = binding(app);
  return { ...object, spec: { ...object.spec, service: ref(recipeFor(app)) } };
}

/** From the moment that a new process serves, with every Recipe yet to be looked at. */
async function rotateAfterRestart(site: Site, controller: Controller, app: App): Promise<number> {
  const observer = await Observer.of(site.api, SECRET);
  const times: number[] = [];
  let password = "";
  while (times.length < RESTARTS) {
    password = `rotated-${times.length}`;
    await controller.stop();
    await controller.launch();
    const isDone = (secret: Manifest): boolean => entriesOf(secret).DATABASE_URL?.includes(password) ?? false;
    times.push(await observer.time(1, isDone, () => site.api.replace(loginOf(app, password))));
  }
  await checkOutputs(site.api, [[recipeFor(app), entriesFor(app, password)]]);
  return median(times);
}

/** Applications that are bound through Recipes: `status -A`, and a rotation after a restart. */
export async function fleet({ site, size }: Trial): Promise<Figures> {
  const { api } = site;
  const all = apps("app", size * FLEET);
  await api.createAll(namespacesOf(all));
  await api.createAll(all.flatMap((app) => [...publishedFor(app), workload(app)]));
  const [controller] = await Promise.all([site.run("recipe"), site.run("core")]);
  for (const [type, make] of [
    [RECIPE, recipeFor],
    [BINDING, bindingOfRecipe],
  ] as const) {
    const observer = await Observer.of(api, type);
    await observer.time(all.length, isReady, () => api.createAll(all.map(make)));
  }
  await site.rest();
  const statusMs = await timeStatus(site, all.length);
  // Names are listed in the order of text, and namespaces take turns, so this one would come last.
  const last = all.reduce((a, b) => (a.name > b.name ? a : b));
  return { statusMs, rotationMs: await rotateAfterRestart(site, controller, last) };
}
