import { hasStatus, type KubeObject, type Reader, type Runtime } from "@svcbind/kube";
import type { Mapper } from "../../contract/mapper.js";
import { attempt } from "../attempt.js";
import type { Evaluation } from "../evaluate.js";
import { SECRETS } from "../output/output-writer.js";
import { hasData, isOutputOf, type Output } from "../output/output.js";
import { annotationOf } from "../output/provenance.js";
import { candidateRef, candidateSecret, GATE } from "./candidate.js";
import { decideGate, type GateStep } from "./decide.js";

/** The reads and writes of candidates, for one mapper's resources. */
export class Gatekeeper {
  constructor(
    private readonly mapper: Mapper,
    private readonly runtime: Runtime,
  ) {}

  /** The resource's candidate. One can outlast every other sign of the gate, and may hold what has been revoked. */
  async candidateOf(resource: KubeObject, reader: Reader): Promise<KubeObject | undefined> {
    if (!this.#canBeGated) return undefined;
    const { value } = await attempt(() => reader.get(candidateRef(resource)));
    return value && isOutputOf(resource, value) ? value : undefined;
  }

  /** Offers a change to the gate, and says why it must wait. Undefined lets the evaluation's output be written. */
  async hold(
    resource: KubeObject,
    { output, existing, problem, withdraws, isPaused }: Evaluation,
    candidate: KubeObject | undefined,
    last: KubeObject | undefined,
  ): Promise<Exclude<GateStep, { action: "pass" }> | undefined> {
    if (!this.#isGated(resource) || !output || !existing || problem || withdraws || isPaused)
      return undefined;
    const isRepair = last !== undefined && hasData(last, output);
    if (isRepair || hasData(existing, output)) return undefined;

    const step = decideGate(output, candidate, new Date());
    if (step.action === "hold") return step;
    if (step.action === "offer" && (await this.#offer(resource, output, candidate))) return step;
    if (step.action === "pass" && step.isChecked) return undefined;
    const cause =
      step.action === "pass"
        ? "no gate answered"
        : `Secret "${candidateRef(resource).name}" cannot be written for the gate`;
    this.runtime.recordEvent(resource, {
      type: "Warning",
      reason: "GateSilent",
      message: `${cause}, so the change passed unchecked`,
    });
    return undefined;
  }

  async discard({ metadata: { namespace, name, uid } }: KubeObject): Promise<void> {
    await this.runtime.client
      .delete(SECRETS, { namespace, name, uid })
      .catch((error: unknown) => (hasStatus(error, 404) ? undefined : Promise.reject(error)));
  }

  get #canBeGated(): boolean {
    return this.mapper.role === "service" || this.mapper.role === "import";
  }

  #isGated(resource: KubeObject): boolean {
    return this.#canBeGated && annotationOf(resource, GATE.optIn) === "true";
  }

  async #offer(resource: KubeObject, output: Output, earlier: KubeObject | undefined): Promise<boolean> {
    const { client, cache } = this.runtime;
    const secret = candidateSecret(resource, output, new Date(), earlier);
    try {
      cache.observe(await (earlier ? client.replace(SECRETS, secret) : client.create(SECRETS, secret)));
      return true;
    } catch (error) {
      if (hasStatus(error, 400, 403, 413, 422)) return false;
      // A name that is taken means a cache that lags, unless the Secret is a stranger's.
      const taken = hasStatus(error, 409) && (await client.find(SECRETS, secret.metadata));
      if (taken && !isOutputOf(resource, taken)) return false;
      throw error;
    }
  }
}
