import { describeRef, NotReady, type Client, type ObjectRef, type Reader } from "@svcbind/kube";
import { readBindings } from "./bindings.js";
import { exitCodeFor, PASSED_SIGNALS, runCommand } from "./command.js";
import { PrivateFolder } from "./folder.js";
import { localize, type LocalBinding } from "./localize.js";
import type { Tunnel } from "./tunnel.js";

export interface ExecRequest {
  workload: ObjectRef & { namespace: string };
  container: string | undefined;
  command: readonly string[];
  /** What the command inherits. */
  env: NodeJS.ProcessEnv;
  /** Is given each line for the user. None holds a credential. */
  say(this: void, line: string): void;
}

/** Runs a local command with a workload's bindings, and gives its exit code. Throws NotReady before it starts. */
export async function execBound(request: ExecRequest, client: Client, reader: Reader): Promise<number> {
  const { workload: ref, container, command, env, say } = request;
  const { namespace } = ref;
  const workload = await reader.get(ref);
  if (!workload)
    throw new NotReady("NotFound", `${describeRef(ref)} does not exist in namespace "${namespace}"`);
  const view = await readBindings(workload, container, reader);

  const folder = new PrivateFolder(env);
  const tunnels: Tunnel[] = [];
  const remove = (): void => folder.remove();
  const giveUp = (signal: NodeJS.Signals): never => process.exit(exitCodeFor(signal));
  process.on("exit", remove);
  for (const signal of PASSED_SIGNALS) process.on(signal, giveUp);
  try {
    const surroundings = {
      client,
      namespace,
      paths: folder.pathsFor(view),
      onTunnel: (tunnel: Tunnel) => tunnels.push(tunnel),
      say,
    };
    const bindings: LocalBinding[] = [];
    for (const binding of view.bindings) bindings.push(await localize(binding, surroundings));
    const ended = runCommand(command, folder.fill(bindings, say), say);
    for (const signal of PASSED_SIGNALS) process.off(signal, giveUp);
    return await ended;
  } finally {
    remove();
    for (const tunnel of tunnels) tunnel.close();
  }
}
