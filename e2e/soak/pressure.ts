import { readFileSync } from "node:fs";
import { conditionOf, isObserved } from "@svcbind/kube";
import { ref, secret, type Manifest } from "../support/manifests.js";
import { idOf } from "./journal.js";
import { CAPPED_NODE, mapperOf, RUNAWAY_INPUTS, RUNAWAYS, SOUND } from "./runaways.js";
import { RUNAWAY_WORKLOADS } from "./runaway-workloads.js";
import { onStage, type Stage } from "./stage.js";

const CONTROLLER_OF = {
  GoV1Template: "go-template",
  HandlebarsTemplate: "handlebars",
  JSONPath: "jsonpath",
  ServiceBinding: "core",
};
const [QUIET, NOISY] = ["tenant-1", "tenant-2"];
const RUNAWAY_MAPPERS = 200;
const FLOODED_MAPPERS = 500;
const PROBES = 20;

const within = (namespace: string, object: Manifest) => ({
  ...object,
  metadata: { ...object.metadata, namespace },
});
const milliseconds = (ms: number) => `${Math.round(ms)} ms`;

/** The processor time of a process's main thread, which other load on the machine does not lengthen. */
const cpuMsOf = (pid: number | undefined) => parseInt(readFileSync(`/proc/${pid}/schedstat`, "utf8")) / 1e6;

/** Applies a mapper or a binding. Gives its Ready condition, and the time from the storing of its spec to that of its status. */
async function roundTrip(stage: Stage, mapper: Manifest) {
  let appliedAt: number | undefined;
  const { pid } = stage.replicaOf(CONTROLLER_OF[mapper.kind as keyof typeof CONTROLLER_OF]);
  const cpuBefore = cpuMsOf(pid);
  let result: { ms: number; cpuMs: number; ready: ReturnType<typeof conditionOf> } | undefined;
  stage.journal.listeners.push(({ after }) => {
    if (result || !after || idOf(after) !== idOf(mapper)) return;
    appliedAt ??= performance.now();
    // The watch can bring a large workload later than the binding that was stored after it.
    if (isObserved(after) && conditionOf(after)?.reason !== "WorkloadNotFound")
      result = {
        ms: performance.now() - appliedAt,
        cpuMs: cpuMsOf(pid) - cpuBefore,
        ready: conditionOf(after),
      };
  });
  await stage.apply(mapper);
  if (!(await stage.until(() => result !== undefined, 300_000)))
    throw new Error(`${idOf(mapper)} got no status`);
  return result!;
}

let probes = 0;

/** How long the quiet tenant waits for a new, sound mapper. */
async function probe(stage: Stage, sound: (typeof SOUND)[number]) {
  const { ms, ready } = await roundTrip(stage, within(QUIET, mapperOf(`sound-${++probes}`, sound)));
  if (ready?.status !== "True") throw new Error(`a sound ${sound.kind} is not Ready: ${ready?.message}`);
  return ms;
}

async function measureRefusals(stage: Stage, print: (line: string) => void) {
  for (const sound of SOUND) {
    const replica = stage.replicaOf(CONTROLLER_OF[sound.kind]);
    await stage.until(() => replica.isServing, Infinity);
    await probe(stage, sound);
    for (const [index, runaway] of RUNAWAYS.entries()) {
      if (runaway.kind !== sound.kind) continue;
      const { ms, cpuMs, ready } = await roundTrip(
        stage,
        within(QUIET, mapperOf(`runaway-${index}`, runaway)),
      );
      if (ready?.reason !== "LimitExceeded")
        throw new Error(`${runaway.title} gave ${JSON.stringify(ready)}`);
      print(
        `${runaway.kind}, ${runaway.title}: refused in ${milliseconds(ms)}, ${milliseconds(cpuMs)} of CPU`,
      );
      await probe(stage, sound);
    }
  }
}

/** The processor time runs from before the workload exists, since a forged annotation needs no binding to cost some. */
async function measureWorkloads(stage: Stage, print: (line: string) => void) {
  const core = stage.replicaOf("core");
  await stage.until(() => core.isServing, Infinity);
  for (const [index, { title, workload, spec, reason }] of RUNAWAY_WORKLOADS.entries()) {
    const name = `runaway-${index}`;
    const cpuBefore = cpuMsOf(core.pid);
    await stage.send("POST", { ...workload, metadata: { ...workload.metadata, namespace: NOISY, name } });
    const { ms, ready } = await roundTrip(stage, {
      apiVersion: "servicebinding.io/v1",
      kind: "ServiceBinding",
      metadata: { namespace: NOISY, name },
      spec: { service: ref(secret("db", {})), workload: { ...ref(workload), name }, ...spec },
    });
    if (ready?.reason !== reason) throw new Error(`${title} gave ${JSON.stringify(ready)}`);
    await stage.report.pause(1000);
    print(
      `ServiceBinding, ${title}: refused in ${milliseconds(ms)}, ${milliseconds(cpuMsOf(core.pid) - cpuBefore)} of CPU`,
    );
  }
}

/** Probes while `disturb` keeps the noisy tenant's mappers in the queue. */
async function measureWaits(stage: Stage, title: string, disturb: () => Promise<unknown>) {
  let isProbing = true;
  const waits: number[] = [];
  const disturbing = async () => {
    while (isProbing) await disturb().then(() => stage.report.pause(100));
  };
  const probing = async () => {
    while (waits.length < PROBES) waits.push(await probe(stage, SOUND[0]));
  };
  await Promise.all([disturbing(), probing().finally(() => (isProbing = false))]);
  waits.sort((a, b) => a - b);
  return `${title}: median ${milliseconds(waits[PROBES / 2]!)}, longest ${milliseconds(waits.at(-1)!)}`;
}

async function measureNeighbours(stage: Stage, print: (line: string) => void) {
  let version = 0;
  const rotate = () => stage.apply(within(NOISY, secret("input", { host: `db-${++version}`, port: "1" })));
  const fill = async (count: number, source: string) => {
    for (let index = 0; index < count; index++) {
      await stage.apply(within(NOISY, mapperOf(`noisy-${index}`, { kind: "GoV1Template", source })));
    }
  };

  print(await measureWaits(stage, "A new mapper, alone", async () => {}));
  await rotate();
  await fill(FLOODED_MAPPERS, SOUND[0].source);
  print(await measureWaits(stage, `Beside ${FLOODED_MAPPERS} mappers whose Secret keeps changing`, rotate));
  await fill(RUNAWAY_MAPPERS, RUNAWAYS[1]!.source);
  print(await measureWaits(stage, `Beside ${RUNAWAY_MAPPERS} runaway mappers too`, rotate));
}

/** Measures how fast capped controllers refuse runaways, and how far one tenant can hold up another. Needs Linux. */
export function measurePressure(bin: string, print: (line: string) => void) {
  const options = { bin, controllers: Object.values(CONTROLLER_OF), node: CAPPED_NODE, leaseSeconds: 15 };
  return onStage(options, async (stage) => {
    for (const name of [QUIET, NOISY])
      await stage.apply({ apiVersion: "v1", kind: "Namespace", metadata: { name } });
    for (const input of RUNAWAY_INPUTS) await stage.persist(() => stage.send("POST", within(QUIET, input)));
    await measureRefusals(stage, print);
    await measureWorkloads(stage, print);
    await measureNeighbours(stage, print);
    for (const { name, pid, terms } of stage.replicas) {
      const peak = /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))![1];
      print(
        `${name}: at most ${Math.round(Number(peak) / 1024)} MiB resident; lost its Lease ${terms - 1} times`,
      );
    }
  });
}
