import type { KubeObject } from "@svcbind/kube";
import { metadataOf, type Placement } from "./placement.js";

export interface PodOptions {
  image: string;
  /** For the image's entry point. The flags for probes and metrics follow them. */
  args: readonly string[];
  replicas?: number;
  /** Further container ports, by name. */
  ports?: Record<string, number>;
}

const PORTS = { metrics: 8080, health: 8081 };

export const DEFAULT_PODS: Omit<PodOptions, "image"> = { args: ["--leader-elect"] };

/** The request covers the peak of a burst of 1,000 bindings or mappers. */
export const POD_RESOURCES = { requests: { cpu: "20m", memory: "128Mi" }, limits: { memory: "1Gi" } };

function probe(path: string, periodSeconds: number, failureThreshold: number): object {
  return { httpGet: { path, port: "health" }, periodSeconds, timeoutSeconds: 5, failureThreshold };
}

function container({ image, args, ports }: PodOptions): object {
  return {
    name: "controller",
    image,
    imagePullPolicy: "IfNotPresent",
    args: [
      ...args,
      `--health-probe-bind-address=:${PORTS.health}`,
      `--metrics-bind-address=:${PORTS.metrics}`,
    ],
    ports: Object.entries({ ...PORTS, ...ports }).map(([name, containerPort]) => ({ name, containerPort })),
    startupProbe: probe("/healthz", 2, 150),
    livenessProbe: probe("/healthz", 20, 6),
    readinessProbe: probe("/readyz", 5, 3),
    resources: POD_RESOURCES,
    securityContext: {
      allowPrivilegeEscalation: false,
      readOnlyRootFilesystem: true,
      capabilities: { drop: ["ALL"] },
    },
  };
}

/** A controller's account and Deployment. The Pods meet the `restricted` Pod Security Standard. */
export function podObjects(placement: Placement, controller: string, options: PodOptions): KubeObject[] {
  const metadata = { ...metadataOf(placement, controller), namespace: placement.namespace };
  const { name, labels } = metadata;
  const pod = {
    serviceAccountName: name,
    enableServiceLinks: false,
    nodeSelector: { "kubernetes.io/os": "linux" },
    // No user is named, since OpenShift assigns one. The image's own must be numeric.
    securityContext: { runAsNonRoot: true, seccompProfile: { type: "RuntimeDefault" } },
    topologySpreadConstraints: [
      {
        maxSkew: 1,
        topologyKey: "kubernetes.io/hostname",
        whenUnsatisfiable: "ScheduleAnyway",
        labelSelector: { matchLabels: labels },
      },
    ],
    containers: [container(options)],
  };
  return [
    { apiVersion: "v1", kind: "ServiceAccount", metadata },
    {
      apiVersion: "apps/v1",
      kind: "Deployment",
      metadata,
      spec: {
        replicas: options.replicas ?? 1,
        selector: { matchLabels: labels },
        template: { metadata: { labels }, spec: pod },
      },
    },
  ];
}
