import { createWriteStream, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { ControlPlane, type Program } from "@svcbind/control-plane";
import { connect } from "@svcbind/conventions";
import { Client, Discovery, hasStatus, resourcePath, type TypeRef } from "@svcbind/kube";
import { createAuthority, issue, type KeyPair } from "../servers/authority.js";
import { secret, type Manifest } from "../support/manifests.js";
import type { Build } from "./build.js";
import { OPERATORS } from "./catalog/index.js";
import { examplesOf, objectsIn } from "./examples.js";
import { HOME, type Variant } from "./operator.js";

/** What an operator made of one variant. */
export interface Observation extends Omit<Variant, "objects" | "certificates"> {
  isExample: boolean;
  namespace: string;
  /** The first is the service. It is absent if the API server refused the variant. */
  objects: Manifest[];
}

const ACCOUNT = "/var/run/secrets/kubernetes.io/serviceaccount";
const STATEFUL_SET = { apiVersion: "apps/v1", kind: "StatefulSet" };
const MADE = [
  ...["Secret", "ConfigMap", "Service"].map((kind) => ({ apiVersion: "v1", kind })),
  { apiVersion: "apps/v1", kind: "Deployment" },
  STATEFUL_SET,
];
const QUIET_MS = Number(process.env.QUIET_MS ?? 20_000);
const LONGEST_MS = 15 * QUIET_MS;

/** An API server with nothing behind it, on which operators run one after the other. */
export class Stage {
  private constructor(
    private readonly plane: ControlPlane,
    private readonly client: Client,
    private readonly discovery: Discovery,
    private readonly authority: KeyPair,
  ) {}

  static async start(bin: string) {
    const plane = await ControlPlane.start({ bin });
    const client = new Client(connect({ kubeconfig: plane.kubeconfig }));
    const stage = new Stage(plane, client, new Discovery(client), await createAuthority());

    // Operators look for the files and the Pod that they would have in a cluster. /run is this process's own.
    mkdirSync(ACCOUNT, { recursive: true });
    for (const [name, text] of Object.entries({
      namespace: HOME,
      token: plane.token,
      "ca.crt": plane.tls.ca,
    }))
      writeFileSync(join(ACCOUNT, name), text);
    await stage.#namespace(HOME);
    await stage.#add(HOME, { apiVersion: "v1", kind: "ServiceAccount", metadata: { name: "default" } });
    const containers = ["percona-xtradb-cluster-operator"].map((name) => ({
      name,
      image: "example.com/operator:1",
    }));
    await stage.#add(HOME, {
      apiVersion: "v1",
      kind: "Pod",
      metadata: { name: "operator" },
      spec: { containers },
    });
    return stage;
  }

  async stop() {
    this.client.connection.close();
    await this.plane.stop();
  }

  /** Runs the last of these operators on its examples and variants. The others are those that it needs. */
  async observe(builds: readonly Build[], logs: string): Promise<Observation[]> {
    const { name, source } = builds.at(-1)!;
    const operator = OPERATORS[name]!;
    for (const build of builds) await this.#install(build);
    const examples = examplesOf(operator, source);
    const variants = [...operator.variants, ...examples].map((variant, index) => ({
      ...variant,
      objects: variant.objects.map((object, place) =>
        place === 0 ? { ...object, spec: { ...object.spec, ...operator.inEverySpec } } : object,
      ),
      isExample: examples.includes(variant),
      namespace: `${name}-${index}`,
    }));
    for (const variant of variants) await this.#create(variant.namespace, variant);

    const programs = builds.map((build) => this.#run(build, logs));
    try {
      await this.#settle(programs, name);
    } finally {
      await Promise.all(programs.map((program) => program.stop("SIGKILL")));
    }

    const given = variants.flatMap(({ objects }) => objects);
    const kinds = new Map([...given, ...MADE].map(({ apiVersion, kind }) => [kind, { apiVersion, kind }]));
    const all = (await Promise.all([...kinds.values()].map((kind) => this.#list(kind)))).flat();
    return variants.map(({ objects: [service], certificates: _, ...variant }) => {
      const objects = all.filter(({ metadata }) => metadata.namespace === variant.namespace);
      const own = objects.find(
        ({ kind, metadata }) => kind === service!.kind && metadata.name === service!.metadata.name,
      );
      return { ...variant, objects: own ? [own, ...objects.filter((each) => each !== own)] : [] };
    });
  }

  async #install({ name, source }: Build) {
    const { crds, objects = [] } = OPERATORS[name]!;
    const definitions = crds.flatMap((path) => objectsIn(join(source, path)));
    for (const crd of definitions.filter(({ kind }) => kind === "CustomResourceDefinition")) {
      // No webhook can be reached.
      delete crd.spec.conversion;
      delete crd.status;
      await this.plane.installCrds([crd]);
    }
    for (const object of objects) await this.#add(HOME, object);
  }

  async #create(namespace: string, { title, objects, certificates = {} }: Variant) {
    await this.#namespace(namespace);
    for (const [name, services] of Object.entries(certificates)) {
      const hosts = services.flatMap((service) =>
        ["", ".cluster.local"].map((domain) => `${service}.${namespace}.svc${domain}`),
      );
      // ECK takes no other kind of key.
      const { cert, key } = await issue(this.authority, ["server", ...hosts], { rsa: true });
      await this.#add(
        namespace,
        secret(name, { "ca.crt": this.authority.cert, "tls.crt": cert, "tls.key": key }),
      );
    }
    for (const object of objects.toReversed()) {
      await this.#add(namespace, object).catch((error) =>
        console.error(`${title}: ${error.message.slice(0, 300)}`),
      );
    }
  }

  #run({ name, source, program }: Build, logs: string) {
    const operator = OPERATORS[name]!;
    const { workspace, kubeconfig, tls, url } = this.plane;
    const folder = join(workspace.path, `run-${name}`);
    // CloudNativePG does not start without a key for its webhook.
    const files = { "apiserver.crt": tls.cert, "apiserver.key": tls.key, ...operator.files?.(source) };
    for (const [file, text] of Object.entries(files)) {
      mkdirSync(dirname(join(folder, file)), { recursive: true });
      writeFileSync(join(folder, file), text);
    }

    const log = createWriteStream(join(logs, `${name}.log`));
    const env = {
      HOME: folder,
      TMPDIR: folder,
      HOSTNAME: "operator",
      KUBECONFIG: kubeconfig,
      KUBERNETES_SERVICE_HOST: "127.0.0.1",
      KUBERNETES_SERVICE_PORT: new URL(url).port,
      OPERATOR_NAMESPACE: HOME,
      WATCH_NAMESPACE: "",
      DISABLE_TELEMETRY: "true",
      AWS_EC2_METADATA_DISABLED: "true",
      GOGC: "400",
      ...operator.env,
    };
    const args = operator.args?.({ source, kubeconfig, folder }) ?? [];
    return workspace.run(program, args, { name, cwd: folder, env, onOutput: (text) => log.write(text) });
  }

  /** Waits until the operator has made nothing new for a while. */
  async #settle(programs: readonly Program[], name: string) {
    const started = Date.now();
    let [most, changed] = [0, started];
    const isOurs = ({ metadata }: Manifest) => metadata.namespace.replace(/-\d+$/, "") === name;
    const count = async () =>
      (await Promise.all(MADE.map((kind) => this.#list(kind)))).flat().filter(isOurs).length;
    const given = await count();
    while ((most <= given || Date.now() - changed < QUIET_MS) && Date.now() - started < LONGEST_MS) {
      await sleep(QUIET_MS / 5);
      for (const program of programs) if (!program.running) throw program.failure("exited");
      const waiting = OPERATORS[name]!.waitsForReadiness ? await this.#list(STATEFUL_SET) : [];
      for (const set of waiting.filter(isOurs)) await this.#callReady(set);
      const now = await count();
      if (now > most) [most, changed] = [now, Date.now()];
    }
  }

  async #callReady({ metadata, spec, status }: Manifest) {
    if (status?.observedGeneration === metadata.generation) return;
    const counts = ["replicas", "readyReplicas", "currentReplicas", "updatedReplicas", "availableReplicas"];
    const ready = {
      ...Object.fromEntries(counts.map((field) => [field, spec.replicas])),
      observedGeneration: metadata.generation,
      currentRevision: "1",
      updateRevision: "1",
    };
    const resource = await this.discovery.resolve(STATEFUL_SET);
    // The operator may have deleted it meanwhile.
    await this.client.patch(resource, metadata, { status: ready }, "status").catch(() => {});
  }

  async #list(type: TypeRef): Promise<Manifest[]> {
    const objects: Manifest[] = await this.client.list(await this.discovery.resolve(type));
    return objects.map(({ metadata: { managedFields: _, ...metadata }, ...object }) => ({
      ...object,
      ...type,
      metadata,
    }));
  }

  #namespace(name: string) {
    return this.#add(undefined, { apiVersion: "v1", kind: "Namespace", metadata: { name } });
  }

  async #add(namespace: string | undefined, object: Manifest) {
    const resource = await this.discovery.resolve(object);
    const place = resource.namespaced ? namespace : undefined;
    await this.client
      .request("POST", resourcePath(resource, place), {
        query: { fieldValidation: "Ignore" },
        body: { ...object, metadata: { ...object.metadata, namespace: place } },
      })
      .catch((error) => (hasStatus(error, 409) ? undefined : Promise.reject(error)));
  }
}
