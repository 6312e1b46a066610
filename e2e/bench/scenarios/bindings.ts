import assert from "node:assert/strict";
import { deployment, type Manifest } from "../../support/manifests.js";
import { inBurst, type Api } from "../api.js";
import {
  apps,
  BINDING,
  database,
  DATABASE,
  DEPLOYMENT,
  isReady,
  namespacesOf,
  readyStatus,
  secretOf,
  type App,
} from "../objects.js";
import { Observer } from "../observer.js";
import { measureBurst, measureRest, median, type Figures, type Trial } from "../scenario.js";
import type { Site } from "../site.js";

export const workload = (app: App): Manifest => ({ ...deployment(app.name), metadata: app });

export function binding(app: App): Manifest {
  const { name } = app;
  return {
    ...BINDING,
    metadata: app,
    spec: { service: { ...DATABASE, name }, workload: { ...DEPLOYMENT, name } },
  };
}

/** Only what the specification asks for. The core also writes its record and label. */
async function bindByHand(api: Api, app: App): Promise<void> {
  const { name } = app;
  const add = (path: string, item: object): object => ({
    op: "add",
    path: `/spec/template/spec/${path}`,
    value: [item],
  });
  const created = await api.create(binding(app));
  await api.patch(workload(app), [
    add("volumes", { name, projected: { sources: [{ secret: { name } }] } }),
    add("containers/0/volumeMounts", { name, mountPath: `/bindings/${name}`, readOnly: true }),
    add("containers/0/env", { name: "SERVICE_BINDING_ROOT", value: "/bindings" }),
  ]);
  await api.setStatus(created, readyStatus(name, ["Ready", "ServiceAvailable"]));
}

export function checkBound({ metadata: { name }, spec }: Manifest): void {
  const { volumes, containers } = spec.template.spec;
  assert.equal(volumes?.[0].projected.sources[0].secret.name, name);
  assert.deepEqual(containers[0].volumeMounts, [
    { name: volumes[0].name, mountPath: `/bindings/${name}`, readOnly: true },
  ]);
  assert.deepEqual(containers[0].env, [{ name: "SERVICE_BINDING_ROOT", value: "/bindings" }]);
}

async function check(api: Api, all: readonly App[]): Promise<void> {
  const [bindings, workloads] = await Promise.all([api.list(BINDING), api.list(DEPLOYMENT)]);
  for (const { name } of all) {
    assert(isReady(bindings.get(name)!), `the binding ${name} is not Ready`);
    assert.equal(bindings.get(name)!.status.binding.name, name);
    checkBound(workloads.get(name)!);
    assert.equal(workloads.get(name)!.metadata.generation, 2, `${name} rolled out more than once`);
  }
}

/** `status -A`, which must find this many bindings, all of them Ready. */
export async function timeStatus(site: Site, count: number): Promise<number> {
  const { ms, output } = await site.command("status", "--all-namespaces");
  assert.equal(output.match(/^\S+-\d+ .* Ready /gm)?.length, count, output.slice(0, 2000));
  return ms;
}

/** A burst of bindings, each with its own service and Deployment, and then single ones. */
export async function bindings(trial: Trial): Promise<Figures> {
  const { site, side, size, samples } = trial;
  const { api } = site;
  const many = apps("app", size);
  // Each is alone in its namespace, so nothing that the burst read ahead can help it.
  const singles = apps("single", samples, 1);
  const all = [...many, ...singles];
  await api.createAll(namespacesOf(all));
  await api.createAll(all.flatMap((app) => [database(app), workload(app)]));

  const core = side === "ours" ? await site.run("core") : undefined;
  const bind = (app: App): Promise<unknown> => (core ? api.create(binding(app)) : bindByHand(api, app));
  const observer = await Observer.of(api, BINDING);
  const burst = await measureBurst(trial, core, () =>
    observer.time(size, isReady, () => inBurst(many, bind)),
  );
  const times: number[] = [];
  for (const app of singles) {
    const isDone = (object: Manifest): boolean => object.metadata.name === app.name && isReady(object);
    times.push(await observer.time(1, isDone, () => bind(app)));
  }
  const rest = await measureRest(site, core);
  await check(api, all);
  return { ...burst, ...rest, singleMs: median(times) };
}

/** The same, and then `status -A`, for which the Secrets must exist. */
export async function bindingsAndStatus(trial: Trial): Promise<Figures> {
  const figures = await bindings(trial);
  const { site, size, samples } = trial;
  const all = [...apps("app", size), ...apps("single", samples, 1)];
  await site.api.createAll(all.map((app) => secretOf(app, { type: "postgresql", password: app.name })));
  return { ...figures, statusMs: await timeStatus(site, all.length) };
}
