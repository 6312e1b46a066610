import { deployment, type Manifest } from "../support/manifests.js";

export interface RunawayWorkload {
  title: string;
  workload: Manifest;
  /** Of its binding. */
  spec?: object;
  reason: string;
  /** What the refusal must name. */
  names: string;
}

const times = <T>(length: number, make: (index: number) => T) =>
  Array.from({ length }, (_, index) => make(index));

export const variables = (count: number) => times(count, (index) => ({ name: `V${index}`, key: "k" }));
export const containers = (count: number) => ({
  containers: times(count, (index) => ({ name: `c${index}`, image: "example.com/app:1" })),
});

/** Anybody who may write a workload can write the annotations that svcbind reads back. */
function forged(podSpec: object, layout: object, record?: object): Manifest {
  const workload = deployment("app", podSpec);
  const annotations = (topic: string, value: object) => ({
    [`svcbind.service.binding/${topic}.deployment.apps`]: JSON.stringify({ version: 1, ...value }),
  });
  workload.metadata.annotations = annotations("mapping", layout);
  if (record)
    workload.spec.template.metadata.annotations = annotations("record", {
      kind: "Deployment.apps",
      roots: [],
      ...record,
    });
  return workload;
}

const manyVariables = {
  containers: [
    {
      name: "app",
      image: "example.com/app:1",
      env: times(3000, (index) => ({ name: `V${index}`, value: "1" })),
    },
  ],
};
const mappingOf = (paths: string[], env = ["env"]) => ({
  mapping: {
    containers: paths.map((path) => ({ path, env, volumeMounts: ["volumeMounts"] })),
    volumes: ["spec", "volumes"],
  },
});
const entry = (index: number, more: object = {}) => ({
  binding: `servicebinding.io/b${index}`,
  secret: "s",
  directory: "d",
  containers: [],
  ...more,
});

export const RUNAWAY_WORKLOADS: RunawayWorkload[] = [
  {
    title: "5,000 variables on 200 containers",
    workload: deployment("app", containers(200)),
    spec: { env: variables(5000) },
    reason: "LimitExceeded",
    names: "spec.env has 5000",
  },
  {
    title: "20,000 variables on 500 containers",
    workload: deployment("app", containers(500)),
    spec: { env: variables(20_000) },
    reason: "LimitExceeded",
    names: "spec.env has 20000",
  },
  {
    title: "1,000 variables on 500 containers",
    workload: deployment("app", containers(500)),
    spec: { env: variables(1000) },
    reason: "LimitExceeded",
    names: "variables and mounts",
  },
  {
    title: "5,000 containers",
    workload: deployment("app", containers(5000)),
    reason: "LimitExceeded",
    names: "5000 containers",
  },
  {
    title: "a selector of 5,000 terms",
    workload: deployment("app"),
    spec: {
      workload: {
        apiVersion: "apps/v1",
        kind: "Deployment",
        selector: {
          matchExpressions: times(5000, (index) => ({ key: `k${index}`, operator: "DoesNotExist" })),
        },
      },
    },
    reason: "InvalidSelector",
    names: "limit",
  },
  {
    title: "a forged mapping of 300 descents",
    workload: forged(manyVariables, mappingOf(times(300, () => "..x"))),
    reason: "InvalidMapping",
    names: "evaluation steps",
  },
  {
    title: "a forged mapping with a path of 20,000 fields",
    workload: forged(
      {},
      mappingOf(
        [".spec"],
        times(20_000, () => "a"),
      ),
    ),
    reason: "RecordUnreadable",
    names: "damaged",
  },
  {
    title: "a forged blank that holds a value",
    workload: forged(
      {},
      { blanks: [{ at: ["spec", "template", "spec", "volumes"], value: [{ name: "x" }] }] },
    ),
    reason: "RecordUnreadable",
    names: "damaged",
  },
  {
    title: "a forged record of 5,000 variables on 500 containers",
    workload: forged(
      containers(500),
      {},
      { bindings: [entry(0, { env: variables(5000), containers: times(500, (index) => `c${index}`) })] },
    ),
    reason: "LimitExceeded",
    names: "record names",
  },
  {
    title: "a forged record of 2,500 bindings",
    workload: forged(containers(500), {}, { bindings: times(2500, (index) => entry(index)) }),
    reason: "LimitExceeded",
    names: "record names",
  },
];
