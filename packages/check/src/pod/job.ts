import { PREFIX } from "@svcbind/conventions";
import { volumeNameOf, type BindingRecord, type Mapping } from "@svcbind/core";
import { describeRef, fieldAt, isRecord, StartupError, type KubeObject } from "@svcbind/kube";

export const CHECK_LABEL = `${PREFIX}/check`;
export const CONTAINER = "svcbind-check";

type Fields = Record<string, unknown>;

interface Mount {
  name: string;
  mountPath: string;
}

export interface PodTemplate {
  labels: Record<string, string>;
  annotations: Record<string, string>;
  spec: Fields;
}

export interface JobOptions {
  name: string;
  namespace: string;
  image: string;
  seconds: number;
}

/** What decides where a Pod runs, who it is, and what it can reach. */
const INHERITED = [
  "automountServiceAccountToken",
  "dnsConfig",
  "dnsPolicy",
  "hostAliases",
  "hostNetwork",
  "imagePullSecrets",
  "nodeSelector",
  "runtimeClassName",
  "serviceAccountName",
  "tolerations",
];

// Ours would make it count as one of the workload's Pods. The others belong to a Pod that has been set up, or to its containers.
const FOREIGN_ANNOTATION = RegExp(
  `^(${PREFIX}/(?!type-|provider-)|prometheus\\.io/|container\\.apparmor\\.|cni\\.projectcalico\\.org/(pod|container)|sidecar\\.istio\\.io/status$)`,
);

export function templateOf(workload: KubeObject, mapping: Mapping): PodTemplate {
  const spec = fieldAt(workload, ...mapping.volumes.slice(0, -1));
  if (!isRecord(spec) || !Array.isArray(spec.containers)) {
    const what = describeRef({ kind: workload.kind, name: workload.metadata.name });
    throw new StartupError(`${what} has no Pod template to copy; name a workload, or one of its Pods`);
  }
  const metadata = mapping.annotations && fieldAt(workload, ...mapping.annotations.slice(0, -1));
  const { labels, annotations } = (metadata ?? {}) as Partial<PodTemplate>;
  return { labels: labels ?? {}, annotations: annotations ?? {}, spec };
}

/** Each binding's directory and fixed files, at the paths of the first container that has them. */
function mountsOf(
  { spec }: PodTemplate,
  { bindings, kind }: BindingRecord,
): { directories: string[]; mounts: Mount[] } {
  const containers = [spec.containers, spec.initContainers ?? []].flat() as { volumeMounts?: Mount[] }[];
  const volumes = bindings.map(({ binding }) => volumeNameOf(binding, kind));
  const mounts = volumes.flatMap((volume) => {
    const holder = containers.find(({ volumeMounts }) => volumeMounts?.some(({ name }) => name === volume));
    if (!holder?.volumeMounts)
      throw new StartupError("the workload has lost a binding's mount; run `svcbind explain` on it");
    return holder.volumeMounts.filter(({ name }) => name.startsWith(volume));
  });
  const directories = mounts.filter(({ name }) => volumes.includes(name)).map(({ mountPath }) => mountPath);
  return { directories, mounts };
}

function podSpec(template: PodTemplate, record: BindingRecord, image: string): Fields {
  const { spec } = template;
  const { directories, mounts } = mountsOf(template, record);
  const volumes = (spec.volumes as { name: string; projected: Fields }[])
    .filter((volume) => mounts.some(({ name }) => name === volume.name))
    // The check's user is not the application's.
    .map(({ name, projected }) => ({ name, projected: { ...projected, defaultMode: 0o444 } }));
  const nodeAffinity = fieldAt(spec, "affinity", "nodeAffinity");
  return {
    ...Object.fromEntries(INHERITED.filter((field) => field in spec).map((field) => [field, spec[field]])),
    ...(nodeAffinity !== undefined && { affinity: { nodeAffinity } }),
    // Nobody sets this condition, so the Pod is never Ready, and no Service sends it traffic.
    readinessGates: [{ conditionType: `${PREFIX}/never-ready` }],
    restartPolicy: "Never",
    enableServiceLinks: false,
    terminationGracePeriodSeconds: 1,
    securityContext: { runAsNonRoot: true, seccompProfile: { type: "RuntimeDefault" } },
    volumes,
    containers: [
      {
        name: CONTAINER,
        image,
        imagePullPolicy: "IfNotPresent",
        args: [
          "check",
          "--as-mounted",
          "--output=json",
          ...directories.map((path) => `--dir=${path.split("$").join("$$")}`),
        ],
        volumeMounts: mounts,
        terminationMessagePolicy: "FallbackToLogsOnError",
        resources: { requests: { cpu: "100m", memory: "128Mi" }, limits: { cpu: "1", memory: "512Mi" } },
        securityContext: {
          allowPrivilegeEscalation: false,
          readOnlyRootFilesystem: true,
          capabilities: { drop: ["ALL"] },
        },
      },
    ],
  };
}

/**
 * A Job and not a bare Pod: no ReplicaSet or StatefulSet adopts a Pod that has a controller, and the cluster
 * removes a Job by itself if this command is killed.
 */
export function checkJob(template: PodTemplate, record: BindingRecord, options: JobOptions): KubeObject {
  const { name, namespace, image, seconds } = options;
  const annotations = {
    // Istio would let the check start before its proxy. Outside Istio this means nothing.
    "proxy.istio.io/config": '{"holdApplicationUntilProxyStarts":true}',
    ...Object.fromEntries(
      Object.entries(template.annotations).filter(([key]) => !FOREIGN_ANNOTATION.test(key)),
    ),
  };
  return {
    apiVersion: "batch/v1",
    kind: "Job",
    metadata: { name, namespace, labels: { [CHECK_LABEL]: name } },
    spec: {
      backoffLimit: 0,
      activeDeadlineSeconds: seconds + 10,
      ttlSecondsAfterFinished: 30,
      template: {
        metadata: { labels: { ...template.labels, [CHECK_LABEL]: name }, annotations },
        spec: podSpec(template, record, image),
      },
    },
  };
}
