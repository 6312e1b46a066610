import { NotReady, type Entries } from "@svcbind/mapper-sdk";
import type { Facts } from "@svcbind/service-model";

/** An authority's Secret that goes for a moment must not turn verification off in every consumer. */
export function refuseDowngrade(previous: Entries | undefined, facts: Facts | undefined): void {
  const hasVerified = previous?.has("ca.crt") && previous.has("tls-mode");
  if (!hasVerified || facts?.tls !== "require" || facts.authority !== undefined) return;
  throw new NotReady("EntryNotFound", {
    cause: "the server's authority is gone while its TLS is still on, so the last good Secret stays",
    fix: `restore the authority or, to go on without verifying the server, delete ${previous?.origin}`,
  });
}
