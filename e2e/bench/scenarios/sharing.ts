import type { Manifest } from "../../support/manifests.js";
import { freeAddress } from "../../support/address.js";
import { inBurst } from "../api.js";
import { apps, EXPORT, IMPORT, isReady, namespacesOf, SECRET, secretOf, type App } from "../objects.js";
import { Observer } from "../observer.js";
import { checkOutputs, mapByHand } from "../outputs.js";
import type { Figures, Trial } from "../scenario.js";
import { rotateIntoAll } from "./fan-out.js";

const from = { namespace: "data", name: "shared" };
const labels = { tier: "apps" };
const importOf = (app: App): Manifest => ({ ...IMPORT, metadata: app, spec: { from } });

async function importsReconciled(address: string): Promise<number> {
  const text = await (await fetch(`http://${address}/metrics`)).text();
  const counts = text.match(/(?<=^controller_runtime_reconcile_total\{controller="sharing",.* )\d+$/gm)!;
  return counts.reduce((sum, count) => sum + Number(count), 0);
}

/** One export, granted by a label, is rotated into many namespaces. Then one of them gets a further label. */
export async function sharing(trial: Trial): Promise<Figures> {
  const { site, side, size } = trial;
  const { api } = site;
  const all = apps("app", size, 1);
  const namespaces = namespacesOf([from, ...all]);
  await api.createAll(namespaces.map((each) => ({ ...each, metadata: { ...each.metadata, labels } })));
  await api.create(secretOf(from, { password: "old" }));
  const spec = { service: { ...SECRET, name: from.name }, to: { selector: { matchLabels: labels } } };
  await api.create({ ...EXPORT, metadata: from, spec });

  const address = await freeAddress();
  const controller =
    side === "ours" ? await site.run("sharing", "--metrics-bind-address", address) : undefined;
  const observer = await Observer.of(api, IMPORT);
  await observer.time(size, isReady, () =>
    inBurst(all, (app) =>
      controller ? api.create(importOf(app)) : mapByHand(api, importOf(app), { password: "old" }),
    ),
  );
  const entries = { password: "new" };
  const burst = await rotateIntoAll(trial, controller, {
    observer,
    type: IMPORT,
    source: secretOf(from, entries),
    entriesOf: () => entries,
  });
  await checkOutputs(
    api,
    all.map((app) => [importOf(app), entries]),
  );
  if (!controller) return burst;

  await site.rest();
  const before = await importsReconciled(address);
  await api.patch(namespaces[1]!, [{ op: "add", path: "/metadata/labels/team", value: "shop" }]);
  await site.rest();
  return { ...burst, importsPerLabelChange: (await importsReconciled(address)) - before };
}
