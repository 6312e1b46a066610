import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { binding, DEPLOYMENT, mapper } from "../install/support/install.js";
import { deployment, ref, secret } from "../support/index.js";
import { follow, home, patiently, POD, RELEASE, rollout, useNamespace } from "./support/target.js";
import { podSpec, requiring } from "./support/workloads.js";

const ns = useNamespace("rotation");

const PRINT_CHANGES = `
  while :; do
    read -r now </bindings/db/password || true
    [ "$now" = "$last" ] || echo "$now"
    last=$now
    sleep 0.05
  done`;

test("how long a new password takes through three mappers into a running Pod's file", async () => {
  const source = secret("db", { password: "first" });
  const fields = mapper("JSONPath", "db", { service: ref(source) });
  const mappings = [{ name: "uri", value: "db://{{ .password }}" }];
  const uri = mapper("GoV1Template", "db", { service: ref(fields), mappings });
  const typed = mapper("TypeProvider", "db", { service: ref(uri), type: "postgresql" });
  const app = requiring("db", deployment("app", podSpec(PRINT_CHANGES)));
  await ns.apply([source, fields, uri, typed, app, binding("db", ref(typed), ref(app))]);
  await rollout(ns, "app");
  const pods = async () =>
    (await ns.list(POD)).map(({ metadata, status }) => [
      metadata.uid,
      status.containerStatuses[0].restartCount,
    ]);
  const before = await pods();
  const printed = follow("logs", "--follow", "-n", ns.name, "deployment/app");

  async function measure(name: string, count: number) {
    const seconds: number[] = [];
    for (let sample = 0; sample < count; sample++) {
      // Longer than the touches of the last rotation go on, so that none of them delivers this one.
      await sleep(6000 + Math.random() * 2000);
      const [password, start] = [`${name} ${sample}`, performance.now()];
      await ns.patch(source, { stringData: { password } });
      const line = await patiently(() => {
        const found = printed.find(({ text }) => text === password);
        expect(found).toBeDefined();
        return found!;
      });
      seconds.push((line.at - start) / 1000);
    }
    const inTime = seconds.filter((each) => each <= 2).length;
    const sorted = seconds.sort((a, b) => a - b).map((each) => each.toFixed(2));
    console.log(`${name}: ${inTime} of ${count} within 2 s. In seconds: ${sorted.join(" ")}`);
  }

  await measure("With refresh", 20);
  await home.patch({ ...DEPLOYMENT, name: `${RELEASE}-refresh` }, { spec: { replicas: 0 } });
  await patiently(async () =>
    expect(await home.list(POD, "app.kubernetes.io/component=refresh")).toEqual([]),
  );
  await measure("Without refresh", 3);
  expect(await pods()).toEqual(before);
});
