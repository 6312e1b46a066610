import { expect, test } from "vitest";
import { binding, deployment, fromSecret, plan, type Manifest } from "../../test/builders.js";
import { unproject } from "./unproject.js";

const URL = fromSecret("URL", "uri");
const { workload } = await plan(deployment(), [binding("db", { env: [{ name: "URL", key: "uri" }] })]);

const lastApplied = (manifest: Manifest) => ({
  annotations: {
    ...workload.metadata.annotations,
    "kubectl.kubernetes.io/last-applied-configuration": JSON.stringify(manifest),
  },
});
function fieldSet(operation: string, container: string, metadata: object = {}) {
  const containers = { [`k:{"name":"${container}"}`]: { "f:env": { 'k:{"name":"URL"}': {} } } };
  const template = { "f:metadata": metadata, "f:spec": { "f:containers": containers } };
  return {
    managedFields: [{ manager: "owner", operation, fieldsV1: { "f:spec": { "f:template": template } } }],
  };
}
const RECORD = { "f:annotations": { "f:svcbind.service.binding/record.deployment.apps": {} } };

test.each([
  ["kubectl's manifest declares it", lastApplied(deployment({ env: [URL] })), [URL]],
  [
    "kubectl's manifest is outdated",
    lastApplied(deployment({ env: [{ name: "URL", value: "old" }] })),
    undefined,
  ],
  ["kubectl's manifest lacks it", lastApplied(deployment({ env: null })), undefined],
  ["kubectl's manifest is a bound copy", lastApplied(workload), undefined],
  ["an apply owns it", fieldSet("Apply", "app"), [URL]],
  ["an apply owns another container's", fieldSet("Apply", "sidecar"), undefined],
  ["an apply owns it with the record", fieldSet("Apply", "app", RECORD), undefined],
  ["only an update owns it", fieldSet("Update", "app"), undefined],
])("unbinding leaves a bound variable only to a manifest: %s", (_, metadata, env) => {
  const unbound: Manifest = unproject({ ...workload, metadata: { ...workload.metadata, ...metadata } });
  expect(unbound.spec.template.spec.containers[0].env).toEqual(env);
});
