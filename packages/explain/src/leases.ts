import { LEASE_LABEL } from "@svcbind/conventions";
import { LEASES, fieldAt, NotReady, textAt, type KubeObject } from "@svcbind/kube";
import type { Inspection } from "./inspection.js";

// Allows for a laptop's clock, and for a standby that is about to take over.
const SLACK_MS = 30_000;

function isLive(lease: KubeObject, now: Date): boolean {
  const durationMs = Number(fieldAt(lease, "spec", "leaseDurationSeconds")) * 1000;
  const renewedAt = Date.parse(textAt(lease, "spec", "renewTime") ?? "");
  return (
    textAt(lease, "spec", "holderIdentity") !== undefined && now.getTime() < renewedAt + durationMs + SLACK_MS
  );
}

/** A controller that stopped with its work done leaves no sign but its Lease. Few callers may list those. */
export async function leaseWarnings({ reader, controllers }: Inspection, now: Date): Promise<string[]> {
  const warnings: string[] = [];
  for (const name of controllers) {
    const leases = await reader
      .list(LEASES, undefined, { matchLabels: { [LEASE_LABEL]: name } })
      .catch((error: unknown) => (error instanceof NotReady ? [] : Promise.reject(error)));
    if (leases.length === 0 || leases.some((lease) => isLive(lease, now))) continue;
    const where = leases.map(({ metadata }) => `${metadata.namespace}/${metadata.name}`).join(", ");
    warnings.push(`the ${name} controller seems not to be running: nobody renews its Lease (${where})`);
  }
  return warnings;
}
