import { checkBindings, loginsInChild } from "@svcbind/check";
import { gateController, gateManifests } from "@svcbind/check/gate";
import { runWithFlags, type RunFlags } from "@svcbind/conventions";
import { stringify } from "yaml";
import { defaultImage } from "../check/image.js";
import { withCluster } from "../cluster.js";

export interface GateFlags extends Omit<RunFlags, "namespace"> {
  namespace?: string;
  manifests?: boolean;
  image?: string;
}

// Each login is a process of its own.
const WORKERS = 4;
// Two logins must fit into the 30 s for which a mapper waits.
const PATIENCE_MS = 10_000;

export async function printManifests(flags: GateFlags, env: NodeJS.ProcessEnv): Promise<void> {
  const { namespace: given, image } = flags;
  const objects =
    given && image
      ? gateManifests(given, image)
      : await withCluster(flags, env, async (client, namespace) =>
          gateManifests(namespace, image ?? (await defaultImage(client))),
        );
  process.stdout.write(
    objects.map((object) => `---\n${stringify(object, { aliasDuplicateObjects: false })}`).join(""),
  );
}

export async function runGate(flags: GateFlags, env: NodeJS.ProcessEnv): Promise<void> {
  const namespace = await withCluster(flags, env, async (_, own) => own);
  const gate = gateController(
    namespace,
    async (binding) => (await checkBindings([binding], loginsInChild(env, PATIENCE_MS)))[0]!,
  );
  await runWithFlags(
    [gate],
    { ...flags, namespace: [namespace], workers: WORKERS, leaseDuration: 15, logLevel: "info" },
    env,
  );
}
