import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { ControlPlane } from "@svcbind/control-plane";
import { connect } from "@svcbind/conventions";
import { Client, ConnectionError, Discovery, hasStatus, NotReady, resourcePath } from "@svcbind/kube";
import { freeAddress } from "../support/address.js";
import { readManifests, type Manifest } from "../support/manifests.js";
import { Journal, STORE_AS_JSON } from "./journal.js";
import { Proxy } from "./proxy.js";
import { Replica } from "./replica.js";
import { Report } from "./report.js";
import { OPERATOR_CRDS, OPERATOR_ROLE } from "./world/operator.js";

const CHECKOUT = fileURLToPath(new URL("../..", import.meta.url));

export interface StageOptions {
  /** The folder of Kubernetes binaries. */
  bin: string;
  /** Without it, there is no leader election. */
  leaseSeconds?: number;
  /** Default: all. */
  controllers?: readonly string[];
  /** A built checkout of an earlier release, which runs until `upgrade`. */
  release?: string;
  /** The kinds whose objects the users rewrite. Default: all. */
  only?: readonly string[] | undefined;
  /** The command that starts Node for a controller. */
  node?: readonly [string, ...string[]];
}

const HOME = "svcbind-system";

export const leaseOf = (controller: string) => ({
  apiVersion: "coordination.k8s.io/v1",
  kind: "Lease",
  metadata: { namespace: HOME, name: `svcbind-${controller}` },
});

// A compaction expires only the watches that go past the API server's own cache.
const UNCACHED = "--watch-cache-sizes=secrets#0,configmaps#0,deployments.apps#0";

// The other admission policies stay out, or they would hide a controller's attempt on a stranger's Secret.
const INSTALLED = /^(Namespace|ServiceAccount|Secret|MutatingWebhookConfiguration|(Cluster)?Role(Binding)?)$/;
const isInstalled = ({ kind, metadata }: Manifest) =>
  INSTALLED.test(kind) || metadata?.name === "svcbind-core-requires";

/** A failure that one of the faults can cause. */
export const isPassing = (error: unknown): boolean =>
  error instanceof ConnectionError ||
  error instanceof NotReady ||
  hasStatus(error, 404, 405, 409, 429, 500, 503, 504) ||
  (hasStatus(error, 403) && error.message.includes("is terminating"));

/** A control plane with svcbind installed, and each controller in its own process, behind the proxy. */
export class Stage {
  readonly report = new Report();
  readonly replicas = new Set<Replica>();
  plane!: ControlPlane;
  proxy!: Proxy;
  journal!: Journal;
  client!: Client;
  /** The CRD of exports has been deleted since the last rest, so imports wait for an absent export to be put back. */
  areExportsAwaited = false;
  #discovery!: Discovery;
  readonly #kubeconfigs = new Map<string, string>();

  #checkout: string;
  #shipped: Manifest[];
  #webhookAddress = "";

  constructor(readonly options: StageOptions) {
    this.#checkout = options.release ?? CHECKOUT;
    this.#shipped = readManifests(join(this.#checkout, "manifests"));
  }

  get crds() {
    return [...this.#shipped.filter(({ kind }) => kind === "CustomResourceDefinition"), ...OPERATOR_CRDS];
  }

  get grants() {
    return this.#shipped.filter(
      ({ kind, subjects }) => kind.endsWith("RoleBinding") && subjects[0].kind === "ServiceAccount",
    );
  }

  get controllers(): readonly string[] {
    const deployments = this.#shipped.filter(({ kind }) => kind === "Deployment");
    return (
      this.options.controllers ?? deployments.map(({ metadata }) => metadata.name.replace("svcbind-", ""))
    );
  }

  /** Whether the cluster has this kind. An earlier release lacks some. */
  serves({ apiVersion, kind }: { apiVersion: string; kind: string }) {
    return !apiVersion.startsWith("mapping.") || this.crds.some(({ spec }) => spec.names.kind === kind);
  }

  /** Switches to this checkout as `helm upgrade` would: the CRDs and roles, and then each controller. */
  async upgrade() {
    this.#checkout = CHECKOUT;
    this.#shipped = readManifests(join(CHECKOUT, "manifests"));
    for (const crd of this.crds) await this.persist(() => this.apply(crd));
    await this.#install();
  }

  async start() {
    const apiServerFlags = [STORE_AS_JSON, UNCACHED];
    this.plane = await ControlPlane.start({ bin: this.options.bin, crds: this.crds, apiServerFlags });
    this.client = new Client(connect({ kubeconfig: this.plane.kubeconfig }));
    this.#discovery = new Discovery(this.client);
    this.proxy = new Proxy(this.plane);
    this.journal = new Journal(this.plane, this.report);
    await this.journal.start();

    this.#webhookAddress = await freeAddress();
    await this.#install();
  }

  async #install() {
    const objects = structuredClone([...this.#shipped.filter(isInstalled), OPERATOR_ROLE]);
    objects.sort((a, b) => Number(b.kind === "Namespace") - Number(a.kind === "Namespace"));
    for (const object of objects) {
      if (object.webhooks) object.webhooks[0].clientConfig = { url: `https://${this.#webhookAddress}` };
      await this.persist(() => this.apply(object));
    }

    for (const name of this.controllers) {
      const path = `/api/v1/namespaces/${HOME}/serviceaccounts/svcbind-${name}/token`;
      const body = { spec: { expirationSeconds: 7 * 86_400 } };
      const { status } = await this.client.request<Manifest>("POST", path, { body });
      const earlier = this.replicaOf(name);
      if (earlier) await this.retire(earlier, "SIGTERM");
      else {
        const access = { server: await this.proxy.listen(name), namespace: HOME };
        this.#kubeconfigs.set(name, await this.plane.writeKubeconfig({ token: status.token }, access));
      }
      this.addReplica(name);
    }
  }

  async stop() {
    await this.report.close();
    await Promise.all([...this.replicas].map((replica) => this.retire(replica)));
    this.proxy?.close();
    this.client?.connection.close();
    await this.plane?.stop();
  }

  addReplica(name: string, { ignoresLease = false } = {}) {
    const { leaseSeconds, node = [process.execPath] } = this.options;
    const flags = [`--kubeconfig=${this.#kubeconfigs.get(name)}`];
    if (leaseSeconds && !ignoresLease) flags.push("--leader-elect", `--lease-duration=${leaseSeconds}`);
    if (name === "webhook")
      flags.push(`--webhook-bind-address=${this.#webhookAddress}`, "--webhook-drain-seconds=0");
    const replica = new Replica(
      name,
      [...node, join(this.#checkout, "dist/svcbind.js")],
      flags,
      this.plane.workspace,
      this.report,
    );
    this.replicas.add(replica);
    return replica;
  }

  /** Runs `svcbind ARGS…` as the administrator. */
  async command(...args: string[]) {
    let output = "";
    const { workspace, kubeconfig } = this.plane;
    const program = workspace.run(process.execPath, [join(this.#checkout, "dist/svcbind.js"), ...args], {
      env: { KUBECONFIG: kubeconfig },
      onOutput: (text) => (output += text),
    });
    const { code } = await program.exited;
    this.report.searchForCanary(`the output of svcbind ${args[0]}`, output);
    return { code, output };
  }

  replicaOf(name: string) {
    return [...this.replicas].find((replica) => replica.name === name)!;
  }

  retire(replica: Replica, signal?: NodeJS.Signals) {
    this.replicas.delete(replica);
    return replica.retire(signal);
  }

  /** A request about an object, as the administrator, and under a field manager that is not svcbind's. */
  async send(method: string, object: Manifest, body: object = object, contentType?: string) {
    const { namespace, name } = object.metadata;
    const resource = await this.#discovery.resolve(object);
    const path =
      method === "POST" ? resourcePath(resource, namespace) : resourcePath(resource, namespace, name);
    const query = { fieldManager: "user", force: contentType?.includes("apply") ? "true" : undefined };
    return this.client.request<Manifest>(method, path, { query, body, contentType });
  }

  apply(object: Manifest) {
    return this.send("PATCH", object, object, "application/apply-patch+yaml");
  }

  async delete(object: Manifest) {
    await this.send("DELETE", object, {}).catch((error) => hasStatus(error, 404) || Promise.reject(error));
  }

  /** Tries until the faults let it through. */
  async persist<T>(attempt: () => Promise<T>, mayRetry = isPassing): Promise<T> {
    for (let tries = 1; ; tries++) {
      try {
        return await attempt();
      } catch (error) {
        if (!mayRetry(error) || tries === 1000) throw error;
        await this.report.pause(250);
      }
    }
  }

  /** Tells whether the condition came to hold in time. */
  async until(condition: () => boolean | Promise<boolean>, withinMs: number, everyMs = 200) {
    const deadline = performance.now() + withinMs;
    while (!(await condition())) {
      if (performance.now() > deadline) return false;
      await this.report.pause(everyMs);
    }
    return true;
  }
}

/** Runs a scenario on a fresh stage. A failure's message says where its timeline is. */
export async function onStage<T>(options: StageOptions, scenario: (stage: Stage) => Promise<T>) {
  const stage = new Stage(options);
  try {
    await stage.start();
    const result = await scenario(stage);
    await stage.journal.catchUp();
    stage.report.signal.throwIfAborted();
    return result;
  } catch (error) {
    stage.report.fail(error);
    const first = stage.report.signal.reason as Error;
    first.message += `\nEvery change, fault, stored write and log line is in ${stage.report.path}`;
    throw first;
  } finally {
    await stage.stop();
  }
}
