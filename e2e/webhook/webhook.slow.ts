import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { beforeAll, describe, expect, test } from "vitest";
import { issueCertificate } from "../../packages/core/src/webhook/certificate.js";
import {
  binding,
  CORE_USER,
  coreAccount,
  database,
  expectMounts,
  expectRestored,
  grant,
  mountPaths,
  podSpecOf,
  READ,
} from "../core/support/bindings.js";
import {
  crd,
  deployment,
  eventually,
  parseManifests,
  ref,
  secret,
  useCluster,
  type Manifest,
} from "../support/index.js";
import { CertManagerStandIn } from "./support/cert-manager.js";
import { job, post, servedCertificate, unusedPort, Webhook } from "./support/webhook.js";

const cluster = useCluster({
  crds: [crd("example.com/v1", "Database"), crd("example.com/v1", "App"), crd("example.com/v1", "Closed")],
});

beforeAll(async () => {
  const kubeconfig = await coreAccount(cluster);
  await grant(cluster, "example.com", "databases", READ);
  await grant(cluster, "example.com", "apps", [...READ, "patch"]);
  await grant(cluster, "mapping.service.binding", "typeproviders", READ);
  await cluster.run(["core"], { kubeconfig });
  await cluster.run(["type-provider"]);
});

async function setUp(options?: Parameters<Webhook["run"]>[0]) {
  const webhook = await Webhook.install(cluster);
  return { webhook, ns: webhook.ns, replica: await webhook.run(options) };
}

const selecting = (apiVersion: string, kind: string) => ({
  apiVersion,
  kind,
  selector: { matchLabels: { db: "yes" } },
});
const JOBS = selecting("batch/v1", "Job");
const migration = job("migrate", { db: "yes" });
const custom = (kind: string): Manifest => ({ ...deployment("shop"), apiVersion: "example.com/v1", kind });
const details = { type: "mysql", env: [{ name: "DB_HOST", key: "host" }] };

async function writeChart(name: string, objects: Manifest[]) {
  const chart = join(cluster.plane.workspace.path, name);
  await mkdir(join(chart, "templates"), { recursive: true });
  await writeFile(join(chart, "Chart.yaml"), JSON.stringify({ apiVersion: "v2", name, version: "1.0.0" }));
  await writeFile(
    join(chart, "templates/all.yaml"),
    objects.map((each) => JSON.stringify(each)).join("\n---\n"),
  );
  return chart;
}

async function helm(namespace: string, release: string, objects: Manifest[]) {
  const chart = await writeChart(release, objects);
  expect(await cluster.helm(["upgrade", "--install", "-n", namespace, release, chart])).toMatchObject({
    code: 0,
  });
}

describe("Jobs and Pods", () => {
  test("a Job is bound at creation, and later updates of it pass", async () => {
    const { webhook, ns } = await setUp({ flags: [] });
    const service = await ns.create(database("db", { binding: { name: "from-operator" } }));
    const db = await ns.create(binding("db", migration, { ...details, service: ref(service) }));
    await webhook.expectBinding(migration);
    const created = await ns.create(migration);
    expect(podSpecOf(created).volumes[0].projected.sources[0].secret.name).toBe("from-operator");
    await ns.expectReady(db);

    await ns.setStatus(service, { binding: { name: "rotated" } });
    await ns.expectNotReady(db, "WorkloadImmutable");
    expect(podSpecOf(await ns.patch(migration, { spec: { suspend: true } }))).toEqual(podSpecOf(created));
  });

  test("a Job made before its service is available is admitted, and reported", async () => {
    const { webhook, ns } = await setUp();
    const db = await ns.create(binding("db", JOBS, { service: ref(database("db")) }));
    await ns.expectNotReady(db, "ServiceNotFound");
    expect(mountPaths(podSpecOf(await ns.create(migration)))).toEqual([]);
    await ns.create(database("db", { binding: { name: "late" } }));
    await ns.expectNotReady(db, "WorkloadImmutable", 'Job "migrate"');
    await ns.delete(migration);
    await ns.expectGone(migration);
    await webhook.expectBinding(migration);
  });

  test("a Pod with generateName is bound, and one of a bound parent gets each binding once", async () => {
    const { webhook, ns } = await setUp();
    const pod = (template: Manifest["spec"]): Manifest => ({
      apiVersion: "v1",
      kind: "Pod",
      metadata: { ...template.metadata, generateName: "shop-", labels: { db: "yes" } },
      spec: { ...template.spec, automountServiceAccountToken: false },
    });
    const plain = pod(deployment("shop").spec.template);
    const forPods = await ns.create(binding("cache", selecting("v1", "Pod"), { type: "redis" }));
    await webhook.expectBinding(plain, ["/bindings/cache"], ({ spec }) => spec);
    const path = `/api/v1/namespaces/${ns.name}/pods`;
    await cluster.client.request("POST", path, { body: plain });
    await ns.expectCondition(forPods, { status: "True", reason: "Projected" });

    await ns.create(deployment("shop"));
    await ns.create(binding("db", deployment("shop"), details));
    const { template } = (await expectMounts(ns, deployment("shop"), ["/bindings/db"])).spec;
    await ns.expectNotReady(await ns.create(binding("again", selecting("v1", "Pod"), { name: "db" })));
    const child = await cluster.client.request<Manifest>("POST", path, { body: pod(template) });
    expect(mountPaths(child.spec)).toEqual(["/bindings/cache", "/bindings/db"]);
    expect(child.spec.containers[0].env).toEqual(template.spec.containers[0].env);
    expect(child.metadata.annotations).toMatchObject(template.metadata.annotations);
  });

  test("a Job of a chart is bound by a binding in a hook, on install and on upgrade", async () => {
    const { webhook, ns } = await setUp();
    // With Jobs already covered here, nothing depends on how soon the API server learns the new rules.
    await ns.create(binding("db", JOBS));
    await webhook.expectBinding(migration);
    const annotations = { "helm.sh/hook": "pre-install,pre-upgrade" };
    for (const name of ["first", "second"]) {
      await helm(ns.name, "migrations", [job(name), binding("hooked", job(name), {}, { annotations })]);
      expect(mountPaths(podSpecOf(await ns.get(job(name))))).toEqual(["/bindings/hooked"]);
    }
  });
});

describe("one rollout", () => {
  const kubectl =
    (...args: string[]) =>
    async (namespace: string, object: Manifest) => {
      const result = await cluster.kubectl([...args, "-n", namespace, "-f", "-"], {
        input: JSON.stringify(object),
      });
      expect(result).toMatchObject({ code: 0 });
    };
  const replace = async (namespace: string, object: Manifest) =>
    kubectl((await cluster.in(namespace).find(object)) ? "replace" : "create")(namespace, object);

  test.each([
    ["kubectl apply", kubectl("apply")],
    ["kubectl replace", replace],
    ["server-side apply", kubectl("apply", "--server-side")],
    [
      "helm upgrade",
      (namespace: string, object: Manifest) => helm(namespace, object.kind.toLowerCase(), [object]),
    ],
  ])("with %s, for a Deployment and a custom kind, and the core writes nothing", async (_, apply) => {
    const { webhook, ns } = await setUp();
    for (const original of [deployment("shop"), custom("App")]) {
      const names = ["a", "b"].map((letter) => `${original.kind.toLowerCase()}-${letter}`);
      const paths = names.map((name) => `/bindings/${name}`);
      const bindings = await ns.apply([binding(names[0]!, original, details), binding(names[1]!, original)]);
      await webhook.expectBinding(original, paths);

      await apply(ns.name, original);
      for (const each of bindings) await ns.expectReady(each);
      const created = await expectMounts(ns, original, paths);
      expect(created.metadata.generation).toBe(1);
      await apply(ns.name, original);
      expect((await ns.get(original)).spec).toEqual(created.spec);

      const { generation } = (await ns.get(original)).metadata;
      const next = structuredClone(original);
      podSpecOf(next).containers.push({ name: "sidecar", image: "example.com/sidecar:1" });
      await apply(ns.name, next);
      const updated = await ns.get(original);
      expect(updated.metadata.generation).toBe(generation + 1);
      expect(mountPaths({ containers: podSpecOf(updated).containers.slice(1) })).toEqual(paths);

      // Its status shows that the core has seen the update.
      await ns.expectNotReady(
        await ns.create(binding(`${names[0]}-idle`, { ...ref(original), containers: ["none"] })),
        "NoContainers",
      );
    }
    const written = (await cluster.writes(CORE_USER, ns.name)).map(({ resource }) => resource);
    expect(written.filter((resource) => resource === "deployments" || resource === "apps")).toEqual([]);
  });

  test("a restart-on-change binding carries its revision from the start", async () => {
    const { webhook, ns } = await setUp();
    const source = await ns.create(secret("source", { host: "db" }));
    const mapper = await ns.create({
      apiVersion: "mapping.service.binding/v1alpha2",
      kind: "TypeProvider",
      metadata: { name: "db" },
      spec: { service: ref(source), type: "mysql" },
    });
    const { revision } = (await ns.expectReady(mapper)).status;
    const annotations = { "svcbind.service.binding/restart-on-change": "true" };
    const db = await ns.create(binding("db", deployment("shop"), { service: ref(mapper) }, { annotations }));
    await webhook.expectBinding(deployment("shop"));
    const created = await ns.create(deployment("shop"));
    expect(Object.values(created.spec.template.metadata.annotations)).toContain(revision);
    await ns.expectReady(db);
    expect((await ns.get(created)).metadata.generation).toBe(1);
  });

  test("a replaced workload keeps its binding while the service is gone, and loses it with the binding", async () => {
    const { webhook, ns } = await setUp();
    const shop = await ns.create(deployment("shop"));
    const service = await ns.create(database("db", { binding: { name: "from-operator" } }));
    const db = await ns.create(binding("db", shop, { service: ref(service) }));
    await ns.create(binding("probe", deployment("probe")));
    await webhook.expectBinding(deployment("probe"), ["/bindings/probe"]);
    const bound = await expectMounts(ns, shop, ["/bindings/db"]);
    await ns.delete(service);
    await ns.expectNotReady(db, "ServiceNotFound");
    await replace(ns.name, deployment("shop"));
    expect((await ns.get(shop)).spec).toEqual(bound.spec);
    await ns.delete(db);
    await expectRestored(ns, shop);
  });
});

describe("never in the way", () => {
  test("a workload that a binding would make invalid is admitted as it is", async () => {
    const { webhook, ns } = await setUp();
    await ns.create(binding("db", JOBS));
    await webhook.expectBinding(migration);
    const edited = (edit: (template: Manifest["spec"]) => void) => {
      const copy = structuredClone(migration);
      edit(copy.spec.template);
      return copy;
    };
    const awkward = {
      "mount path": edited(({ spec }) => {
        spec.volumes = [{ name: "own", emptyDir: {} }];
        spec.containers[0].volumeMounts = [{ name: "own", mountPath: "/bindings/db" }];
      }),
      "device path": edited(({ spec }) => {
        spec.volumes = [{ name: "own", persistentVolumeClaim: { claimName: "disk" } }];
        spec.containers[0].volumeDevices = [{ name: "own", devicePath: "/bindings/db" }];
      }),
      "full annotations": edited(
        (template) => (template.metadata = { annotations: { big: "x".repeat(256 * 1024 - 10) } }),
      ),
      "damaged record": edited(
        (template) =>
          (template.metadata = { annotations: { "svcbind.service.binding/record.job.batch": "{" } }),
      ),
    };
    for (const [flaw, object] of Object.entries(awkward)) {
      const admitted = await webhook.dryRun(object);
      expect(podSpecOf(admitted).volumes, flaw).toEqual(podSpecOf(object).volumes);
      expect(admitted.metadata.labels, flaw).toEqual(object.metadata.labels);
    }
  });

  test("with the webhook down, workloads are admitted and the core binds them", async () => {
    const { webhook, ns, replica } = await setUp();
    await ns.create(binding("db", deployment("shop")));
    await webhook.expectBinding(deployment("shop"));
    await replica.kill();
    expect(mountPaths(podSpecOf(await ns.create(deployment("shop"))))).toEqual([]);
    await expectMounts(ns, deployment("shop"), ["/bindings/db"]);
  });

  test("admissions cost no request, and it asks for nothing that its roles lack", async () => {
    const { webhook, ns } = await setUp();
    await ns.expectReady(await ns.create(binding("db", JOBS)));
    await webhook.expectBinding(migration);
    // Watches are renewed whatever is admitted.
    const asked = async () =>
      (await cluster.requests(webhook.user)).filter(({ verb, resource }) => resource && verb !== "watch");
    const before = await asked();
    for (let count = 0; count < 20; count++) await ns.create(job(`job-${count}`, { db: "yes" }));
    expect(await asked()).toEqual(before);
    expect(before.filter(({ code }) => code === 403)).toEqual([]);
    expect(new Set((await cluster.writes(webhook.user)).map(({ name }) => name))).toEqual(
      new Set([webhook.name]),
    );
  });
});

describe("its configuration", () => {
  const covered = async (webhook: Webhook) => {
    const { rules = [], namespaceSelector } = await webhook.hook();
    const kinds = rules.map(({ resources, operations }: Manifest) => `${resources} ${operations}`);
    return { kinds, namespaces: namespaceSelector.matchExpressions?.[0].values ?? [] };
  };

  test("covers only the kinds and namespaces that have bindings, and never Secrets or a kind closed to the core", async () => {
    const webhook = await Webhook.install(cluster);
    const [{ ns }, other] = [webhook, await cluster.namespace()];
    await webhook.run({ flags: ["-n", ns.name, "-n", other.name] });
    expect(await covered(webhook)).toEqual({ kinds: [], namespaces: [] });

    for (const workload of [secret("any", {}), custom("Closed"), custom("Mistyped")]) {
      await ns.expectNotReady(await ns.create(binding(workload.kind.toLowerCase(), workload)));
    }
    await ns.create(binding("db", JOBS));
    const passing = await other.create(binding("db", deployment("shop")));
    await expect
      .poll(() => covered(webhook))
      .toEqual({
        kinds: ["deployments CREATE,UPDATE", "jobs CREATE"],
        namespaces: [ns.name, other.name].sort(),
      });
    await other.delete(passing);
    await expect.poll(() => covered(webhook)).toEqual({ kinds: ["jobs CREATE"], namespaces: [ns.name] });
  });

  /** Plays another controller, which edits the webhook's entry under a name of its own. */
  const editAs = (manager: string, { name }: Webhook, field: string, value: unknown) =>
    cluster.client.request(
      "PATCH",
      `/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations/${name}`,
      {
        query: { fieldManager: manager },
        body: [{ op: "add", path: `/webhooks/0/${field}`, value }],
        contentType: "application/json-patch+json",
      },
    );

  test("keeps what AKS adds to its namespace selector, and makes no write over it", async () => {
    const webhook = await Webhook.install(cluster);
    const [{ ns }, other] = [webhook, await cluster.namespace()];
    await webhook.run({ flags: ["-n", ns.name, "-n", other.name] });
    await ns.create(binding("db", JOBS));
    await webhook.expectBinding(migration);
    const before = (await cluster.writes(webhook.user)).length;

    const key = "kubernetes.io/metadata.name";
    const added = [
      { key: "control-plane", operator: "NotIn", values: ["true"] },
      { key: "kubernetes.azure.com/managedby", operator: "NotIn", values: ["aks"] },
      { key, operator: "NotIn", values: ["kube-system"] },
    ];
    const selector = (...values: string[]) => ({
      matchExpressions: [...added, { key, operator: "In", values: values.sort() }],
    });
    await editAs("admissionsenforcer", webhook, "namespaceSelector", selector(ns.name));
    await webhook.expectBinding(migration);
    await other.create(binding("db", JOBS));
    await expect
      .poll(async () => (await webhook.hook()).namespaceSelector)
      .toEqual(selector(ns.name, other.name));
    expect(await cluster.writes(webhook.user)).toHaveLength(before + 1);
  });

  const otherNamespace = (edit: number) => ({
    matchExpressions: [{ key: "kubernetes.io/metadata.name", operator: "In", values: [`other-${edit}`] }],
  });

  // The API server records no manager for a field that was only removed.
  test.each([
    ["rules", () => [], /keeps undoing/],
    ["namespaceSelector", otherNamespace, /"writer":"rival".*keeps undoing/],
    ["clientConfig/caBundle", () => "AAAA", /"writer":"rival".*keeps undoing/],
  ])("slows down against a rival that keeps overwriting its %s", async (field, valueOf, warning) => {
    const { webhook, ns, replica } = await setUp();
    await ns.create(binding("db", JOBS));
    await webhook.expectBinding(migration);
    const { caBundle } = (await webhook.hook()).clientConfig;
    const isRepaired = async () => {
      const { kinds, namespaces } = await covered(webhook);
      const { clientConfig } = await webhook.hook();
      return kinds.length > 0 && namespaces.includes(ns.name) && clientConfig.caBundle === caBundle;
    };

    let edits = 0;
    await eventually(async () => {
      if (!warning.test(replica.logs) && (await isRepaired()))
        await editAs("rival", webhook, field, valueOf(++edits));
      expect(replica.logs).toMatch(warning);
    });
    expect(edits).toBeLessThanOrEqual(7);
    await expect.poll(isRepaired).toBe(true);
  });

  test("and its Secret survive helm upgrade and a client-side apply, and are repaired after a replace", async () => {
    const webhook = await Webhook.install(cluster, (objects) => helm("default", "svcbind", objects));
    const { ns, configuration, secret: tls } = webhook;
    const replica = await webhook.run();
    await ns.create(binding("db", JOBS));
    await webhook.expectBinding(migration);
    await replica.stop();
    const [hook, { data }] = [await webhook.hook(), await ns.get(tls)];

    configuration.webhooks[0].timeoutSeconds = 29;
    await helm("default", "svcbind", [configuration, tls]);
    const input = JSON.stringify({ apiVersion: "v1", kind: "List", items: [configuration, tls] });
    for (const args of [
      ["apply"],
      ["apply"],
      ["apply", "--server-side", "--field-manager=argocd-controller"],
    ]) {
      expect(await cluster.kubectl([...args, "-f", "-"], { input })).toMatchObject({ code: 0 });
    }
    expect(await webhook.hook()).toEqual({ ...hook, timeoutSeconds: 29 });
    expect((await ns.get(tls)).data).toEqual(data);

    await webhook.run();
    expect(await cluster.kubectl(["replace", "-f", "-"], { input })).toMatchObject({ code: 0 });
    await eventually(async () => expect((await webhook.hook()).rules).toEqual(hook.rules));
    await webhook.expectBinding(migration);
  });
});

describe("its certificate", () => {
  const DAY_MS = 86_400_000;
  const issuedAgo = (days: number) => issueCertificate("127.0.0.1", Date.now() - days * DAY_MS);

  test("is issued once by replicas that start together", async () => {
    const webhook = await Webhook.install(cluster);
    const ports = [webhook.port, await unusedPort(), await unusedPort()];
    await Promise.all(ports.map((port) => webhook.run({ port })));
    const { "tls.crt": stored } = await cluster.in("default").entries(webhook.name);
    for (const port of ports) expect(await servedCertificate(port)).toBe(stored);
    const accepted = (await cluster.writes(webhook.user)).filter(
      ({ resource, code }) => resource === "secrets" && code === 200,
    );
    expect(accepted).toHaveLength(1);
  });

  test("is renewed by two replicas with no admission missed", async () => {
    const webhook = await Webhook.install(cluster);
    const old = await issuedAgo(300);
    await webhook.ns.patch(webhook.secret, {
      stringData: { "ca.crt": old.ca, "tls.crt": old.cert, "tls.key": old.key },
    });
    await webhook.ns.expectReady(await webhook.ns.create(binding("db", JOBS)));
    const ports = [webhook.port, await unusedPort()];
    await Promise.all(ports.map((port) => webhook.run({ port })));
    await webhook.expectBinding(migration);

    for (let served = [old.cert]; served.includes(old.cert); await setTimeout(100)) {
      // The bundle is read first, as an API server that is a moment behind has it.
      const ca = Buffer.from((await webhook.hook()).clientConfig.caBundle, "base64").toString();
      served = await Promise.all(ports.map((port) => servedCertificate(port, ca)));
      expect(mountPaths(podSpecOf(await webhook.dryRun(migration)))).toEqual(["/bindings/db"]);
    }
    const { "tls.crt": renewed } = await cluster.in("default").entries(webhook.name);
    for (const port of ports) expect(await servedCertificate(port)).toBe(renewed);
  });

  test("can come from a mounted folder, whose rotation is followed", async () => {
    const webhook = await Webhook.install(cluster, ([configuration]) =>
      cluster.in("default").apply(configuration!),
    );
    const [first, second] = [await issuedAgo(1), await issuedAgo(0)];
    const caBundle = Buffer.from(first.ca + second.ca).toString("base64");
    await webhook.ns.patch(webhook.configuration, [
      { op: "add", path: "/webhooks/0/clientConfig/caBundle", value: caBundle },
    ]);
    const folder = join(cluster.plane.workspace.path, "mounted");
    const flags = ["-n", webhook.ns.name, "--webhook-cert-dir", folder];
    expect(await (await webhook.start({ flags })).result()).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(`cannot use tls.crt and tls.key in ${folder}`),
    });

    await mkdir(folder);
    await writeFile(join(folder, "tls.crt"), first.cert);
    await writeFile(join(folder, "tls.key"), first.key);
    const replica = await webhook.run({ flags });
    await webhook.ns.create(binding("db", JOBS));
    await webhook.expectBinding(migration);

    await writeFile(join(folder, "tls.crt"), second.cert);
    await replica.expectLog("still serving the last good pair");
    expect(await servedCertificate(webhook.port)).toBe(first.cert);
    await writeFile(join(folder, "tls.key"), second.key);
    await expect.poll(() => servedCertificate(webhook.port)).toBe(second.cert);
    expect((await webhook.hook()).clientConfig.caBundle).toBe(caBundle);
    expect((await cluster.requests(webhook.user)).filter(({ resource }) => resource === "secrets")).toEqual(
      [],
    );

    // A pair that the API server would refuse waits for the bundle.
    const third = await issuedAgo(0);
    await writeFile(join(folder, "tls.crt"), third.cert);
    await writeFile(join(folder, "tls.key"), third.key);
    await replica.expectLog(`does not trust the certificate in ${folder} yet`);
    expect(await servedCertificate(webhook.port)).toBe(second.cert);
    await webhook.ns.patch(webhook.configuration, [
      {
        op: "add",
        path: "/webhooks/0/clientConfig/caBundle",
        value: Buffer.from(third.ca).toString("base64"),
      },
    ]);
    await expect.poll(() => servedCertificate(webhook.port)).toBe(third.cert);
    await webhook.expectBinding(migration);
  });

  test("from the chart's cert-manager objects stays trusted through renewals, while the files lag", async () => {
    const values = "webhook.enabled=true,webhook.certManager.enabled=true";
    const chart = await cluster.helm(["template", "svcbind", "charts/svcbind", "--set", values]);
    const certManager = new CertManagerStandIn(parseManifests(chart.stdout));
    const webhook = await Webhook.install(cluster, ([configuration]) =>
      cluster.in("default").apply(configuration!),
    );
    const folder = join(cluster.plane.workspace.path, "issued");
    const serving = () => certManager.issued("svcbind-webhook");
    const renewAndInject = async () => {
      for (const name of certManager.names) await certManager.issue(name);
      const value = Buffer.from(serving().ca).toString("base64");
      await webhook.ns.patch(webhook.configuration, [
        { op: "add", path: "/webhooks/0/clientConfig/caBundle", value },
      ]);
    };
    const mount = async () => {
      await writeFile(join(folder, "tls.crt"), serving().cert);
      await writeFile(join(folder, "tls.key"), serving().key);
    };
    await mkdir(folder);
    await renewAndInject();
    await mount();
    await webhook.run({ flags: ["-n", webhook.ns.name, "--webhook-cert-dir", folder] });
    await webhook.ns.create(binding("db", JOBS));
    await webhook.expectBinding(migration);

    const expectNoneMissed = async () => {
      for (let count = 0; count < 10; count++)
        expect(mountPaths(podSpecOf(await webhook.dryRun(migration)))).toEqual(["/bindings/db"]);
    };
    const old = serving();
    await renewAndInject();
    expect(serving().ca).not.toBe(old.ca);
    expect(await servedCertificate(webhook.port, serving().ca)).toBe(old.cert);
    await expectNoneMissed();
    await mount();
    await expect.poll(() => servedCertificate(webhook.port, serving().ca)).toBe(serving().cert);
    await expectNoneMissed();
  });
});

describe("its process", () => {
  const reviewOf = (namespace: string) =>
    JSON.stringify({
      apiVersion: "admission.k8s.io/v1",
      kind: "AdmissionReview",
      request: { uid: "1", namespace, operation: "CREATE", object: migration },
    });

  test("is not ready, and says why, until its Secret exists", async () => {
    const webhook = await Webhook.install(cluster, ([configuration]) =>
      cluster.in("default").apply(configuration!),
    );
    const health = `127.0.0.1:${await unusedPort()}`;
    const replica = await webhook.start({ flags: ["--health-probe-bind-address", health] });
    const readiness = async () => (await fetch(`http://${health}/readyz`)).status;
    await replica.expectLog("create it empty, or name another with --webhook-secret");
    expect(await readiness()).toBe(503);
    await webhook.ns.apply(webhook.secret);
    await expect.poll(readiness).toBe(200);
  });

  test("answers with the API server frozen, refuses what is no review, and still binds after SIGTERM", async () => {
    const webhook = await Webhook.install(cluster);
    const { ns, port } = webhook;
    const replica = await webhook.run({ flags: ["-n", ns.name, "--webhook-drain-seconds", "15"] });
    await ns.expectReady(await ns.create(binding("db", JOBS)));
    await webhook.expectBinding(migration);
    const bound = { status: 200, text: expect.stringContaining('"patchType":"JSONPatch"') };

    cluster.plane.freezeApiServer();
    try {
      expect(await post(port, reviewOf(ns.name))).toMatchObject(bound);
    } finally {
      cluster.plane.thawApiServer();
    }
    expect(await post(port, "{")).toMatchObject({ status: 400 });
    expect(await post(port, "null")).toMatchObject({ status: 400 });
    // No body follows, so only a refusal by the header can answer.
    expect(await post(port, "", { "content-length": 8_000_000 })).toEqual({
      status: 413,
      text: "a request may hold at most 7340032 bytes\n",
    });
    expect(await post(port, " ".repeat(7_340_033), { "transfer-encoding": "chunked" })).toMatchObject({
      status: 413,
    });

    replica.signal("SIGTERM");
    await replica.expectLog('"msg":"stopping"');
    expect(await post(port, reviewOf(ns.name))).toMatchObject(bound);
    expect(await replica.result()).toMatchObject({ code: 0 });
  });
});
