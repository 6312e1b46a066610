import type { Manifest } from "../../support/manifests.js";
import { inBurst } from "../api.js";
import type { Controller } from "../controller.js";
import { apps, GO_TEMPLATE, isReady, namespacesOf, SECRET, secretOf, type App } from "../objects.js";
import { Observer } from "../observer.js";
import { checkOutputs, mapByHand, reportByHand, rotateByHand } from "../outputs.js";
import { measureBurst, type Figures, type Trial } from "../scenario.js";

function template(app: App): Manifest {
  const mappings = [{ name: "uri", value: `postgresql://shared:{{ .password }}@db/${app.name}` }];
  return { ...GO_TEMPLATE, metadata: app, spec: { service: { ...SECRET, name: "shared" }, mappings } };
}

function rendered({ name }: { name: string }, password: string): Record<string, string> {
  return { password, uri: `postgresql://shared:${password}@db/${name}` };
}

interface Rotation {
  observer: Observer;
  type: Omit<Manifest, "metadata">;
  /** The Secret that feeds every mapper, with its new value. */
  source: Manifest;
  entriesOf(this: void, mapper: Manifest): Record<string, string>;
}

/** It is done when every status has a new revision. */
export async function rotateIntoAll(
  trial: Trial,
  controller: Controller | undefined,
  rotation: Rotation,
): Promise<Figures> {
  const { observer, type, source, entriesOf } = rotation;
  const { api } = trial.site;
  await trial.site.rest();
  const before = await api.list(type);
  const isRotated = (mapper: Manifest): boolean =>
    isReady(mapper) && mapper.status.revision !== before.get(mapper.metadata.name)!.status.revision;
  const rotate = async (): Promise<void> => {
    await api.replace(source);
    if (controller) return;
    await inBurst([...before.values()], async (mapper) =>
      reportByHand(api, mapper, await rotateByHand(api, mapper, entriesOf(mapper))),
    );
  };
  const burst = await measureBurst(trial, controller, () => observer.time(trial.size, isRotated, rotate));
  return { ...burst, ...(controller && { peakMiB: controller.peakMiB }) };
}

/** One Secret feeds every mapper, and is rotated. */
export async function fanOut(trial: Trial): Promise<Figures> {
  const { site, side, size } = trial;
  const { api } = site;
  const all = apps("app", size, Infinity);
  const shared = (password: string): Manifest =>
    secretOf({ namespace: "app-0", name: "shared" }, { password });
  await api.createAll(namespacesOf(all));
  await api.create(shared("old"));

  const controller = side === "ours" ? await site.run("go-template") : undefined;
  const observer = await Observer.of(api, GO_TEMPLATE);
  await observer.time(size, isReady, () =>
    inBurst(all, (app) =>
      controller ? api.create(template(app)) : mapByHand(api, template(app), rendered(app, "old")),
    ),
  );
  const burst = await rotateIntoAll(trial, controller, {
    observer,
    type: GO_TEMPLATE,
    source: shared("new"),
    entriesOf: ({ metadata }) => rendered(metadata, "new"),
  });
  await checkOutputs(
    api,
    all.map((app) => [template(app), rendered(app, "new")]),
  );
  return burst;
}
