import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { inject } from "vitest";
import type { Cluster, Manifest, Namespace } from "../../support/index.js";
import { tool } from "../../support/tools.js";

type Deploy = (cluster: Cluster, ns: Namespace, workload: Manifest) => ReturnType<Cluster["kubectl"]>;

const kubectl =
  (...args: string[]): Deploy =>
  (cluster, ns, workload) =>
    cluster.kubectl([...args, "-n", ns.name, "-f", "-"], { input: JSON.stringify(workload) });

const helm =
  (program: () => Promise<string>): Deploy =>
  async (cluster, ns, workload) => {
    const chart = join(cluster.plane.workspace.path, ns.name);
    mkdirSync(join(chart, "templates"), { recursive: true });
    writeFileSync(join(chart, "Chart.yaml"), "apiVersion: v2\nname: app\nversion: 1.0.0\n");
    writeFileSync(join(chart, "templates/app.yaml"), JSON.stringify(workload, undefined, 1));
    return cluster.start([await program(), "upgrade", "--install", "app", chart, "-n", ns.name]).result();
  };

/** The ways in which an owner writes a workload, the first time and again. */
export const DEPLOY = {
  "client-side apply": kubectl("apply"),
  "server-side apply": kubectl("apply", "--server-side"),
  replace: async (cluster, ns, workload) =>
    kubectl((await ns.find(workload)) ? "replace" : "create")(cluster, ns, workload),
  "Helm 3": helm(() => tool("helm3")),
  "Helm 4": helm(async () => inject("binaries").helm),
} satisfies Record<string, Deploy>;
