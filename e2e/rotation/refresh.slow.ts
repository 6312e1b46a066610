import { beforeAll, expect, test } from "vitest";
import { attempt, binding, enabling, install, mapper, runDeployment } from "../install/support/install.js";
import {
  deployment,
  eventually,
  ref,
  secret,
  useCluster,
  type Command,
  type Manifest,
  type Namespace,
} from "../support/index.js";

const HOME = "svcbind-system";
const ACCOUNT = `system:serviceaccount:${HOME}:svcbind-refresh`;
const REFRESHED = "svcbind.service.binding/refreshed";
const cluster = useCluster({ crdFolders: [] });
const source = secret("db", { password: "one" });
const typed = mapper("TypeProvider", "db", { service: ref(source), type: "mysql" });
let refresh: Command;

beforeAll(async () => {
  await install(cluster, { refresh: { enabled: true }, ...enabling("type-provider") });
  await cluster.plane.restartControllerManager();
  for (const name of ["core", "type-provider"]) await runDeployment(cluster, HOME, `svcbind-${name}`);
  refresh = await runDeployment(cluster, HOME, "svcbind-refresh");
});

async function boundPods() {
  const ns = await cluster.namespace();
  const [app, other] = [deployment("app"), deployment("other")];
  const bindings = [binding("db", ref(typed), ref(app)), binding("other", ref(source), ref(other))];
  await eventually(() => ns.apply([source, typed, app, other, ...bindings]));
  for (const each of bindings) await ns.expectReady(each);
  const podOf = async (workload: Manifest, name: string) => {
    const { metadata, spec } = (await ns.get(workload)).spec.template;
    return eventually(() =>
      ns.create({ apiVersion: "v1", kind: "Pod", metadata: { ...metadata, name }, spec }),
    );
  };
  const pod = await podOf(app, "running");
  await podOf(other, "unrelated");
  await ns.setStatus(await podOf(app, "finished"), { phase: "Succeeded" });
  return { ns, pod, later: () => podOf(app, "later") };
}

const touched = async (ns: Namespace) => (await cluster.writes(ACCOUNT, ns.name)).map(({ name }) => name);

test("a rotation touches each running Pod that mounts it three times, and a Pod that starts meanwhile too", async () => {
  const { ns, pod, later } = await boundPods();
  expect(await touched(ns)).toEqual([]);
  await ns.patch(source, { stringData: { password: "two" } });
  await eventually(async () => expect(await touched(ns)).toContain("running"));
  await later();
  await eventually(async () =>
    expect((await touched(ns)).filter((name) => name === "running")).toHaveLength(3),
  );
  await eventually(async () =>
    expect((await ns.get({ ...ref(pod), name: "later" })).metadata.annotations).toHaveProperty([REFRESHED]),
  );
  expect(new Set(await touched(ns))).toEqual(new Set(["running", "later"]));

  const { metadata, spec } = await ns.get(pod);
  expect(spec).toEqual(pod.spec);
  expect(metadata.annotations).toEqual({ ...pod.metadata.annotations, [REFRESHED]: expect.any(String) });
  expect(
    (await cluster.requests(ACCOUNT)).filter(
      ({ resource, code }) => resource === "secrets" || (code === 403 && resource === "pods"),
    ),
  ).toEqual([]);
});

test("a restart writes nothing, but for a rotation that was missed meanwhile", async () => {
  const [seen, missed] = [await boundPods(), await boundPods()];
  await seen.ns.patch(source, { stringData: { password: "two" } });
  await eventually(async () => expect(await touched(seen.ns)).toHaveLength(3));
  await refresh.stop();
  const { revision } = (await missed.ns.get(typed)).status;
  await missed.ns.patch(source, { stringData: { password: "two" } });
  await eventually(async () => expect((await missed.ns.get(typed)).status.revision).not.toBe(revision));

  await refresh.restart();
  await eventually(async () => expect((await touched(missed.ns)).length).toBeGreaterThan(1));
  expect(await touched(seen.ns)).toHaveLength(3);
});

test("its account may change that one annotation, and nothing else", async () => {
  const { ns, pod } = await boundPods();
  const account = cluster.in(ns.name, await cluster.serviceAccount(HOME, "svcbind-refresh"));
  const patching = (patch: Record<string, unknown> | any[]) => attempt(cluster, account, "PATCH", pod, patch);
  await patching({ metadata: { annotations: { [REFRESHED]: "now" } } }).expectAdmitted();
  for (const patch of [
    [{ op: "replace", path: "/spec/containers/0/image", value: "example.com/other" }],
    { metadata: { labels: { app: "other" } } },
    { metadata: { annotations: { other: "a" } } },
    { metadata: { annotations: null } },
    { metadata: { finalizers: ["example.com/hold"] } },
  ]) {
    await patching(patch).expectRefused("only the annotation");
  }
});
