import { readFileSync } from "node:fs";
import { parse } from "yaml";
import { buildImage } from "./image.js";
import { helm, kubectl, RELEASE, UNHOOKED } from "./programs.js";

async function uninstall() {
  await helm("uninstall", RELEASE, "-n", RELEASE, "--ignore-not-found");
  await kubectl("delete", "namespace", RELEASE, "--wait=false");
}

/** Installs the chart with every controller, for all the test files. */
export default async function install() {
  const defaults = parse(readFileSync("charts/svcbind/values.yaml", "utf8"));
  const mappers = Object.fromEntries(Object.keys(defaults.mappers).map((name) => [name, { enabled: true }]));
  const objectSelector = { matchExpressions: [{ key: UNHOOKED, operator: "DoesNotExist" }] };
  const values = {
    image: await buildImage(),
    core: { replicas: 2 },
    webhook: { enabled: true, objectSelector },
    refresh: { enabled: true },
    mappers: { ...mappers, jsonpath: { enabled: true, replicas: 2 } },
  };
  const settings = Object.entries(values).map(([key, value]) => `--set-json=${key}=${JSON.stringify(value)}`);
  await kubectl("create", "namespace", RELEASE);
  try {
    await kubectl("label", "namespace", RELEASE, "pod-security.kubernetes.io/enforce=restricted");
    await helm("install", RELEASE, "charts/svcbind", "-n", RELEASE, ...settings);
    // So that a controller is not process 1, which nothing in its own Pod can kill.
    const patch = JSON.stringify({ spec: { template: { spec: { shareProcessNamespace: true } } } });
    await kubectl(
      "patch",
      "deployment",
      `${RELEASE}-core`,
      `${RELEASE}-jsonpath`,
      "-n",
      RELEASE,
      "-p",
      patch,
    );
    await kubectl("rollout", "status", "deployment", "-n", RELEASE, "--timeout=600s");
  } catch (error) {
    console.error(await kubectl("get", "pods,events", "-n", RELEASE));
    await uninstall();
    throw error;
  }
  return uninstall;
}
