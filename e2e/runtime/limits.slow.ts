import { beforeAll, expect, test } from "vitest";
import { CAPPED_NODE, mapperOf, RUNAWAY_INPUTS, RUNAWAYS, SOUND } from "../soak/runaways.js";
import { bundle, crd, deployment, ref, secret, useCluster } from "../support/index.js";
import type { Command, Manifest, Namespace } from "../support/index.js";

const cluster = useCluster({ crds: [crd("example.com/v1", "Database")] });
const MEBIBYTE = 1024 * 1024;
let controllers: Command;
let ns: Namespace;

beforeAll(async () => {
  controllers = cluster.start([...CAPPED_NODE, bundle, "run", "all"]);
  ns = await cluster.namespace();
  for (const input of RUNAWAY_INPUTS) await ns.create(input);
});

test.each(RUNAWAYS.map((runaway, index) => ({ ...runaway, index })))(
  "a process capped at 256 MiB refuses a $kind with $title, and keeps serving",
  async ({ index, ...runaway }) => {
    const mapper = await ns.create(mapperOf(`runaway-${index}`, runaway));
    await ns.expectNotReady(mapper, "LimitExceeded", runaway.limit);

    const sound = SOUND.find(({ kind }) => kind === runaway.kind)!;
    await ns.patch(mapper, { spec: mapperOf("", sound).spec });
    await ns.expectEntries(mapper, { out: sound.gives });
    expect(controllers.running).toBe(true);
  },
);

test("a tenant is served while another's runaway mappers are still waiting", async () => {
  const noisy = await cluster.namespace();
  const type = { apiVersion: "mapping.service.binding/v1alpha2", kind: "GoV1Template" };
  const isRefused = ({ status }: Manifest) => status?.conditions[0].reason === "LimitExceeded";
  for (let index = 0; index < 100; index++) await noisy.create(mapperOf(`runaway-${index}`, RUNAWAYS[1]!));
  for (const mapper of await noisy.list(type)) await noisy.expectNotReady(mapper, "ServiceNotFound");

  // The stored versions give the order of events, however slow the machine is.
  controllers.signal("SIGSTOP");
  await noisy.create(RUNAWAY_INPUTS[0]!);
  const sound = await ns.create(mapperOf("neighbour", SOUND[0]));
  controllers.signal("SIGCONT");
  const servedAt = Number((await ns.expectReady(sound)).metadata.resourceVersion);
  const refused = (await noisy.list(type)).filter(isRefused);
  expect(refused.filter(({ metadata }) => Number(metadata.resourceVersion) < servedAt).length).toBeLessThan(
    50,
  );
  await noisy.delete(RUNAWAY_INPUTS[0]!);
});

test("our limit on an output is the API server's own, to the byte", async () => {
  const filled = (bytes: number) => `{{ printf "%*s%*s" 1000000 "" ${bytes - 1_000_000} "" }}`;
  const largest = await ns.create(mapperOf("largest", { kind: "GoV1Template", source: filled(MEBIBYTE) }));
  const larger = await ns.create(mapperOf("larger", { kind: "GoV1Template", source: filled(MEBIBYTE + 1) }));
  await ns.expectReady(largest);
  expect((await ns.entries(largest)).out).toHaveLength(MEBIBYTE);
  await ns.expectNotReady(larger, "LimitExceeded", `${MEBIBYTE} bytes`);
  await expect(ns.create(secret("larger", { out: " ".repeat(MEBIBYTE + 1) }))).rejects.toThrow(
    `${MEBIBYTE} bytes`,
  );
});

test("an entry's name is allowed exactly if the API server takes it as a Secret's key", async () => {
  const names = ["a", "A_b-c.1", ".a", "a..b", "a..", "-", "__proto__", "k".repeat(253)];
  const refusedNames = ["", ".", "..", "..a", "a/b", "a b", "é", "a\n", "k".repeat(254)];
  const isTaken = (object: Manifest) => ns.create(object).then(Boolean, () => false);
  for (const [index, name] of [...names, ...refusedNames].entries()) {
    const mapper = mapperOf(`key-${index}`, SOUND[0]);
    mapper.spec.mappings[0].name = name;
    const taken = [await isTaken(secret(`key-${index}`, { [name]: "x" })), await isTaken(mapper)];
    expect(taken, JSON.stringify(name)).toEqual([names.includes(name), names.includes(name)]);
  }
});

test("a workload with no room for more annotations is left as it is, and its binding says why", async () => {
  const full = deployment("full");
  full.spec.template.metadata.annotations = { a: "x".repeat(256 * 1024 - 1) };
  const workload = await ns.create(full);
  const binding = await ns.create({
    apiVersion: "servicebinding.io/v1",
    kind: "ServiceBinding",
    metadata: { name: "full" },
    spec: { service: ref(RUNAWAY_INPUTS[0]!), workload: ref(workload) },
  });
  await ns.expectNotReady(binding, "WorkloadRejected", "262144 bytes");
  expect(await ns.get(workload)).toEqual(workload);
});
