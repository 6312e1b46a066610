import { expect, test } from "vitest";
import { binding } from "../install/support/install.js";
import { ref, secret, type Manifest } from "../support/index.js";
import { kubectl, patiently, POD, rollout, svcbindIn, useNamespace } from "./support/target.js";
import { podSpec, requiring, statefulSet } from "./support/workloads.js";

const ns = useNamespace("requires");
const source = secret("db", { type: "postgresql", password: "s3cret" });

test("a Job that was admitted unbound waits, says how to go on, and runs once its Pods are bound by label", async () => {
  const spec = { restartPolicy: "Never", ...podSpec("cat /bindings/db/password") };
  const template = { metadata: { labels: { app: "once" } }, spec };
  const job: Manifest = {
    apiVersion: "batch/v1",
    kind: "Job",
    metadata: { name: "once" },
    spec: { template },
  };
  await ns.apply([source, requiring("db", job)]);
  await patiently(async () =>
    expect(await kubectl("get", "events", "-n", ns.name)).toMatch(
      /lists: db; a Job .* bind its Pods by label/,
    ),
  );
  expect(await ns.list(POD)).toEqual([]);

  await ns.apply(binding("db", ref(source), { ...POD, selector: { matchLabels: { app: "once" } } }));
  await patiently(async () => expect(await kubectl("logs", "-n", ns.name, "job/once")).toBe("s3cret"));
});

test("explain names the unbound Pod on which a StatefulSet without the annotation is stuck", async () => {
  const worker = statefulSet("worker", "exec sleep 3600");
  const readinessProbe = { exec: { command: ["cat", "/bindings/late/password"] }, periodSeconds: 1 };
  Object.assign(worker.spec.template.spec.containers[0], { readinessProbe });
  await ns.apply([source, worker]);
  await patiently(() => ns.get({ ...POD, name: "worker-0" }));
  await ns.expectReady(await ns.apply(binding("late", ref(source), ref(worker))));

  const stuck = await svcbindIn(ns, "explain", "statefulset/worker");
  expect(stuck).toMatchObject({ code: 1, stdout: expect.stringMatching(/kubectl delete pod.* worker-0/) });
  await ns.delete({ ...POD, name: "worker-0" });
  await rollout(ns, "worker", "statefulset");
  expect(await svcbindIn(ns, "explain", "statefulset/worker")).toMatchObject({ code: 0 });
});
