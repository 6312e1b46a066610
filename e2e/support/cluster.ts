import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { ControlPlane, type ControlPlaneOptions, type Identity } from "@svcbind/control-plane";
import { connect } from "@svcbind/conventions";
import { Client, Discovery } from "@svcbind/kube";
import { afterAll, beforeAll, beforeEach, expect, inject, onTestFinished, TestRunner } from "vitest";
import { readAuditLog, writeVerbs } from "./audit.js";
import { bundle, Command, root, type CommandOptions } from "./command.js";
import { readManifests, type Manifest } from "./manifests.js";
import { eventually, Namespace } from "./namespace.js";

export interface ClusterOptions extends Pick<ControlPlaneOptions, "apiServerFlags"> {
  /** Which folders of crds/ to install. Default: all. */
  crdFolders?: readonly string[];
  /** Further CRDs, as `crd()` makes them. */
  crds?: readonly Manifest[];
  /** Arguments of one `svcbind run` that serves the whole file, as the administrator `svcbind`. */
  controllers?: readonly string[];
}

export interface RunOptions extends CommandOptions {
  kubeconfig?: string;
}

export class Cluster {
  plane!: ControlPlane;
  client!: Client;
  discovery!: Discovery;
  /** The process that `controllers` asked for. */
  controllers!: Command;
  readonly #started = new Set<Command>();
  #namespaces = 0;

  async setUp({ crdFolders = ["."], crds = [], controllers, apiServerFlags }: ClusterOptions) {
    const folders = crdFolders.map((folder) => join(root, "crds", folder));
    const all = [...folders.filter(existsSync).flatMap(readManifests), ...crds];
    this.plane = await ControlPlane.start({
      bin: inject("binaries").bin,
      audit: true,
      crds: all,
      apiServerFlags,
    });
    this.client = new Client(connect({ kubeconfig: this.plane.kubeconfig }));
    this.discovery = new Discovery(this.client);
    await this.#discover(all);
    if (controllers) this.controllers = await this.run(controllers);
  }

  async tearDown() {
    this.client?.connection.close();
    await this.plane?.stop();
  }

  /** A fresh namespace. */
  async namespace(name = `test-${++this.#namespaces}`) {
    const namespace = this.in(name);
    await namespace.create({ apiVersion: "v1", kind: "Namespace", metadata: { name } });
    return namespace;
  }

  /** A namespace that exists, as the administrator or through another kubeconfig. */
  in(name: string, kubeconfig?: string) {
    return new Namespace(
      name,
      kubeconfig ? new Client(connect({ kubeconfig })) : this.client,
      this.discovery,
    );
  }

  /** Installs CRDs in the middle of a test. If they will own objects, restart the controller manager too. */
  async installCrds(...crds: Manifest[]) {
    await this.plane.installCrds(crds);
    await this.#discover(crds);
  }

  kubectl(args: readonly string[], options?: RunOptions) {
    return this.start([join(inject("binaries").bin, "kubectl"), ...args], options).result();
  }

  helm(args: readonly string[], options?: RunOptions) {
    return this.start([inject("binaries").helm, ...args], options).result();
  }

  /** Runs the bundled command once. */
  svcbind(args: readonly string[], options?: RunOptions) {
    return this.start([process.execPath, bundle, ...args], options).result();
  }

  /** Starts `svcbind run ARGS…`, by default as the administrator `svcbind`, and waits for a first "started". */
  async run(args: readonly string[], options: RunOptions = {}) {
    const kubeconfig =
      options.kubeconfig ?? (await this.kubeconfigFor({ user: "svcbind", groups: ["system:masters"] }));
    const command = this.start([process.execPath, bundle, "run", ...args], { ...options, kubeconfig });
    await command.expectLog('"msg":"started"');
    return command;
  }

  /** Starts any program, from the repository's root. It ends with the test that started it, or else the file. */
  start(
    argv: readonly [string, ...string[]],
    { kubeconfig = this.plane.kubeconfig, ...options }: RunOptions = {},
  ) {
    const env = { ...this.plane.env, KUBECONFIG: kubeconfig, ...options.env };
    const command = new Command(this.plane.workspace, argv, { cwd: root, ...options, env });
    this.#started.add(command);
    // Among concurrent tests, the current one may be another than the caller.
    const test = TestRunner.getCurrentTest();
    if (test && !test.concurrent) onTestFinished(() => command.kill().then(() => {}));
    return command;
  }

  kubeconfigFor(identity: Identity, options?: { namespace?: string; server?: string }) {
    return this.plane.writeKubeconfig(identity, options);
  }

  /** A kubeconfig for a ServiceAccount, which is created if need be. */
  async serviceAccount(namespace: string, name: string, { server }: { server?: string } = {}) {
    await this.in(namespace).apply({ apiVersion: "v1", kind: "ServiceAccount", metadata: { name } });
    const { status } = await this.client.request<Manifest>(
      "POST",
      `/api/v1/namespaces/${namespace}/serviceaccounts/${name}/token`,
      { body: { spec: { expirationSeconds: 86_400 } } },
    );
    return this.kubeconfigFor({ token: status.token }, { namespace, server });
  }

  /** All that a user has asked for so far. A ServiceAccount is `system:serviceaccount:NAMESPACE:NAME`. */
  async requests(user: string) {
    // The log trails the answers, so wait until a request of our own has reached it.
    const marker = `/version?marker=${randomUUID()}`;
    await this.client.request("GET", marker);
    return eventually(async () => {
      const requests = await readAuditLog(this.plane.auditLog);
      expect(requests.some(({ uri }) => uri === marker)).toBe(true);
      return requests.filter((request) => request.user === user);
    });
  }

  /** A user's write requests, refused ones included. */
  async writes(user: string, namespace?: string) {
    const writes = (await this.requests(user)).filter(({ verb }) => writeVerbs.has(verb));
    return writes.filter((write) => namespace === undefined || write.namespace === namespace);
  }

  /** Gives a function that prints what programs have logged since this call. */
  markLogs() {
    const marks = new Map([...this.#started].map((command) => [command, command.logs.length]));
    return () => {
      for (const command of this.#started) {
        const news = command.logs.slice(marks.get(command) ?? 0).slice(-4000);
        if (news) console.error(`--- ${command.argv.slice(1).join(" ")}\n${news}`);
      }
    };
  }

  // Discovery trails a CRD's Established condition.
  async #discover(crds: readonly Manifest[]) {
    for (const { spec } of crds) {
      const { name } = spec.versions.find((version: { served: boolean }) => version.served);
      const type = { apiVersion: `${spec.group}/${name}`, kind: spec.names.kind };
      this.discovery.forget(type);
      await eventually(() => this.discovery.resolve(type));
    }
  }
}

/** One control plane for the whole test file. Call it at the top of the file. */
export function useCluster(options: ClusterOptions = {}) {
  const cluster = new Cluster();
  beforeAll(() => cluster.setUp(options));
  beforeEach(({ onTestFailed }) => onTestFailed(cluster.markLogs()));
  afterAll(() => cluster.tearDown());
  return cluster;
}
