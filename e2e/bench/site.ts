import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { ControlPlane } from "@svcbind/control-plane";
import { freeAddress } from "../support/address.js";
import { readAuditLog, writeVerbs, type AuditedRequest } from "../support/audit.js";
import { crd, readManifests } from "../support/manifests.js";
import { Api } from "./api.js";
import { Controller } from "./controller.js";
import { accountOf, installManifests } from "./installation.js";
import { CLUSTER, DATABASE } from "./objects.js";

export interface SiteOptions {
  bin: string;
  /** The built checkout that is measured. */
  checkout: string;
  /** How long controllers are left alone, before their memory is read or their writes at rest are counted. */
  restSeconds: number;
  /** How long the requests of an idle installation are followed. */
  idleSeconds: number;
  /** A folder for the CPU profiles of controllers and commands. */
  profile: string | undefined;
  /** Under the shipped roles and policies, with the webhook running beside the core. */
  installed: boolean;
}

const USER = "svcbind";
const isOurs = ({ user }: AuditedRequest): boolean => user.includes(USER);

/** A fresh cluster, and the controllers that run against it. */
export class Site {
  readonly api: Api;
  readonly #controllers: Controller[] = [];

  private constructor(
    readonly plane: ControlPlane,
    readonly options: SiteOptions,
    readonly webhookAddress: string,
  ) {
    this.api = new Api(plane.url, plane.tls.ca, plane.token);
  }

  static async start(options: SiteOptions): Promise<Site> {
    const operators = [DATABASE, CLUSTER].map(({ apiVersion, kind }) => crd(apiVersion, kind));
    const crds = [...readManifests(join(options.checkout, "crds")), ...operators];
    const plane = await ControlPlane.start({ bin: options.bin, audit: true, crds });
    const site = new Site(plane, options, await freeAddress());
    if (options.installed) {
      await installManifests(plane, site.api, options.bin, site.webhookAddress);
      await site.rest();
    }
    return site;
  }

  /** Starts `svcbind run ARGS…` in a process of its own. */
  async run(...args: string[]): Promise<Controller> {
    const { installed } = this.options;
    if (installed && args[0] === "core") await this.runWebhook();
    const kubeconfig = await (installed
      ? accountOf(this.plane, this.api, args[0]!)
      : this.plane.writeKubeconfig({ user: USER, groups: ["system:masters"] }));
    const controller = new Controller(
      this.plane.workspace,
      args[0]!,
      this.#nodeArgs("run", ...args),
      kubeconfig,
    );
    this.#controllers.push(controller);
    await controller.start();
    return controller;
  }

  /** Times `svcbind ARGS…` as the administrator, from its start to its exit. Throws unless that is with 0. */
  async command(...args: string[]): Promise<{ ms: number; output: string }> {
    const options = { env: { KUBECONFIG: this.plane.kubeconfig }, maxBuffer: Infinity };
    const startedAt = performance.now();
    const { stdout } = await promisify(execFile)(process.execPath, this.#nodeArgs(...args), options);
    return { ms: performance.now() - startedAt, output: stdout };
  }

  runWebhook(): Promise<Controller> {
    return this.run("webhook", "--webhook-bind-address", this.webhookAddress, "--webhook-drain-seconds", "0");
  }

  rest(): Promise<void> {
    return sleep(this.options.restSeconds * 1000);
  }

  /** What the controllers have asked for so far, watches aside. */
  async requests(): Promise<AuditedRequest[]> {
    return (await this.requestsAndWatches()).filter(({ verb }) => verb !== "watch");
  }

  async requestsAndWatches(): Promise<AuditedRequest[]> {
    // The log trails the answers, so wait until a request of our own has reached it.
    const marker = `/version?marker=${randomUUID()}`;
    await this.api.send("GET", marker);
    for (;;) {
      await sleep(50);
      const all = await readAuditLog(this.plane.auditLog);
      if (all.some(({ uri }) => uri === marker)) return all.filter(isOurs);
    }
  }

  /** How many writes the controllers make during `act` and a rest after it. */
  async writesAfter(act: () => Promise<unknown> = async () => {}): Promise<number> {
    // A review of its own rights is sent as a create, and stores nothing.
    const isWrite = ({ verb, resource }: AuditedRequest): boolean =>
      writeVerbs.has(verb) && resource !== "selfsubjectrulesreviews";
    const before = (await this.requests()).filter(isWrite).length;
    await act();
    await this.rest();
    return (await this.requests()).filter(isWrite).length - before;
  }

  async stop(): Promise<void> {
    await Promise.all(this.#controllers.map((controller) => controller.stop()));
    this.api.close();
    await this.plane.stop();
  }

  #nodeArgs(...args: string[]): string[] {
    const { profile, checkout } = this.options;
    const profiling = profile ? ["--cpu-prof", `--cpu-prof-dir=${profile}`] : [];
    return [...profiling, join(checkout, "dist/svcbind.js"), ...args];
  }
}
