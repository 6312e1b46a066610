import { conditionOf, type ResourceGauge } from "@svcbind/kube";
import { UP_TO_DATE } from "./freshness.js";

/** The metrics that count bindings and mappers. No label holds the name of a user's resource. */
export const RESOURCE_GAUGES: readonly ResourceGauge[] = [
  {
    name: "svcbind_resources",
    help: "Bindings and mappers, by their Ready condition.",
    labelNames: ["kind", "namespace", "ready", "reason"],
    labelsOf(resource) {
      const { status = "Unknown", reason = "Pending" } = conditionOf(resource) ?? {};
      return { kind: resource.kind, namespace: resource.metadata.namespace ?? "", ready: status, reason };
    },
  },
  {
    name: "svcbind_resources_not_up_to_date",
    help: "Bindings and mappers whose UpToDate condition is False.",
    labelNames: ["kind", "namespace", "reason"],
    labelsOf(resource) {
      const condition = conditionOf(resource, UP_TO_DATE);
      if (condition?.status !== "False") return undefined;
      return { kind: resource.kind, namespace: resource.metadata.namespace ?? "", reason: condition.reason };
    },
  },
];
