import type { Random } from "../../fuzz/random.js";
import { MAPPERS } from "./mappers.js";
import { DATABASES, RUNNER, SECRETS } from "./operator.js";
import { refTo, type Slot } from "./slot.js";

/** Starts the name of every variable that a binding asks for, and of none of a user's. */
export const BOUND_VARIABLE = "BOUND_";

function container(name: string, random: Random) {
  const env = [
    // A user's own variable may read the very Secret that is bound.
    { name: "OWN_PASSWORD", valueFrom: { secretKeyRef: { name: "credentials-a", key: "password" } } },
    { name: "MODE", value: `mode-${random.below(10)}` },
    { name: "SERVICE_BINDING_ROOT", value: "/own-root" },
  ].filter(() => random.oneIn(2));
  return {
    name,
    image: `example.com/${name}:${random.below(100)}`,
    ...(env.length > 0 && { env }),
    ...(random.oneIn(2) && { volumeMounts: [{ name: "scratch", mountPath: "/scratch" }] }),
  };
}

const containers = (random: Random) =>
  ["app", ...(random.oneIn(2) ? ["sidecar"] : [])].map((name) => container(name, random));

const volumes = [{ name: "scratch", emptyDir: {} }];

const template = (random: Random, restartPolicy = "Always") => ({
  metadata: { labels: { app: "shop" }, ...(random.oneIn(2) && { annotations: { "example.com/own": "1" } }) },
  spec: {
    restartPolicy,
    containers: containers(random),
    ...(random.oneIn(3) && { initContainers: [container("init", random)] }),
    volumes,
  },
});

const workload = (
  apiVersion: string,
  kind: string,
  name: string,
  spec: (random: Random) => object,
): Slot => ({
  apiVersion,
  kind,
  name,
  sound: (random) => ({ metadata: { labels: { team: random.pick(["red", "blue"]) } }, spec: spec(random) }),
});

const podSet = (random: Random) => ({
  selector: { matchLabels: { app: "shop" } },
  template: template(random),
});

export const WORKLOADS = [
  workload("apps/v1", "Deployment", "web", podSet),
  workload("apps/v1", "Deployment", "api", podSet),
  workload("apps/v1", "StatefulSet", "cache", podSet),
  workload("batch/v1", "CronJob", "nightly", (random) => ({
    schedule: "0 0 * * *",
    jobTemplate: { spec: { template: template(random, "Never") } },
  })),
  workload(RUNNER.apiVersion, RUNNER.kind, "build", (random) => ({
    steps: containers(random),
    finally: [container("report", random)],
    storage: volumes,
    unknownToSvcbind: { nested: [random.below(10), { empty: "" }] },
  })),
];

const runnerMapping = (...paths: string[]) => ({
  spec: {
    versions: [
      {
        version: "*",
        annotations: ".spec.podAnnotations",
        containers: paths.map((path) => ({ path, name: ".name" })),
        volumes: ".spec.storage",
      },
    ],
  },
});

/** A valid path that matches nothing. */
export const NO_CONTAINERS = ".spec.absent[*]";

export const MAPPING: Slot = {
  apiVersion: "servicebinding.io/v1",
  kind: "ClusterWorkloadResourceMapping",
  name: "runners.example.com",
  isClusterScoped: true,
  sound: (random) => runnerMapping(".spec.steps[*]", ...(random.oneIn(2) ? [".spec.finally[*]"] : [])),
  broken: (_, random) => runnerMapping(random.pick([".spec.steps[", NO_CONTAINERS])),
};

/** Mostly its usual workload, so that a binding stands while the rest of it changes. */
function target(usual: Slot, random: Random) {
  if (!random.oneIn(3)) return refTo(usual);
  const { name, ...type } = refTo(random.pick(WORKLOADS));
  const selector = { matchLabels: { team: random.pick(["red", "blue"]) } };
  return {
    ...type,
    ...(random.oneIn(2) ? { selector } : { name }),
    ...(random.oneIn(2) && { containers: ["app"] }),
  };
}

const variable = (owner: string) => [{ name: BOUND_VARIABLE + owner.toUpperCase(), key: "password" }];

const binding = (
  name: string,
  usual: Slot,
  apiVersion = "servicebinding.io/v1",
  field = "workload",
): Slot => ({
  apiVersion,
  kind: "ServiceBinding",
  name,
  sound: (random) => ({
    metadata: { annotations: { "svcbind.service.binding/restart-on-change": String(random.oneIn(3)) } },
    spec: {
      service: refTo(random.pick([...MAPPERS, ...MAPPERS.slice(-2), DATABASES[0]!, SECRETS[0]!])),
      [field]: target(usual, random),
      ...(random.oneIn(2) && { env: variable(name) }),
      ...(random.oneIn(4) && { type: "override" }),
    },
  }),
  broken: ({ metadata, spec }, random) => {
    const web = { [field]: refTo(WORKLOADS[0]!) };
    const flaws = [
      { ...web, name: "contested" },
      { ...web, name: "contested" },
      { ...web, env: variable("contested") },
      { ...web, env: variable("contested") },
      { service: { ...refTo(DATABASES[0]!), name: "absent" } },
      { service: { ...refTo(MAPPERS[0]!), name: "absent" } },
      { [field]: { ...refTo(WORKLOADS[0]!), name: "absent" } },
    ];
    return { metadata, spec: { ...spec, ...random.pick(flaws) } };
  },
});

export const BINDINGS = [
  ...["first", "second", "third", "fourth", "fifth"].map((name, index) => binding(name, WORKLOADS[index]!)),
  ...["legacy", "older"].map((name, index) =>
    binding(name, WORKLOADS[index]!, "service.binding/v1alpha2", "application"),
  ),
];
