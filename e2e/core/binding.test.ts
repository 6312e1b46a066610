import { beforeAll, describe, expect, test } from "vitest";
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
  SECRET,
} from "./support/bindings.js";
import {
  crd,
  deployment,
  eventually,
  ref,
  useCluster,
  type Command,
  type Manifest,
} from "../support/index.js";

const cluster = useCluster({
  crds: [crd("example.com/v1", "Database"), crd("example.com/v1", "Vault"), crd("example.com/v1", "Locked")],
});

let core: Command;

beforeAll(async () => {
  const kubeconfig = await coreAccount(cluster);
  await grant(cluster, "example.com", "databases", READ);
  core = await cluster.run(["core"], { kubeconfig });
});

const DEPLOYMENTS = { apiVersion: "apps/v1", kind: "Deployment" };
const RESTART = { annotations: { "svcbind.service.binding/restart-on-change": "true" } };
const container = (fields: object = {}) => ({ name: "app", image: "example.com/app:1", ...fields });
const fromSecret = (name: string, key: string, secret = SECRET.name) => ({
  name,
  valueFrom: { secretKeyRef: { name: secret, key } },
});
const labelled = (name: string, labels: object, podSpec?: object) => ({
  ...deployment(name, podSpec),
  metadata: { name, labels },
});
const writesTo = async (namespace: string, resource: string) =>
  (await cluster.writes(CORE_USER, namespace)).filter((write) => write.resource === resource);

describe("a binding by name", () => {
  test("mounts a Provisioned Service's Secret, and deleting it restores the workload", async () => {
    const ns = await cluster.namespace();
    const app = await ns.create(deployment("app", { initContainers: [container({ name: "init" })] }));
    const service = await ns.create(database("db", { binding: { name: "credentials" } }));
    const env = [{ name: "HOST", key: "host" }];
    const db = await ns.create(
      binding("db", app, { service: ref(service), name: "accounts", type: "mysql", env }),
    );

    const { status } = await ns.expectCondition(db, { status: "True", reason: "Projected" });
    expect(status).toMatchObject({ observedGeneration: 1, binding: { name: "credentials" } });
    await ns.expectCondition(db, { type: "ServiceAvailable", status: "True" });
    const { containers, initContainers, volumes } = podSpecOf(await ns.get(app));
    expect(volumes[0].projected.sources[0]).toEqual({ secret: { name: "credentials" } });
    for (const each of [containers[0], initContainers[0]]) {
      expect(each.volumeMounts).toEqual([
        { name: volumes[0].name, mountPath: "/bindings/accounts", readOnly: true },
      ]);
      expect(each.env).toEqual([
        { name: "SERVICE_BINDING_ROOT", value: "/bindings" },
        fromSecret("HOST", "host", "credentials"),
      ]);
    }

    await ns.delete(db);
    await expectRestored(ns, app);
  });

  test("takes three requests: a read, a patch and a status", async () => {
    const ns = await cluster.namespace();
    const app = await ns.create(deployment("app"));
    await ns.expectReady(await ns.create(binding("db", app, { type: "mysql", provider: "acme" })));
    const requests = (await cluster.requests(CORE_USER)).filter(({ namespace }) => namespace === ns.name);
    const seen = requests.map(({ verb, resource }) => `${verb} ${resource}`);
    expect(seen.filter((request) => request !== "get deployments")).toEqual([
      "patch deployments",
      "patch servicebindings/status",
    ]);
    expect(seen.length).toBeLessThanOrEqual(3);
  });

  test("is served as v1beta1, and as the legacy kind beside one of the same name", async () => {
    const ns = await cluster.namespace();
    const app = await ns.create(deployment("app"));
    const beta = await ns.create({ ...binding("db", app), apiVersion: "servicebinding.io/v1beta1" });
    const legacy = await ns.apply({
      apiVersion: "service.binding/v1alpha2",
      kind: "ServiceBinding",
      metadata: { name: "db" },
      spec: { name: "legacy", application: ref(app), service: SECRET },
    });
    await ns.expectReady(beta);
    await ns.expectReady(legacy);
    await expectMounts(ns, app, ["/bindings/db", "/bindings/legacy"]);
    for (const name of ["servicebinding", "servicebindings", "ServiceBinding"]) {
      const { stdout } = await cluster.kubectl(["get", name, "-n", ns.name, "-o", "name"]);
      expect(stdout.trim()).toBe("servicebinding.servicebinding.io/db");
    }

    await ns.patch(legacy, { spec: { mappings: [{ name: "uri", value: "{{ .host }}" }] } });
    await ns.expectNotReady(legacy, "MappingsUnsupported", "GoV1Template");
    await ns.delete(legacy);
    await expectMounts(ns, app, ["/bindings/db"]);
  });

  test("is served as v1alpha3, and the category svcbind holds no cluster-wide kind", async () => {
    const ns = await cluster.namespace();
    const apiVersion = "servicebinding.io/v1alpha3";
    const app = await ns.create(deployment("app"));
    await ns.expectReady(await ns.create({ ...binding("db", app), apiVersion }));
    const mapping = await ns.create({
      apiVersion,
      kind: "ClusterWorkloadResourceMapping",
      metadata: { name: "others.example.com" },
      spec: { versions: [{ version: "*", annotations: ".spec.notes", volumes: ".spec.volumes" }] },
    });
    const { stdout } = await cluster.kubectl(["delete", "-n", ns.name, "svcbind", "--all", "-o", "name"]);
    expect(stdout.trim()).toBe("servicebinding.servicebinding.io/db");
    expect((await ns.get(mapping)).spec).toEqual(mapping.spec);
    await expectRestored(ns, app);
  });

  test("five that wait for one workload change its generation once", async () => {
    const ns = await cluster.namespace();
    const names = ["a", "b", "c", "d", "e"];
    const bindings = await ns.apply(names.map((name) => binding(name, deployment("app"))));
    for (const each of bindings) await ns.expectNotReady(each, "WorkloadNotFound", 'Deployment "app"');
    const app = await ns.create(deployment("app"));
    for (const each of bindings) await ns.expectReady(each);
    const bound = await expectMounts(
      ns,
      app,
      names.map((name) => `/bindings/${name}`),
    );
    expect(bound.metadata.generation).toBe(2);
  });

  test("works with dots in names, and names of 253 characters", async () => {
    const ns = await cluster.namespace();
    const name = `my.${"long.".repeat(49)}names`;
    expect(name).toHaveLength(253);
    const app = await ns.create({ ...deployment("app"), metadata: { name } });
    const db = await ns.create(binding(name, app, { service: { ...SECRET, name }, type: "a" }));
    await ns.expectReady(db);
    await expectMounts(ns, app, [`/bindings/${name}`]);
    await ns.delete(db);
    await expectRestored(ns, app);
  });

  test("moves when it names another workload", async () => {
    const ns = await cluster.namespace();
    const [first, second] = [await ns.create(deployment("first")), await ns.create(deployment("second"))];
    const db = await ns.expectReady(await ns.create(binding("db", first)));
    await ns.patch(db, { spec: { workload: { name: "second" } } });
    await expectMounts(ns, second, ["/bindings/db"]);
    await expectRestored(ns, first);
  });

  test("writes nothing when no container matches, and says so", async () => {
    const ns = await cluster.namespace();
    const app = await ns.create(deployment("app"));
    const db = await ns.create(binding("db", { ...ref(app), containers: ["web"] }));
    await ns.expectNotReady(db, "NoContainers", "none of: app");
    expect(await writesTo(ns.name, "deployments")).toEqual([]);
  });

  test("binds a CronJob with no set-up, and reports a Job that exists already", async () => {
    const ns = await cluster.namespace();
    const template = { spec: { restartPolicy: "Never", containers: [container()] } };
    const batch = { apiVersion: "batch/v1", metadata: { name: "app" } };
    const job = await ns.create({ ...batch, kind: "Job", spec: { template } });
    const cron = await ns.create({
      ...batch,
      kind: "CronJob",
      spec: { schedule: "@daily", jobTemplate: { spec: { template } } },
    });
    await ns.expectNotReady(await ns.create(binding("job", job)), "WorkloadImmutable", "webhook");
    const db = await ns.expectReady(await ns.create(binding("db", cron)));
    await expectMounts(ns, cron, ["/bindings/db"], ({ spec }) => spec.jobTemplate.spec.template.spec);
    await ns.delete(db);
    await expectRestored(ns, cron);
    expect(await writesTo(ns.name, "jobs")).toEqual([]);
  });
});

describe("a service", () => {
  test("that breaks or vanishes is reported, and unbinds nothing", async () => {
    const ns = await cluster.namespace();
    const app = await ns.create(deployment("app"));
    const db = await ns.create(binding("db", app, { service: ref(database("db")) }));
    await ns.expectNotReady(db, "ServiceNotFound", 'Database "db"');
    await ns.expectCondition(db, { type: "ServiceAvailable", status: "False", reason: "ServiceNotFound" });
    const service = await ns.create(database("db", { binding: { name: "one" } }));
    await ns.expectReady(db);
    const bound = await ns.get(app);

    await ns.setStatus(service, null);
    await ns.expectNotReady(db, "ServiceMissingBinding", "status.binding.name");
    await ns.delete(service);
    expect((await ns.expectNotReady(db, "ServiceNotFound")).status.binding).toEqual({ name: "one" });
    // Another binding rewrites the workload while the first is broken.
    await ns.delete(await ns.expectReady(await ns.create(binding("other", app))));
    await expectRestored(ns, bound);

    await ns.create(database("db", { binding: { name: "two" } }));
    expect((await ns.expectReady(db)).status.binding).toEqual({ name: "two" });
    expect(podSpecOf(await ns.get(app)).volumes[0].projected.sources).toEqual([{ secret: { name: "two" } }]);
  });

  test("that may not be read names the right, and recovers once it is granted", async () => {
    const ns = await cluster.namespace();
    const vault = await ns.create({ ...database("db", { binding: { name: "one" } }), kind: "Vault" });
    const db = await ns.create(binding("db", await ns.create(deployment("app")), { service: ref(vault) }));
    await ns.expectNotReady(db, "Forbidden", /vaults\.example\.com.*servicebinding\.io\/controller/);
    await ns.expectCondition(db, { type: "ServiceAvailable", status: "False", reason: "Forbidden" });
    await grant(cluster, "example.com", "vaults", READ);
    await ns.expectReady(db);
  });

  test("rolls the workload once for each revision, and only if the binding asks", async () => {
    const ns = await cluster.namespace();
    const service = await ns.create(database("db", { binding: { name: "one" }, revision: "r1" }));
    const [eager, calm] = [await ns.create(deployment("eager")), await ns.create(deployment("calm"))];
    await ns.expectReady(await ns.create(binding("calm", calm, { service: ref(service) })));
    const db = await ns.create(binding("eager", eager, { service: ref(service) }, RESTART));
    await ns.expectCondition(db, { type: "RestartOnChange", status: "True" });

    await ns.setStatus(service, { revision: "r2" });
    await eventually(async () =>
      expect(Object.values((await ns.get(eager)).spec.template.metadata.annotations)).toContain("r2"),
    );
    await ns.setStatus(service, { revision: null });
    await ns.expectCondition(db, { type: "RestartOnChange", status: "False", reason: "NoRevision" });
    await ns.expectCondition(db, { status: "True", message: "publishes no status.revision" });
    expect((await ns.get(eager)).metadata.generation).toBe(3);
    expect((await ns.get(calm)).metadata.generation).toBe(2);
  });
});

describe("a selector", () => {
  test("binds and unbinds workloads as they start and stop matching", async () => {
    const ns = await cluster.namespace();
    const selector = {
      matchLabels: { team: "a" },
      matchExpressions: [{ key: "tier", operator: "NotIn", values: ["batch"] }],
    };
    const db = await ns.create(binding("db", { ...DEPLOYMENTS, selector }));
    await ns.expectCondition(db, { status: "True", reason: "NoMatchingWorkloads" });
    const web = await ns.create(labelled("web", { team: "a" }));
    const batch = await ns.create(labelled("batch", { team: "a", tier: "batch" }));
    await expectMounts(ns, web, ["/bindings/db"]);
    expect((await ns.get(batch)).metadata.generation).toBe(1);

    await ns.patch(batch, { metadata: { labels: { tier: null } } });
    await ns.patch(web, { metadata: { labels: { team: "b" } } });
    await expectMounts(ns, batch, ["/bindings/db"]);
    await expectMounts(ns, web, []);
    await ns.expectCondition(db, { status: "True", reason: "Projected" });
  });

  test("with a mistake in it keeps its workloads, until it is deleted", async () => {
    const ns = await cluster.namespace();
    const web = await ns.create(labelled("web", { team: "a" }));
    const db = await ns.expectReady(
      await ns.create(binding("db", { ...DEPLOYMENTS, selector: { matchLabels: { team: "a" } } })),
    );
    await ns.patch(db, {
      spec: { workload: { selector: { matchExpressions: [{ key: "a", operator: "Is" }] } } },
    });
    await ns.expectNotReady(db, "InvalidSelector");
    await ns.expectReady(await ns.create(binding("other", web)));
    await expectMounts(ns, web, ["/bindings/db", "/bindings/other"]);
    await ns.delete(db);
    await expectMounts(ns, web, ["/bindings/other"]);
  });

  test("over many workloads writes one status, which sums up the failures", async () => {
    const ns = await cluster.namespace();
    const clashing = { containers: [container({ env: [{ name: "HOST", value: "mine" }] })] };
    const good: Manifest[] = [];
    for (let index = 0; index < 15; index++) {
      good.push(await ns.create(labelled(`good-${index}`, { team: "a" })));
      await ns.create(labelled(`bad-${index}`, { team: "a" }, clashing));
    }
    const workload = { ...DEPLOYMENTS, selector: { matchLabels: { team: "a" } } };
    const db = await ns.create(binding("db", workload, { env: [{ name: "HOST", key: "host" }] }));
    await ns.expectNotReady(
      db,
      "VariableConflict",
      /^Deployment "bad-0".*"bad-1".*"bad-10".*More workloads fail too$/,
    );
    for (const each of good) expect(mountPaths(podSpecOf(await ns.get(each)))).toEqual(["/bindings/db"]);
    await expectMounts(ns, await ns.create(labelled("late", { team: "a" })), ["/bindings/db"]);
    expect(await writesTo(ns.name, "servicebindings/status")).toHaveLength(1);
  });
});

describe("a bad binding", () => {
  test("loses a clash to the older one, and wins when that is deleted", async () => {
    const ns = await cluster.namespace();
    const app = await ns.create(deployment("app"));
    const older = await ns.expectReady(await ns.create(binding("a", app, { name: "db" })));
    const younger = await ns.create(binding("b", app, { name: "db" }));
    await ns.expectNotReady(younger, "MountPathConflict", 'ServiceBinding "a"');
    await ns.expectReady(older);
    await ns.delete(older);
    await ns.expectReady(younger);
    await expectMounts(ns, app, ["/bindings/db"]);
  });

  test("that the API server refuses is reported, and holds up no other", async () => {
    const ns = await cluster.namespace();
    const admission = "admissionregistration.k8s.io/v1";
    const rule = {
      apiGroups: ["apps"],
      apiVersions: ["v1"],
      operations: ["CREATE", "UPDATE"],
      resources: ["deployments"],
    };
    const [, enforcement] = await ns.apply([
      {
        apiVersion: admission,
        kind: "ValidatingAdmissionPolicy",
        metadata: { name: "no-bad" },
        spec: {
          matchConstraints: { resourceRules: [rule] },
          validations: [
            {
              expression:
                "object.spec.template.spec.containers[0].?volumeMounts.orValue([]).all(m, m.mountPath != '/bindings/bad')",
              message: `not there ${"x".repeat(3000)}`,
            },
          ],
        },
      },
      {
        apiVersion: admission,
        kind: "ValidatingAdmissionPolicyBinding",
        metadata: { name: "no-bad" },
        spec: { policyName: "no-bad", validationActions: ["Deny"] },
      },
    ]);
    const volumeMounts = [{ name: "v", mountPath: "/bindings/bad" }];
    let probes = 0;
    await eventually(() => {
      const probe = deployment(`probe-${probes++}`, {
        containers: [container({ volumeMounts })],
        volumes: [{ name: "v" }],
      });
      return expect(ns.create(probe)).rejects.toThrow("not there");
    });

    const bindings = await ns.apply(["a", "bad", "c"].map((name) => binding(name, deployment("app"))));
    for (const each of bindings) await ns.expectNotReady(each, "WorkloadNotFound");
    const app = await ns.create(deployment("app"));
    const [a, bad, c] = bindings as [Manifest, Manifest, Manifest];
    const { status } = await ns.expectNotReady(bad, "WorkloadRejected", "not there");
    expect(status.conditions[0].message.length).toBeLessThan(500);
    await ns.expectReady(a);
    await ns.expectReady(c);
    expect((await expectMounts(ns, app, ["/bindings/a", "/bindings/c"])).metadata.generation).toBe(2);

    await ns.delete(enforcement!);
    await ns.expectReady(bad);
  });

  test.each([
    [
      "a mistyped kind",
      { apiVersion: "apps/v1", kind: "deployment" },
      "KindNotFound",
      "did you mean Deployment",
    ],
    ["a mistyped version", { apiVersion: "apps/v2", kind: "Deployment" }, "KindNotFound", "apps/v2"],
    [
      "a missing CRD",
      { apiVersion: "absent.example.com/v1", kind: "App" },
      "KindNotFound",
      "install its CRD",
    ],
    ["a missing right", { apiVersion: "example.com/v1", kind: "Locked" }, "Forbidden", "lockeds.example.com"],
    ["a Secret as its workload", SECRET, "InvalidSpec", "not a workload"],
  ])("with %s says so, and can be deleted", async (_, type, reason, message) => {
    const ns = await cluster.namespace();
    const db = await ns.create(binding("db", { ...type, name: "app" }));
    expect((await ns.expectNotReady(db, reason, message)).metadata.finalizers).toBeUndefined();
    await ns.delete(db);
    await ns.expectGone(db);
  });

  test("does not hold up the deletion of its namespace", async () => {
    const ns = await cluster.namespace();
    await ns.expectReady(await ns.create(binding("db", await ns.create(deployment("app")))));
    const namespace = { apiVersion: "v1", kind: "Namespace", name: ns.name };
    await ns.delete(namespace);
    await ns.expectGone(namespace);
  });

  test("whose stated plural is not the kind's is refused", async () => {
    const ns = await cluster.namespace();
    const stating = (plural: string) => ({
      annotations: { "svcbind.service.binding/workload-resource": plural },
    });
    const app = await ns.create(deployment("app"));
    const db = await ns.create(binding("db", app, {}, stating("statefulsets")));
    await ns.expectNotReady(db, "ResourceMismatch", '"deployments"');
    expect(await writesTo(ns.name, "deployments")).toEqual([]);
    await ns.patch(db, { metadata: stating("deployments") });
    await ns.expectReady(db);
  });
});

describe("the workload's owner", () => {
  test.each(["recreates", "replaces", "rolls back"])("%s it, and it is bound again", async (action) => {
    const ns = await cluster.namespace();
    const app = await ns.create(deployment("app"));
    await ns.expectReady(await ns.create(binding("db", app)));
    const bound = await ns.get(app);
    if (action === "recreates") {
      await ns.delete(app);
      await ns.create(deployment("app"));
    } else if (action === "replaces") {
      await ns.client.replace(await cluster.discovery.resolve(app), {
        ...deployment("app"),
        metadata: { namespace: ns.name, name: "app" },
      });
    } else {
      await ns.patch(app, [{ op: "replace", path: "/spec/template", value: app.spec.template }]);
    }
    await expectRestored(ns, bound);
  });

  test("rolls back to a revision whose binding has gone, and it is unbound again", async () => {
    const ns = await cluster.namespace();
    const app = await ns.create(deployment("app"));
    const db = await ns.expectReady(await ns.create(binding("db", app)));
    const { template } = (await ns.get(app)).spec;
    await ns.delete(db);
    await expectRestored(ns, app);
    await ns.patch(app, [{ op: "replace", path: "/spec/template", value: template }]);
    await expectRestored(ns, app);
  });

  test.each([[[]], [["--server-side"]]])(
    "runs kubectl apply %s, and keeps the binding with no second rollout",
    async (flags) => {
      const ns = await cluster.namespace();
      const apply = async (podSpec?: object) => {
        const input = JSON.stringify(deployment("app", podSpec));
        const result = await cluster.kubectl(["apply", "-n", ns.name, ...flags, "-f", "-"], { input });
        expect(result.code, result.stderr).toBe(0);
      };
      await apply();
      const db = await ns.expectReady(
        await ns.create(binding("db", deployment("app"), { env: [{ name: "HOST", key: "host" }] })),
      );
      const own = { env: [{ name: "MINE", value: "1" }], volumeMounts: [{ name: "tmp", mountPath: "/tmp" }] };
      await apply({ containers: [container(own)], volumes: [{ name: "tmp", emptyDir: {} }] });
      // An edit that changes nothing in the workload shows when the core has looked at it again.
      await ns.patch(db, { spec: { name: "db" } });
      await ns.expectReady(db);
      expect((await expectMounts(ns, deployment("app"), ["/bindings/db", "/tmp"])).metadata.generation).toBe(
        3,
      );
    },
  );

  test("keeps putting back a projection whose binding has gone, and meets a back-off", async () => {
    const ns = await cluster.namespace();
    const app = await ns.create(deployment("app"));
    const db = await ns.expectReady(await ns.create(binding("db", app)));
    const { template } = (await ns.get(app)).spec;
    await ns.delete(db);
    await eventually(async () => {
      await ns.patch(app, [{ op: "replace", path: "/spec/template", value: template }]);
      expect(core.logs).toContain(`"key":"${ns.name}/Deployment.apps/app","reason":"ProjectionContested"`);
    });
    await expectRestored(ns, app);
  });

  test("keeps undoing the binding, meets a back-off, and is named", async () => {
    const ns = await cluster.namespace();
    const app = deployment("app");
    const path = `/apis/apps/v1/namespaces/${ns.name}/deployments`;
    const asOwner = { body: app, query: { fieldManager: "stubborn" } };
    await cluster.client.request("POST", path, asOwner);
    const db = await ns.expectReady(await ns.create(binding("db", app)));
    await eventually(async () => {
      await cluster.client.request("PUT", `${path}/app`, asOwner);
      const [ready] = (await ns.get(db)).status.conditions;
      expect(ready).toMatchObject({
        reason: "ProjectionContested",
        message: expect.stringContaining('"stubborn"'),
      });
    });
    await ns.expectReady(db);
    await expectMounts(ns, app, ["/bindings/db"]);
  });
});

test("a workload bound by the reference implementation is taken over in one rollout", async () => {
  const ns = await cluster.namespace();
  const finalizers = ["servicebinding.io/finalizer"];
  const db = await ns.create(
    binding("db", deployment("app"), { env: [{ name: "HOST", key: "host" }] }, { finalizers }),
  );
  const name = `servicebinding-${db.metadata.uid}`;
  const app = await ns.create(
    deployment("app", {
      containers: [
        container({
          env: [fromSecret("HOST", "host")],
          volumeMounts: [{ name, mountPath: "/bindings/db", readOnly: true }],
        }),
      ],
      volumes: [{ name, projected: { sources: [{ secret: { name: SECRET.name } }] } }],
    }),
  );
  await ns.expectReady(db);
  const bound = await expectMounts(ns, app, ["/bindings/db"]);
  expect(bound.metadata.generation).toBe(2);
  expect(JSON.stringify(bound.spec)).not.toContain(name);

  // Its finalizer keeps the binding, but not the projection.
  await ns.delete(db);
  expect(podSpecOf(await expectMounts(ns, app, [])).containers[0].env).toBeUndefined();
});

test("the core has no right on Secrets, and has asked for none", async () => {
  for (const verb of ["get", "list", "watch"]) {
    const { stdout } = await cluster.kubectl(["auth", "can-i", verb, "secrets", "--as", CORE_USER]);
    expect(stdout.trim()).toBe("no");
  }
  expect((await cluster.requests(CORE_USER)).filter(({ resource }) => resource === "secrets")).toEqual([]);
});
