import { randomBytes } from "node:crypto";
import { BINDING_KINDS, bindingKey, findMapping, holdsOn, readRecord, recordsIn } from "@svcbind/core";
import { LiveReader } from "@svcbind/explain";
import { conditionOf, describeRef, Discovery, NotReady, StartupError } from "@svcbind/kube";
import type { Client, KubeObject, ObjectRef } from "@svcbind/kube";
import { summarise, unusable, type BindingReport, type CheckReport } from "../report.js";
import { checkJob, templateOf } from "./job.js";
import { podLabels } from "./labels.js";
import { listIfAllowed, NETWORK_POLICIES, SERVICES } from "./resources.js";
import { runJob } from "./run-job.js";
import { serviceProblem } from "./services.js";

export interface WorkloadCheck {
  client: Client;
  workload: ObjectRef & { namespace: string };
  /** The names of ServiceBindings. Default: all that the workload has. */
  bindings?: readonly string[] | undefined;
  image: string;
  /** How long the Pod may take to start and finish. */
  seconds: number;
  signal: AbortSignal;
}

/** A binding that never reached the workload is one with which the application cannot log in. */
function unboundReport(binding: KubeObject): BindingReport {
  const { name } = binding.metadata;
  const cause = `it has not reached the workload (${conditionOf(binding)?.reason ?? "it has no status"})`;
  return unusable(name, cause, `run \`svcbind explain servicebinding/${name}\``);
}

async function check({
  client,
  workload: ref,
  bindings: wanted,
  image,
  seconds,
  signal,
}: WorkloadCheck): Promise<CheckReport> {
  const { namespace } = ref;
  const reader = new LiveReader(client, new Discovery(client));
  const workload = await reader.get(ref);
  if (!workload) throw new StartupError(`there is no ${describeRef(ref)} in namespace "${namespace}"`);
  const { mapping } = await findMapping(await reader.resource(ref, namespace), reader, {
    mappingsMayBeForbidden: true,
  });
  const isWanted = (key: string): boolean => wanted?.includes(key.slice(key.indexOf("/") + 1)) ?? true;
  const template = templateOf(workload, mapping);
  // A Pod or a ReplicaSet has the record of the workload that made it.
  const record = readRecord(workload, mapping) ?? recordsIn(template.annotations)[0];
  const bound = record?.bindings.filter(({ binding }) => isWanted(binding)) ?? [];

  const lists = await Promise.all(BINDING_KINDS.map((kind) => listIfAllowed(client, kind, { namespace })));
  const unbound = lists
    .flatMap((list) => list ?? [])
    .filter((each) => holdsOn(each, workload) && isWanted(bindingKey(each)))
    .filter((each) => !bound.some(({ binding }) => binding === bindingKey(each)))
    .map(unboundReport);
  if (!record || bound.length === 0) {
    if (unbound.length > 0) return summarise(unbound);
    throw new StartupError(`${describeRef(ref)} has no binding; \`svcbind bind\` makes one`);
  }

  const [services, policies] = await Promise.all([
    client.list(SERVICES, { namespace }),
    listIfAllowed(client, NETWORK_POLICIES, { namespace }),
  ]);
  const { labels, notes } = podLabels(template.labels, services, policies ?? []);
  const name = `svcbind-check-${randomBytes(4).toString("hex")}`;
  const job = checkJob(
    { ...template, labels },
    { ...record, bindings: bound },
    { name, namespace, image, seconds },
  );
  const { bindings } = await runJob(client, job, seconds, signal);
  for (const report of bindings) {
    report.notes.push(...notes);
    if (report.failure) Object.assign(report.failure, await serviceProblem(client, namespace, report));
  }
  return summarise([...bindings, ...unbound]);
}

/** Checks a workload's bindings from a Pod like its own, with the caller's rights. Throws StartupError. */
export async function checkInCluster(request: WorkloadCheck): Promise<CheckReport> {
  try {
    return await check(request);
  } catch (error) {
    throw error instanceof NotReady ? new StartupError(error.message) : error;
  }
}
