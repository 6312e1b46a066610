import { lookAround, planUnbinding, removeAll } from "@svcbind/bind";
import { printable } from "@svcbind/conventions";
import { unbindAll } from "@svcbind/core";
import { describeRef } from "@svcbind/kube";
import { isDryRun, type DryRunFlags } from "../output-flag.js";
import { label, pairingOf, withSession, type PairingFlags } from "./pairing.js";

export interface UnbindFlags extends Omit<PairingFlags, "namespace">, DryRunFlags {
  namespace?: string[];
  all?: boolean;
  allNamespaces?: boolean;
  probeSeconds?: number;
  timeout: number;
}

export function unbindOne(
  args: [string, string | undefined],
  given: UnbindFlags,
  env: NodeJS.ProcessEnv,
): Promise<void> {
  const flags = { ...given, namespace: given.namespace?.[0] };
  return withSession(flags, env, async (session, namespace) => {
    const pairing = await pairingOf(args, flags, session, namespace);
    const plan = await planUnbinding(pairing, await lookAround(session));
    if (isDryRun(flags)) {
      for (const object of [plan.binding ?? [], plan.mappers].flat())
        console.log(`${label(object)} would be deleted`);
    } else {
      for await (const step of removeAll(session, pairing, plan, AbortSignal.timeout(flags.timeout * 1000))) {
        if ("deleted" in step) console.log(`${label(step.deleted)} deleted`);
        else {
          const readers = step.readers.map(label).join(", ");
          console.error(
            `svcbind: ${label(step.kept)} stays, since its Secret is still read by ${readers}; run this again once that has rolled out`,
          );
          process.exitCode = 1;
        }
      }
    }
    for (const { mapper, because } of plan.kept)
      console.log(`${label(mapper)} stays, since ${printable(because)}`);
  });
}

export function unbindEverything(flags: UnbindFlags, env: NodeJS.ProcessEnv): Promise<void> {
  return withSession({ ...flags, namespace: undefined }, env, async ({ client }, current) => {
    const namespaces = flags.allNamespaces ? [] : (flags.namespace ?? [current]);
    const dryRun = isDryRun(flags);
    const verb = dryRun ? "would unbind" : "unbound";
    let count = 0;
    for await (const result of unbindAll(client, { namespaces, dryRun, probeSeconds: flags.probeSeconds })) {
      const { workload } = result;
      const what = workload && `${describeRef(workload)} in ${workload.namespace}`;
      if ("failure" in result) {
        console.error(`svcbind: ${what ? `${what} stays bound: ` : ""}${result.failure}`);
        process.exitCode = 1;
      } else {
        const names = result.bindings.map((key) => JSON.stringify(key.slice(key.indexOf("/") + 1)));
        console.log(`${verb} ${what}${names.length > 0 ? ` from ${names.join(", ")}` : ""}`);
        count++;
      }
    }
    const scope =
      flags.namespace || flags.allNamespaces ? "" : ` in namespace ${current}; -A means all namespaces`;
    console.log(`${verb} ${count} ${count === 1 ? "workload" : "workloads"}${scope}`);
  });
}
