import { bindingNameIn } from "../binding/target.js";
import type { Ledger } from "./ledger.js";

/** It has series only while something is wrong, so it can afford to name workloads. */
export const AT_RISK_GAUGE = {
  name: "svcbind_workloads_at_risk",
  help: "Workloads that mount a binding whose service is gone.",
  labelNames: ["namespace", "kind", "name", "binding"],
};

export function* workloadsAtRisk(ledger: Ledger): Iterable<Record<string, string>> {
  for (const { namespace, type, name, outcomes } of ledger.all()) {
    for (const [key, { isAtRisk }] of outcomes) {
      if (isAtRisk) yield { namespace, kind: type.kind, name, binding: bindingNameIn(key) };
    }
  }
}
