import { expect, test } from "vitest";
import { podLabels } from "./labels.js";

const LABELS = { app: "shop", tier: "web" };
const object = (spec: object) => ({ apiVersion: "v1", kind: "Any", metadata: { name: "peers" }, spec });
const eager = (selector?: object) => object({ selector, publishNotReadyAddresses: true });
const admits = (key: string) =>
  object({ podSelector: {}, ingress: [{ from: [{ podSelector: { matchLabels: { [key]: "x" } } }] }] });

test.each([
  ["an ordinary Service", [object({ selector: LABELS })], [], LABELS],
  ["a Service of other Pods, or of none", [eager({ app: "cart" }), eager()], [], LABELS],
  ["a Service that publishes unready addresses", [eager(LABELS)], [], { tier: "web" }],
  ["the same, beside a policy", [eager(LABELS)], [admits("app")], { app: "shop" }],
])("the Pod's labels under %s", (_, services, policies, labels) => {
  expect(podLabels({ ...LABELS, "pod-template-hash": "1" }, services, policies).labels).toEqual(labels);
});

test("it refuses where it would either take traffic or escape a policy", () => {
  expect(() => podLabels(LABELS, [eager({ app: "shop" })], [admits("app")])).toThrow('Service "peers"');
});
