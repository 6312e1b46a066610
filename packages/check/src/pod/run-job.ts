import { setTimeout as sleep } from "node:timers/promises";
import { ApiError, fieldAt, hasStatus, resourcePath, StartupError, textAt } from "@svcbind/kube";
import type { Client, KubeObject } from "@svcbind/kube";
import { checkReportSchema, type CheckReport } from "../report.js";
import { CHECK_LABEL, CONTAINER } from "./job.js";
import { EVENTS, JOBS, listIfAllowed, PODS } from "./resources.js";

const POLL_MS = 250;
const POLLS_BETWEEN_EVENTS = 8;
const REMOVAL_MS = 30_000;
const NO_IMAGE = ["ErrImagePull", "ImagePullBackOff", "ErrImageNeverPull", "InvalidImageName"];
const IMAGE_FIX = "give this version's image with --image or SVCBIND_IMAGE";

const podsOf = (client: Client, { metadata: { namespace, name } }: KubeObject): Promise<KubeObject[]> =>
  client.list(PODS, { namespace, labelSelector: `${CHECK_LABEL}=${name}` });

function stateOf(pod: KubeObject | undefined): unknown {
  const statuses = (fieldAt(pod, "status", "containerStatuses") ?? []) as { name: string; state?: unknown }[];
  return statuses.find(({ name }) => name === CONTAINER)?.state;
}

async function lastWarning(client: Client, { metadata }: KubeObject): Promise<string | undefined> {
  const fieldSelector = `involvedObject.name=${metadata.name},type=Warning`;
  const events = await listIfAllowed(client, EVENTS, { namespace: metadata.namespace, fieldSelector });
  return textAt(events?.at(-1), "message");
}

/** Waits for the check's container, and not the Pod, which a mesh's proxy may keep running. */
async function finishedPod(
  client: Client,
  job: KubeObject,
  seconds: number,
  signal: AbortSignal,
): Promise<KubeObject> {
  const deadline = Date.now() + seconds * 1000;
  for (let polls = 1; ; polls++) {
    const [pod] = await podsOf(client, job);
    const state = stateOf(pod);
    if (pod && fieldAt(state, "terminated")) return pod;
    if (NO_IMAGE.includes(textAt(state, "waiting", "reason") ?? ""))
      throw new StartupError(
        `the check's Pod has no image: ${textAt(state, "waiting", "message")}; ${IMAGE_FIX}`,
      );
    const refusal = !pod && polls % POLLS_BETWEEN_EVENTS === 0 && (await lastWarning(client, job));
    if (refusal) throw new StartupError(`the cluster refused the check's Pod: ${refusal}`);
    if (Date.now() > deadline) {
      const why = (await lastWarning(client, pod ?? job)) ?? "give it longer with --timeout";
      throw new StartupError(`the check's Pod did not finish in ${seconds} s: ${why}`);
    }
    await sleep(POLL_MS, undefined, { signal });
  }
}

async function reportOf(client: Client, pod: KubeObject): Promise<CheckReport> {
  const { namespace, name } = pod.metadata;
  const path = resourcePath(PODS, namespace, name, "log");
  const log = await client.request("GET", path, { query: { container: CONTAINER } }).catch(notJson);
  const report = checkReportSchema.safeParse(log).data;
  if (report) return report;
  const ended = fieldAt(stateOf(pod), "terminated");
  const said = textAt(ended, "message")?.trim() ?? textAt(ended, "reason");
  throw new StartupError(`the check's Pod gave no report: ${said}; ${IMAGE_FIX}`);
}

/** The log of an image that lacks this command is not JSON, which the client takes for a broken answer. */
function notJson(error: unknown): undefined {
  if (error instanceof ApiError) throw error;
  return undefined;
}

async function remove(client: Client, job: KubeObject): Promise<void> {
  try {
    await client.delete(JOBS, job.metadata);
  } catch (error) {
    if (hasStatus(error, 404)) return;
    throw error;
  }
  const deadline = Date.now() + REMOVAL_MS;
  while (Date.now() < deadline && (await podsOf(client, job)).length > 0) await sleep(POLL_MS);
}

/** Runs the Job, and removes it and its Pod however that ends. `signal` cuts the wait short. */
export async function runJob(
  client: Client,
  job: KubeObject,
  seconds: number,
  signal: AbortSignal,
): Promise<CheckReport> {
  signal.throwIfAborted();
  await client.create(JOBS, job);
  try {
    return await reportOf(client, await finishedPod(client, job, seconds, signal));
  } finally {
    await remove(client, job);
  }
}
