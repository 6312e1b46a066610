import { Repairs, type Controller, type Runtime } from "@svcbind/kube";
import { serviceBindingKind } from "../api/service-binding.js";
import { BindingIndex } from "../binding/binding-index.js";
import { bindingId } from "../binding/target.js";
import { useMappingSources } from "../mapping/sources.js";
import type { Context } from "./context.js";
import { Ledger } from "./ledger.js";
import { reconcileBinding } from "./reconcile-binding.js";
import { reconcileWorkload } from "./reconcile-workload.js";
import { GRANT_HINT } from "../install/roles.js";
import { RESTORE_GRACE_SECONDS } from "./restore-grace.js";
import { Sweep } from "./sweep.js";
import { watchBindings, type BindingListener } from "./watch-bindings.js";
import { AT_RISK_GAUGE, workloadsAtRisk } from "./workloads-at-risk.js";

export interface CoreOptions {
  /** The one namespace whose OAM definitions become mappings. */
  oamNamespace?: string | undefined;
  restoreGraceSeconds?: number | undefined;
}

async function start(runtime: Runtime, coreOptions: CoreOptions): Promise<void> {
  const { oamNamespace, restoreGraceSeconds = RESTORE_GRACE_SECONDS } = coreOptions;
  const bindings = runtime.loop({
    name: "servicebinding",
    grantHint: GRANT_HINT,
    reconcile: (id, reader) => reconcileBinding(id, reader, context),
  });
  const workloads = runtime.loop({
    name: "workload",
    grantHint: GRANT_HINT,
    reconcile: (key, reader) => reconcileWorkload(key, reader, context),
  });
  const index = new BindingIndex();
  const ledger = new Ledger((id) => bindings.add(id));
  const sweep = new Sweep(runtime, (workload) =>
    workloads.add(ledger.track({ ...workload, ...ledger.find(workload)?.type }).key),
  );
  const options = useMappingSources(runtime.cache, oamNamespace);
  const restoreGrace = { ms: restoreGraceSeconds * 1000, watchingSince: Date.now() };
  const context: Context = {
    runtime,
    options,
    index,
    ledger,
    repairs: new Repairs(),
    restoreGrace,
    sweep,
    workloads,
  };
  runtime.gauge(AT_RISK_GAUGE, () => workloadsAtRisk(ledger));

  // Nothing is queued until every binding is known, or a workload would get some now and the rest in a second rollout.
  let isSynced = false;
  const enqueue: BindingListener = (binding) => {
    if (isSynced) bindings.add(bindingId(binding));
  };
  await watchBindings(runtime, index, enqueue);
  isSynced = true;
  for (const { binding } of index.all()) enqueue(binding);
  sweep.start();
}

export function coreController(options: CoreOptions = {}): Controller {
  return { name: "core", requires: [serviceBindingKind], start: (runtime) => start(runtime, options) };
}
