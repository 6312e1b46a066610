import { appendFileSync } from "node:fs";
import { join } from "node:path";
import type { ControlPlane, Program } from "@svcbind/control-plane";
import { connect, toCrd } from "@svcbind/conventions";
import { Client, conditionOf, Discovery, isObserved, SECRET, type KubeObject } from "@svcbind/kube";
import { ALL, COMPONENTS } from "../catalog.js";
import { NAMESPACE, serviceCrds } from "./example.js";

/** The arguments that make Node run this command again. */
export const SELF = [...process.execArgv, ...process.argv.slice(1, 2)];

export async function demoCrds(): Promise<KubeObject[]> {
  const components = await Promise.all(ALL.flatMap((name) => COMPONENTS[name]?.() ?? []));
  return [...serviceCrds, ...components.flatMap(({ kinds }) => kinds.map(toCrd))];
}

/** The demo's view of its control plane, with `svcbind run all` beside it as a user would start it. */
export class DemoCluster {
  readonly client: Client;
  readonly controllers: Program;
  readonly logFile: string;
  readonly #discovery: Discovery;

  constructor(readonly plane: ControlPlane) {
    this.client = new Client(connect({ kubeconfig: plane.kubeconfig }));
    this.#discovery = new Discovery(this.client);
    this.logFile = join(plane.workspace.path, "controllers.log");
    this.controllers = plane.workspace.run(process.execPath, [...SELF, "run", "all"], {
      name: "svcbind run all",
      env: plane.env,
      onOutput: (text) => appendFileSync(this.logFile, text),
    });
  }

  /** Runs this command against the cluster, and gives what it prints. Throws if it fails. */
  async svcbind(...args: string[]): Promise<string> {
    let printed = "";
    const options = {
      name: `svcbind ${args[0]}`,
      env: this.plane.env,
      onOutput: (text: string) => void (printed += text),
    };
    const command = this.plane.workspace.run(process.execPath, [...SELF, ...args], options);
    if ((await command.exited).code !== 0) throw command.failure("failed");
    return printed;
  }

  async create(object: KubeObject): Promise<KubeObject> {
    return this.client.create(await this.#discovery.resolve(object), object);
  }

  async get(object: KubeObject): Promise<KubeObject> {
    return this.client.get(await this.#discovery.resolve(object), object.metadata);
  }

  async patch(object: KubeObject, patch: Record<string, unknown>): Promise<KubeObject> {
    return this.client.patch(await this.#discovery.resolve(object), object.metadata, patch);
  }

  /** A Secret's entries, decoded. */
  async entries(name: string): Promise<Map<string, string>> {
    const { data = {} } = await this.get({ ...SECRET, metadata: { namespace: NAMESPACE, name } });
    const encoded = Object.entries(data as Record<string, string>);
    return new Map(encoded.map(([key, value]) => [key, Buffer.from(value, "base64").toString()]));
  }

  /** Waits until the object is Ready and passes `also`. Fails with the controllers' log if they exit first. */
  async whenReady(object: KubeObject, also: (live: KubeObject) => boolean = () => true): Promise<KubeObject> {
    let live = object;
    await this.controllers.until(async () => {
      live = await this.get(object);
      return isObserved(live) && conditionOf(live)?.status === "True" && also(live);
    });
    return live;
  }
}
