import { beforeAll, describe, expect, test } from "vitest";
import { examplesOf } from "../docs/support/markdown.js";
import { binding, mapper, rule } from "../install/support/install.js";
import { crd, ref, secret, type Manifest } from "../support/index.js";
import { argocd, useArgoCd } from "./support/argocd.js";
import { shop, startDatabase, watchLogins } from "./support/logins.js";
import { createShopChart, credentials, watchShop } from "./support/shop-chart.js";
import { exec, home, patiently, POD, rollout, svcbindIn, UNHOOKED, useNamespace } from "./support/target.js";
import { application as deploymentOf, podSpec, requiring } from "./support/workloads.js";

const { PODS_ARGOCD = "" } = process.env;
const WAVE = "argocd.argoproj.io/sync-wave";
const RBAC = "rbac.authorization.k8s.io";
const fragment = examplesOf("docs/guides/gitops.md").find(({ kind, metadata }) => !kind && metadata)!;
const SERVER_SIDE_DIFF = { annotations: fragment.metadata.annotations };

/** The order that docs/guides/gitops.md gives. */
const ORDER: Record<string, object> = {
  TypeProvider: { [WAVE]: "-3" },
  ServiceBinding: { [WAVE]: "-2" },
  Job: { [WAVE]: "-1", "argocd.argoproj.io/hook": "Sync" },
};

function early(object: Manifest) {
  object.metadata.annotations = ORDER[object.kind];
  return object;
}

/** As many charts render a Deployment whose values leave these out. */
function withNulls(version: string) {
  const workload = deploymentOf("shop");
  const { metadata, spec } = workload.spec.template;
  Object.assign(metadata, { annotations: null, labels: { ...metadata.labels, version } });
  Object.assign(spec, { volumes: null });
  Object.assign(spec.containers[0], { env: null, volumeMounts: null });
  return workload;
}

describe.skipIf(!PODS_ARGOCD)("under Argo CD, with self-heal", () => {
  const application = useArgoCd(PODS_ARGOCD);

  describe("the guide's chart", () => {
    const ns = useNamespace("argo");

    test("is installed, upgraded, rolled back and removed, with one rollout each and no unbound Pod", async () => {
      const app = application(ns, SERVER_SIDE_DIFF);
      const values = await createShopChart("helm", app.path, ({ kind }) => ORDER[kind] ?? {});
      await ns.create(credentials);
      const watched = watchShop(ns);
      for (const [index, version] of ["one", "two", "one"].entries()) {
        await app.release({ helm: values(version) });
        expect(await app.synced()).toBe("Synced");
        await watched.expectVersion(version);
        await watched.expectMigrated(version);
        expect(await watched.generations()).toEqual([index + 1, index + 1]);
      }
      await app.remove();
      await watched.expectGone();
      watched.expectNoUnboundPod();
    });
  });

  describe.each([
    { name: "the server-side diff", options: SERVER_SIDE_DIFF, status: "Synced" },
    {
      name: "server-side apply and diff",
      options: { ...SERVER_SIDE_DIFF, syncOptions: ["ServerSideApply=true"] },
      status: "Synced",
    },
    { name: "the default diff", options: {}, status: "OutOfSync" },
  ])("null lists and annotations, with $name", ({ options, status }) => {
    const ns = useNamespace("argo");

    test(`take the next release, and are ${status}`, async () => {
      const app = application(ns, options);
      const bound = binding("db", ref(credentials), ref(withNulls("one")));
      await app.release([credentials, bound, withNulls("one")]);
      await app.synced();
      await ns.expectReady(bound);
      const { generation } = (await ns.get(withNulls("one"))).metadata;

      await app.release([credentials, bound, withNulls("two")]);
      expect(await app.synced()).toBe(status);
      await rollout(ns, "shop");
      expect(await exec(ns, "deployment/shop", "cat", "/bindings/db/password")).toBe("s3cret");
      expect((await ns.get(withNulls("two"))).metadata.generation).toBe(generation + 1);
    });
  });

  describe("null lists, with Pods bound by label", () => {
    const ns = useNamespace("argo");

    test("are Synced under the default diff", async () => {
      const app = application(ns);
      const bound = early(
        binding("db", ref(credentials), { ...POD, selector: { matchLabels: { app: "shop" } } }),
      );
      await ns.create(credentials);
      await app.release([bound, requiring("db", withNulls("one"))]);
      expect(await app.synced()).toBe("Synced");
      await rollout(ns, "shop");
      expect(await exec(ns, "deployment/shop", "cat", "/bindings/db/password")).toBe("s3cret");
      expect((await ns.get(withNulls("one"))).metadata.generation).toBe(1);
    });
  });

  describe.each([
    { name: "the webhook", labels: { app: "shop" } },
    { name: "no webhook", labels: { [UNHOOKED]: "true" } },
  ])("svcbind bind --env-from beside the workload's own envFrom, with $name", ({ labels }) => {
    const ns = useNamespace("argo");

    test("gives variables that follow a rotation, and stays Synced", async () => {
      const urlOf = await startDatabase(ns, "first", "second");
      const source = await ns.create(secret("db", { type: "postgresql", URL: urlOf("first") }));
      const settings = {
        apiVersion: "v1",
        kind: "ConfigMap",
        metadata: { name: "settings" },
        data: { LOG: "info" },
      };
      const workload = shop({ envFrom: [{ configMapRef: { name: "settings" } }] });
      workload.metadata.labels = labels;
      const app = application(ns);
      await app.release([settings, workload]);
      await app.synced();

      const logins = watchLogins(ns);
      const { code, stdout, stderr } = await svcbindIn(
        ns,
        "bind",
        "secret/db",
        "deploy/shop",
        "--env-from",
        "DATABASE_",
      );
      expect(code, stdout + stderr).toBe(0);
      await logins.expectAccount("first");
      await ns.patch(source, { stringData: { URL: urlOf("second") } });
      await logins.expectAccount("second");
      expect(await exec(ns, "deployment/shop", "sh", "-c", "echo $LOG")).toBe("info\n");

      // This sync applies the Deployment again.
      await app.release([settings, { ...workload, spec: { ...workload.spec, minReadySeconds: 1 } }]);
      expect(await app.synced()).toBe("Synced");
      expect(await logins.rollouts()).toBe(3);
    });
  });

  describe("a custom resource with atomic lists", () => {
    const [hooked, bare] = [useNamespace("argo"), useNamespace("argo")];
    const runner = (labels: object = {}): Manifest => ({
      apiVersion: "example.com/v1",
      kind: "Runner",
      metadata: { name: "shop", labels },
      spec: { template: { spec: podSpec("true") } },
    });
    const bound = binding("db", ref(credentials), ref(runner()));

    beforeAll(async () => {
      await home.apply([
        crd("example.com/v1", "Runner"),
        {
          apiVersion: `${RBAC}/v1`,
          kind: "ClusterRole",
          metadata: { name: "svcbind-test-runners", labels: { "servicebinding.io/controller": "true" } },
          rules: [rule("get list watch patch", "runners.example.com")],
        },
      ]);
    });

    test("stays bound and Synced with the webhook and the server-side diff", async () => {
      const app = application(hooked, SERVER_SIDE_DIFF);
      await app.release([credentials, runner(), bound]);
      await app.synced();
      await hooked.expectReady(bound);
      const { generation } = (await hooked.get(runner())).metadata;
      await app.release([credentials, runner({ version: "two" }), bound]);
      expect(await app.synced()).toBe("Synced");
      expect((await hooked.get(runner())).metadata.generation).toBe(generation);
    });

    test("flaps under server-side apply without the webhook, and the status and explain name the cure", async () => {
      await application(bare, { syncOptions: ["ServerSideApply=true"] }).release([
        credentials,
        runner({ [UNHOOKED]: "true" }),
        bound,
      ]);
      await patiently(async () =>
        expect(JSON.stringify((await bare.get(bound)).status)).toMatch(/argocd-controller.*run the webhook/),
      );
      expect((await svcbindIn(bare, "explain", "runner/shop")).stdout).toContain("run the webhook");
    });
  });

  describe("the author policy", () => {
    const ns = useNamespace("argo");
    const copy = mapper("TypeProvider", "db", { service: ref(credentials), type: "postgresql" });

    test("judges Argo CD's own account, or the one that it impersonates", async () => {
      await ns.apply([
        credentials,
        { apiVersion: "v1", kind: "ServiceAccount", metadata: { name: "deployer" } },
        {
          apiVersion: `${RBAC}/v1`,
          kind: "Role",
          metadata: { name: "deployer" },
          rules: [rule("*", "typeproviders.mapping.service.binding")],
        },
        {
          apiVersion: `${RBAC}/v1`,
          kind: "RoleBinding",
          metadata: { name: "deployer" },
          roleRef: { apiGroup: RBAC, kind: "Role", name: "deployer" },
          subjects: [{ kind: "ServiceAccount", name: "deployer", namespace: ns.name }],
        },
      ]);
      const destination = { server: "https://kubernetes.default.svc", namespace: ns.name };
      await argocd.apply({
        apiVersion: "argoproj.io/v1alpha1",
        kind: "AppProject",
        metadata: { name: ns.name },
        spec: {
          sourceRepos: ["*"],
          destinations: [destination],
          destinationServiceAccounts: [{ ...destination, defaultServiceAccount: "deployer" }],
        },
      });
      const app = application(ns, { project: ns.name });
      await app.release([copy]);
      await app.synced();
      await ns.expectEntries(copy, { type: "postgresql", password: "s3cret" });

      const settings = { apiVersion: "v1", kind: "ConfigMap", name: "argocd-cm" };
      await argocd.patch(settings, { data: { "application.sync.impersonation.enabled": "true" } });
      await app.release([copy, { ...copy, metadata: { name: "other" } }]);
      await app.synced({ message: expect.stringContaining("ValidatingAdmissionPolicy") });
      expect(await ns.find({ ...ref(copy), name: "other" })).toBeUndefined();
      await argocd.patch(settings, { data: { "application.sync.impersonation.enabled": null } });
    });
  });
});
