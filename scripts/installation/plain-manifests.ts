import type { KubeObject } from "@svcbind/kube";
import { DEFAULT_PLACEMENT, toYaml } from "@svcbind/conventions/install";
import { declaredManifests } from "@svcbind/mapper-sdk/internal/install";
import type { Controllers } from "./controllers.js";

/** The files of manifests/, by name: each controller as the chart's default values would install it. */
export function plainManifests({ standalone, mappers }: Controllers, version: string): Map<string, string> {
  const image = `svcbind:${version}`;
  const labels = { "pod-security.kubernetes.io/enforce": "restricted" };
  const metadata = { name: DEFAULT_PLACEMENT.namespace, labels };
  const parts: [string, KubeObject[]][] = [
    ["namespace", [{ apiVersion: "v1", kind: "Namespace", metadata }]],
    ...[...standalone, ...mappers].map(([name, declaration]): [string, KubeObject[]] => [
      name,
      declaredManifests(declaration, { image, args: ["run", name] }),
    ]),
  ];
  const files = new Map(parts.map(([name, objects]) => [`${name}.yaml`, toYaml(objects)]));
  const resources = [...files.keys()];
  const kustomization = { apiVersion: "kustomize.config.k8s.io/v1beta1", kind: "Kustomization", resources };
  return files.set("kustomization.yaml", toYaml([kustomization]));
}
