import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { stringify } from "yaml";
import { examplesOf } from "../../docs/support/markdown.js";
import { binding, DEPLOYMENT } from "../../install/support/install.js";
import { secret, type Manifest, type Namespace } from "../../support/index.js";
import { exec, follow, kubectl, patiently, rollout, run } from "./target.js";
import { podSpec, postgresImage, requiring, statefulSet } from "./workloads.js";

/** Fails at once in a Pod that is not bound. */
const READ = "echo $(cat $SERVICE_BINDING_ROOT/db/type $SERVICE_BINDING_ROOT/db/password)";
const SERVE = "cat $SERVICE_BINDING_ROOT/db/password; exec sleep 3600";
const VERSION = [{ name: "VERSION", value: "{{ .Values.podLabels.version }}" }];

export const credentials = secret("db-credentials", { password: "s3cret" });
export const WORKLOADS = [
  { ...DEPLOYMENT, name: "shop" },
  { apiVersion: "apps/v1", kind: "StatefulSet", name: "worker" },
];

/** What `helm create` makes, with the objects of docs/guides/helm.md and a StatefulSet. Gives the chart's values. */
export async function createShopChart(helm: string, folder: string, annotate = (_: Manifest) => ({})) {
  await run(helm, "create", folder);
  const { containers, securityContext } = podSpec(READ, { env: VERSION });
  const path = join(folder, "templates/deployment.yaml");
  const command = `command: ${JSON.stringify(["sh", "-ec", SERVE])}`;
  writeFileSync(path, readFileSync(path, "utf8").replace(/^( +)imagePullPolicy/m, `$1${command}\n$&`));

  const examples = examplesOf("docs/guides/helm.md");
  const objects = examples.filter(({ kind, metadata }) => kind && metadata.name !== "restart");
  Object.assign(objects.find(({ kind }) => kind === "Job")!.spec.template.spec, {
    containers,
    securityContext,
  });
  const worker = requiring("db", statefulSet("worker", SERVE));
  worker.metadata.labels = { app: "worker" };
  worker.spec.template.spec.containers[0].env = VERSION;
  const workers = {
    apiVersion: "apps/v1",
    kind: "StatefulSet",
    selector: { matchLabels: { app: "worker" } },
  };
  const ofWorker = binding(
    "db-worker",
    objects.find(({ kind }) => kind === "ServiceBinding")!.spec.service,
    workers,
  );
  ofWorker.spec.name = "db";
  for (const object of [...objects, worker, ofWorker]) {
    const annotations = { ...object.metadata.annotations, ...annotate(object) };
    const text = stringify(
      { ...object, metadata: { ...object.metadata, annotations } },
      { defaultStringType: "QUOTE_DOUBLE", defaultKeyType: "PLAIN", lineWidth: 0 },
    );
    writeFileSync(join(folder, "templates", `${object.kind}-${object.metadata.name}.yaml`), text);
  }

  const colon = postgresImage.lastIndexOf(":");
  return (version: string) => ({
    ...examples.find((example) => example.podAnnotations),
    image: { repository: postgresImage.slice(0, colon), tag: postgresImage.slice(colon + 1) },
    podLabels: { version },
    podSecurityContext: securityContext,
    securityContext: containers[0]!.securityContext,
    livenessProbe: null,
    readinessProbe: null,
  });
}

/** Follows the shop's Pods from now on. */
export function watchShop(ns: Namespace) {
  const columns = '{.metadata.name} {.spec.containers[0].volumeMounts[*].mountPath}{"\\n"}';
  const pods = follow("get", "pods", "--watch", "-n", ns.name, "-o", `jsonpath=${columns}`);
  return {
    async expectVersion(version: string) {
      await patiently(async () => {
        expect((await ns.get(WORKLOADS[0]!)).spec.template.metadata.labels.version).toBe(version);
        expect(await exec(ns, "worker-0", "sh", "-c", `echo $VERSION; ${READ}`)).toBe(
          `${version}\npostgresqls3cret\n`,
        );
      });
      await rollout(ns, "shop");
      expect(await exec(ns, "deployment/shop", "sh", "-c", READ)).toBe("postgresqls3cret\n");
    },
    async expectMigrated(version: string) {
      const { spec, status } = await ns.get({ apiVersion: "batch/v1", kind: "Job", name: "migrate" });
      expect([spec.template.spec.containers[0].env[0].value, status.succeeded, status.failed]).toEqual([
        version,
        1,
        undefined,
      ]);
      expect(await kubectl("logs", "-n", ns.name, "job/migrate")).toBe("postgresqls3cret\n");
    },
    generations: () =>
      Promise.all(WORKLOADS.map(async (each) => (await ns.get(each)).metadata.generation as number)),
    async expectGone() {
      const left = () =>
        kubectl("get", "svcbind,deployments,statefulsets,secrets", "-n", ns.name, "-o", "name");
      await patiently(async () => expect(await left()).toBe("secret/db-credentials\n"));
    },
    expectNoUnboundPod() {
      const lines = pods.map(({ text }) => text);
      expect(new Set(lines.map((line) => line.split("-")[0]))).toEqual(
        new Set(["shop", "worker", "migrate"]),
      );
      expect(lines.filter((line) => !line.includes("/bindings/db"))).toEqual([]);
    },
  };
}
