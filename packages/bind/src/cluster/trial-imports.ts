import { randomBytes } from "node:crypto";
import { StartupError, type KubeObject } from "@svcbind/kube";
import { IMPORT } from "../kinds.js";
import { planBinding, type BindPlan } from "../plan/plan.js";
import { manifest } from "../plan/resources.js";
import type { BindRequest } from "../request.js";
import { readinessOf } from "./apply.js";
import { lookAround, type Session } from "./session.js";

/**
 * Plans a binding. A caller who may not read the service's namespace learns what its exports are of by importing
 * them for a moment, which gives them nothing that they have not been granted. With no `signal`, nothing is written.
 */
export async function planInCluster(
  session: Session,
  request: BindRequest,
  signal?: AbortSignal,
): Promise<BindPlan> {
  const first = await planBinding(request, await lookAround(session), signal !== undefined);
  if (!("unknownExports" in first)) return first;

  const { client, discovery } = session;
  const resource = await discovery.resolve(IMPORT);
  const trials: KubeObject[] = [];
  try {
    for (const name of first.unknownExports) {
      const place = { namespace: request.namespace, name: `svcbind-trial-${randomBytes(4).toString("hex")}` };
      trials.push(
        await client.create(
          resource,
          manifest(IMPORT, place, { from: { namespace: request.service.namespace, name } }),
        ),
      );
    }
    const verdicts = await Promise.all(trials.map((trial) => readinessOf(session, trial, false, signal!)));
    if (verdicts.includes(undefined))
      throw new StartupError(
        `no controller said what namespace ${request.service.namespace} exports; see that the mapper sharing runs`,
      );
    return (await planBinding(request, await lookAround(session))) as BindPlan;
  } finally {
    await Promise.all(
      trials.map(({ metadata: { namespace, name } }) => client.delete(resource, { namespace, name })),
    );
  }
}
