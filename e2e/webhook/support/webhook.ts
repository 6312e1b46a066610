import { once } from "node:events";
import { request } from "node:https";
import { text } from "node:stream/consumers";
import { connect } from "node:tls";
import { resourcePath } from "@svcbind/kube";
import { expect, onTestFinished } from "vitest";
import {
  WEBHOOK_READ_RULES,
  webhookConfiguration,
  webhookConfigurationRules,
  webhookSecret,
  webhookSecretRules,
} from "../../../packages/core/src/install/webhook-objects.js";
import { expectRight, mountPaths, podSpecOf, roleBinding } from "../../core/support/bindings.js";
import { freeAddress } from "../../support/address.js";
import { bundle, eventually, type Cluster, type Manifest, type Namespace } from "../../support/index.js";

export const unusedPort = async () => Number((await freeAddress()).split(":")[1]);

export function job(name: string, labels: object = {}): Manifest {
  const spec = { restartPolicy: "Never", containers: [{ name: "app", image: "example.com/app:1" }] };
  return { apiVersion: "batch/v1", kind: "Job", metadata: { name, labels }, spec: { template: { spec } } };
}

/** The certificate that a port serves, in PEM. With `ca`, it must be signed by one of those. */
export async function servedCertificate(port: number, ca?: string) {
  const socket = connect({ host: "127.0.0.1", port, ca, rejectUnauthorized: ca !== undefined });
  await once(socket, "secureConnect");
  const pem = socket.getPeerX509Certificate()!.toString();
  socket.destroy();
  return pem;
}

export async function post(port: number, body: string, headers = {}) {
  const sent = request({
    host: "127.0.0.1",
    port,
    method: "POST",
    headers,
    rejectUnauthorized: false,
    agent: false,
  });
  const [response] = await once(sent.end(body), "response");
  // A refusal may close the connection under the rest of the body.
  sent.on("error", () => {});
  return { status: response.statusCode, text: await text(response) };
}

function expectPaths(podSpec: () => Promise<object>, paths: string[]) {
  return eventually(async () => expect(mountPaths(await podSpec())).toEqual(paths));
}

/** A webhook for one test and one fresh namespace, with the objects and roles that an installation has. */
export class Webhook {
  readonly name: string;
  readonly user: string;
  readonly configuration: Manifest;
  readonly secret: Manifest;

  private constructor(
    private readonly cluster: Cluster,
    readonly ns: Namespace,
    readonly port: number,
  ) {
    this.name = `webhook-${ns.name}`;
    this.user = `system:serviceaccount:default:${this.name}`;
    this.configuration = webhookConfiguration(this.name, { url: `https://127.0.0.1:${port}` });
    // A slow machine must not look like a webhook that is down.
    this.configuration.webhooks[0].timeoutSeconds = 30;
    this.secret = webhookSecret("default", this.name);
  }

  /** `apply` installs the configuration and the Secret. */
  static async install(
    cluster: Cluster,
    apply = (objects: Manifest[]): Promise<unknown> => cluster.in("default").apply(objects),
  ) {
    const webhook = new Webhook(cluster, await cluster.namespace(), await unusedPort());
    const { name, configuration, secret, user } = webhook;
    const type = { apiVersion: "rbac.authorization.k8s.io/v1", metadata: { name } };
    const clusterRole = {
      ...type,
      kind: "ClusterRole",
      rules: [...WEBHOOK_READ_RULES, ...webhookConfigurationRules(name)],
    };
    const role = { ...type, kind: "Role", rules: webhookSecretRules(name) };
    const admin = cluster.in("default");
    await admin.apply([
      clusterRole,
      roleBinding(clusterRole, name),
      role,
      roleBinding(role, name, "RoleBinding"),
    ]);
    await expectRight(cluster, { resource: "secrets", namespace: "default", name, verb: "patch" }, user);
    await apply([configuration, secret]);
    onTestFinished(() => admin.delete(configuration));
    return webhook;
  }

  /** Starts a replica. By default it serves only the test's namespace, and stops at once. */
  async start({ port = this.port, flags = ["-n", this.ns.name] } = {}) {
    const { cluster, name } = this;
    const own = {
      "bind-address": `127.0.0.1:${port}`,
      configuration: name,
      secret: name,
      "drain-seconds": "0",
    };
    const args = Object.entries(own).flatMap(([flag, value]) => [`--webhook-${flag}`, value]);
    const kubeconfig = await cluster.serviceAccount("default", name);
    return cluster.start([process.execPath, bundle, "run", "webhook", ...args, ...flags], { kubeconfig });
  }

  async run(options?: Parameters<Webhook["start"]>[0]) {
    const replica = await this.start(options);
    await replica.expectLog('"msg":"started"');
    return replica;
  }

  async hook() {
    return (await this.ns.get(this.configuration)).webhooks[0];
  }

  /** What the API server would store. */
  async dryRun(object: Manifest) {
    const path = resourcePath(await this.cluster.discovery.resolve(object), this.ns.name);
    return this.cluster.client.request<Manifest>("POST", path, { body: object, query: { dryRun: "All" } });
  }

  /** Waits until the API server calls the webhook for this object, and it gets these mounts. */
  expectBinding(object: Manifest, paths = ["/bindings/db"], find = podSpecOf) {
    return expectPaths(async () => find(await this.dryRun(object)), paths);
  }
}
