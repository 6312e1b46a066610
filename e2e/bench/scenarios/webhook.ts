import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { webhookConfiguration, webhookSecret } from "@svcbind/core/webhook";
import { applyPatch } from "rfc6902";
import type { Manifest } from "../../support/manifests.js";
import { Api, inBurst, pathOf } from "../api.js";
import { apps, database, DEPLOYMENT, namespacesOf, readyStatus, type App } from "../objects.js";
import { median, quantile, type Figures, type Trial } from "../scenario.js";
import { binding, checkBound, workload } from "./bindings.js";

const NAME = "svcbind-webhook";

async function timeEach<T>(items: readonly T[], act: (item: T) => Promise<unknown>): Promise<Figures> {
  const times: number[] = [];
  for (const item of items) {
    const startedAt = performance.now();
    await act(item);
    times.push(performance.now() - startedAt);
  }
  return { medianMs: median(times), p99Ms: quantile(times, 0.99) };
}

function reviewOf(object: Manifest): object {
  const { namespace, name } = object.metadata;
  const kind = { group: "apps", version: "v1", kind: "Deployment" };
  const request = { uid: randomUUID(), kind, operation: "CREATE", namespace, name, object };
  return { apiVersion: "admission.k8s.io/v1", kind: "AdmissionReview", request };
}

/**
 * The floor creates Deployments with no webhook. Ours sends the webhook a review for each, one at a time, and
 * every one has a binding. The round trip is timed, which is more than the webhook itself spends.
 */
export async function webhook({ site, side, size }: Trial): Promise<Figures> {
  const { api } = site;
  const all = apps("app", size);
  await api.createAll(namespacesOf(all));
  await inBurst(all, async (app) => {
    await api.create(database(app));
    await api.setStatus(await api.create(binding(app)), readyStatus(app.name, ["Ready", "ServiceAvailable"]));
  });
  const dryRun = (app: App): Promise<Manifest> =>
    api.send("POST", `${pathOf(DEPLOYMENT, app.namespace)}?dryRun=All`, workload(app));
  // These have the server's defaults, as the objects in real reviews do. Making them warms the server up.
  const objects: Manifest[] = [];
  await inBurst(all, async (app) => objects.push(await dryRun(app)));
  if (side === "floor") return timeEach(all, (app) => api.create(workload(app)));

  const address = site.webhookAddress;
  await api.create(webhookSecret("default", `${NAME}-tls`) as Manifest);
  const configuration = await api.create(
    webhookConfiguration(NAME, { url: `https://${address}` }) as Manifest,
  );
  const controller = await site.runWebhook();
  for (let tries = 0; !(await dryRun(all[0]!)).spec.template.spec.volumes; tries++) {
    assert(tries < 600, "the API server does not call the webhook");
    await sleep(100);
  }
  const { webhooks } = await api.send("GET", `${pathOf(configuration)}/${NAME}`);
  const caller = new Api(`https://${address}`, atob(webhooks[0].clientConfig.caBundle));
  const patches = new Map<Manifest, string>();
  const ask = async (object: Manifest): Promise<unknown> =>
    patches.set(object, (await caller.send("POST", "/", reviewOf(object))).response.patch);
  const cold = await timeEach(objects, ask);
  const warm = await timeEach(objects, ask);
  caller.close();
  for (const object of objects) {
    applyPatch(object, JSON.parse(atob(patches.get(object) ?? btoa("[]"))));
    checkBound(object);
  }
  return { ...warm, coldP99Ms: cold.p99Ms!, peakMiB: controller.peakMiB };
}
