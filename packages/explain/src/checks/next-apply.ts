import { findMapping, lastAppliedManifest, nullFields, replacedLists } from "@svcbind/core";
import { PREFIX } from "@svcbind/conventions";
import { fieldAt, matchesSelector, NotReady, textAt, type KubeObject, type Resource } from "@svcbind/kube";
import { helmManifest } from "./helm-manifest.js";
import type { Inspection } from "../inspection.js";

const CONFIGURATIONS = {
  apiVersion: "admissionregistration.k8s.io/v1",
  kind: "MutatingWebhookConfiguration",
};
const CURE = "run the webhook (the chart's webhook.enabled=true)";

/** Whether svcbind's webhook receives this workload. Undefined if the caller may not see that, as few may. */
async function hasWebhook(
  workload: KubeObject,
  { plural }: Resource,
  { reader }: Inspection,
): Promise<boolean | undefined> {
  const configurations = await reader
    .list(CONFIGURATIONS, undefined, {})
    .catch((error: unknown) => (error instanceof NotReady ? undefined : Promise.reject(error)));
  return configurations
    ?.flatMap((configuration) => configuration.webhooks)
    .filter((hook) => textAt(hook, "name") === `bind.${PREFIX}`)
    .filter((hook) => matchesSelector(fieldAt(hook, "objectSelector") ?? {}, workload.metadata.labels))
    .flatMap((hook) => fieldAt(hook, "rules"))
    .flatMap((rule) => fieldAt(rule, "resources"))
    .includes(plural);
}

/** Warns of what the owner's next apply will do to a bound workload, which no controller can prevent. */
export async function warnOfNextApply(workload: KubeObject, inspection: Inspection): Promise<void> {
  await inspection.attempt("what the next apply will do", async () => {
    const { reader } = inspection;
    const resource = await reader.resource(workload, workload.metadata.namespace);
    const { mapping } = await findMapping(resource, reader, { mappingsMayBeForbidden: true });
    const manifest = (await helmManifest(workload, inspection)) ?? lastAppliedManifest(workload);
    const effects = {
      refused: "be refused",
      rollout: "remove a part of the binding, and the repair will be a second rollout",
    };
    const risks = [
      ...(manifest ? nullFields(manifest, mapping) : []).map(
        ({ path, effect }) =>
          `its manifest has ${path} with nothing under it, so the next apply or upgrade will ${effects[effect]}; remove that line, or ${CURE}`,
      ),
      ...replacedLists(workload, mapping).map(
        (path) =>
          `each apply replaces ${path} whole, and removes the binding until it is repaired; ${CURE}, or bind its Pods by label`,
      ),
    ];
    const isCovered = risks.length === 0 || (await hasWebhook(workload, resource, inspection));
    if (!isCovered)
      for (const risk of risks)
        inspection.warn(workload, isCovered === undefined ? `unless the webhook runs, ${risk}` : risk);
  });
}
