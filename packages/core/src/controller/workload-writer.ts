import {
  ApiError,
  groupResource,
  hasStatus,
  type Client,
  type KubeObject,
  type Resource,
} from "@svcbind/kube";
import type { Plan } from "../binding/plan.js";
import { GRANT_HINT } from "../install/roles.js";
import { problemOf, type Problem } from "../problem.js";
import { patchWorkload, quoteRefusal } from "./patch-workload.js";
import { isPatchAllowed } from "./patchable-kinds.js";
import { failAll, type Written } from "./workload-step.js";

/** Writes one version of one workload. */
export class WorkloadWriter {
  constructor(
    private readonly client: Client,
    private readonly resource: Resource,
    private readonly workload: KubeObject,
    /** A server error is passing at first, and is reported once it has lasted. */
    private readonly reportsServerErrors: boolean,
  ) {}

  /** Sends the plan. If the server refuses it, sends the part that it will take. */
  async write(plan: Plan, replan: (held: Written["held"]) => Plan): Promise<Written> {
    const first = await this.#send(plan);
    if ("answer" in first) return { plan, ...first, held: new Map() };

    const { refusal } = first;
    const held = new Map(plan.changed.map((key) => [key, refusal]));
    if (held.size > 1 && refusal.reason === "WorkloadRejected") {
      // Dry runs find the bindings at fault, and the others still go in with one rollout.
      for (const key of plan.changed) {
        held.delete(key);
        const trial = await this.#send(replan(held), true);
        if ("refusal" in trial) held.set(key, trial.refusal);
      }
    }
    const rest = replan(held);
    if (rest.patch.length === 0) return { plan: rest, refusal, held };
    const second = plan.changed.length > 0 ? await this.#send(rest) : first;
    return { plan: "answer" in second ? rest : failAll(rest, second.refusal), refusal, ...second, held };
  }

  async #send(plan: Plan, dryRun = false): Promise<{ answer: KubeObject } | { refusal: Problem }> {
    const { client, resource, workload } = this;
    try {
      return { answer: await patchWorkload(client, resource, workload, plan.patch, { dryRun }) };
    } catch (error) {
      const isLasting = error instanceof ApiError && error.status >= 500 && this.reportsServerErrors;
      if (!isLasting && !hasStatus(error, 400, 403, 405, 413, 422)) throw error;
      // An admission policy can answer 403 too.
      const { namespace, name } = workload.metadata;
      if (error.status === 403 && !(await isPatchAllowed(client, resource, namespace, name))) {
        return {
          refusal: problemOf(
            "Forbidden",
            `the controller may not patch ${groupResource(resource)}`,
            GRANT_HINT,
          ),
        };
      }
      // A patch that does not fit a later version is refused before the versions are compared.
      const live = await client.get(resource, workload.metadata);
      if (live.metadata.resourceVersion !== workload.metadata.resourceVersion) {
        throw new ApiError(409, "Conflict", "the workload has changed since it was read");
      }
      const reason = isLasting ? "ApiUnavailable" : "WorkloadRejected";
      return { refusal: { reason, message: `the API server refused the change: ${quoteRefusal(error)}` } };
    }
  }
}
