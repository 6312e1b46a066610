import { expect, test } from "vitest";
import { deployment } from "../../test/builders.js";
import { PODSPECABLE } from "../mapping/mapping.js";
import { lastAppliedManifest, nullFields } from "./null-fields.js";
import { replacedLists } from "./replaced-lists.js";

const POD = "spec.template.spec";

test.each([
  [{}, {}, {}],
  [{ env: [], volumeMounts: [] }, { volumes: [] }, {}],
  [{}, { volumes: null }, { [`${POD}.volumes`]: "refused" }],
  [{ env: null }, {}, { [`${POD}.containers[0].env`]: "rollout" }],
  [
    { volumeMounts: null },
    { volumes: null },
    { [`${POD}.volumes`]: "rollout", [`${POD}.containers[0].volumeMounts`]: "rollout" },
  ],
])("the null fields of the container %j in the Pod %j", (container, podSpec, expected) => {
  const found = nullFields(deployment(container, podSpec));
  expect(Object.fromEntries(found.map(({ path, effect }) => [path, effect]))).toEqual(expected);
});

test.each([
  [JSON.stringify(deployment()), deployment()],
  ["{", undefined],
  ["[]", undefined],
  [undefined, undefined],
])("the last applied manifest is read from %s", (text, expected) => {
  const workload = deployment();
  if (text) workload.metadata.annotations = { "kubectl.kubernetes.io/last-applied-configuration": text };
  expect(lastAppliedManifest(workload)).toEqual(expected);
});

const applied = (containers: object, operation = "Apply") => ({
  managedFields: [
    { operation, fieldsV1: { "f:spec": { "f:template": { "f:spec": { "f:containers": containers } } } } },
  ],
});
const appliedAndBound = (fieldsV1: object) => ({
  managedFields: [{ operation: "Apply", fieldsV1 }, ...applied({}, "Update").managedFields],
});
const lastApplied = {
  annotations: { "kubectl.kubernetes.io/last-applied-configuration": JSON.stringify(deployment()) },
};

test.each([
  ["example.com/v1", applied({}), [`${POD}.containers`]],
  ["example.com/v1", lastApplied, [`${POD}.containers`]],
  ["example.com/v1", applied({ 'k:{"name":"app"}': {} }), []],
  ["example.com/v1", applied({}, "Update"), []],
  ["example.com/v1", appliedAndBound({ "f:spec": { "f:replicas": {} } }), [`${POD}.containers`]],
  ["example.com/v1", appliedAndBound({ "f:metadata": { "f:labels": {} } }), []],
  ["apps/v1", lastApplied, []],
])("the lists that an apply replaces whole, in %s with %j", (apiVersion, metadata, expected) => {
  const workload = { ...deployment(), apiVersion, metadata: { name: "app", ...metadata } };
  expect(replacedLists(workload, PODSPECABLE)).toEqual(expected);
});
