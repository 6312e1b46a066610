import type { Manifest } from "../../support/manifests.js";
import { MAPPERS } from "./mappers.js";
import { refTo, type Slot } from "./slot.js";

export const REQUIRES = "svcbind.service.binding/requires";
const labels = { uses: "db" };

/** Only the webhook can bind these Pods, and `refresh` touches them at each rotation. */
export const POD_BINDING: Slot = {
  apiVersion: "servicebinding.io/v1",
  kind: "ServiceBinding",
  name: "for-pods",
  sound: (random) => ({
    spec: {
      service: refTo(random.pick(MAPPERS)),
      workload: { apiVersion: "v1", kind: "Pod", selector: { matchLabels: labels } },
    },
  }),
};

export function pod(namespace: string, name: string, annotations: object): Manifest {
  return {
    apiVersion: "v1",
    kind: "Pod",
    metadata: { namespace, name, labels, annotations: { ...annotations, [REQUIRES]: POD_BINDING.name } },
    spec: { containers: [{ name: "app", image: "example.com/app:1" }] },
  };
}
