import { cpSync, writeFileSync } from "node:fs";
import { MAPPERS } from "@svcbind/cli";
import { afterEach, describe, expect, test } from "vitest";
import { attempt, binding, can, CHART, DEPLOYMENT, enabling, EVERYTHING } from "./support/install.js";
import { install, mapper, rule, runDeployment, userIn } from "./support/install.js";
import {
  crd,
  deployment,
  eventually,
  parseManifests,
  readManifests,
  ref,
  secret,
  useCluster,
} from "../support/index.js";
import type { Manifest, Namespace } from "../support/index.js";

const HOME = "svcbind-system";
const LINUX = { "kubernetes.io/os": "linux" };
const cluster = useCluster({ crdFolders: [], crds: [crd("example.com/v1", "Database")] });

const account = (name: string, home = HOME) => `system:serviceaccount:${home}:svcbind-${name}`;
const names = (objects: Manifest[]) => objects.map(({ metadata }) => metadata.name).sort();
const byIdentity = (objects: Manifest[]) =>
  Object.fromEntries(objects.map((each) => [`${each.kind}/${each.metadata.name}`, each]));

async function rendered(values: object) {
  const args = ["template", "svcbind", CHART, "-n", HOME, "-f", "-"];
  const { code, stdout, stderr } = await cluster.helm(args, { input: JSON.stringify(values) });
  if (code !== 0) throw new Error(stderr);
  return parseManifests(stdout);
}

/** Secret → JSONPath → TypeProvider → Deployment. Gives the last mapper, once all is bound. */
async function expectChain(ns: Namespace, name = "db") {
  const first = mapper("JSONPath", name, {
    service: ref(secret("db", {})),
    mappings: [{ name: "port", value: "1" }],
  });
  const last = mapper("TypeProvider", name, { service: ref(first), type: "mysql" });
  const bound = binding("db", ref(last), ref(deployment("app")));
  await eventually(() => ns.apply([secret("db", { host: "db" }), deployment("app"), first, last, bound]));
  await ns.expectEntries(last, { host: "db", port: "1", type: "mysql" });
  await ns.expectReady(bound);
  return last;
}

describe("as rendered", () => {
  test("the chart with everything on is the plain manifests", async () => {
    const fromChart = await rendered(EVERYTHING);
    for (const { metadata } of fromChart)
      if (metadata.annotations?.["helm.sh/resource-policy"]) delete metadata.annotations;
    const plain = readManifests("manifests").filter(
      ({ kind }) => !["Namespace", "Kustomization"].includes(kind),
    );
    expect(byIdentity(fromChart)).toEqual(byIdentity(plain));
  });

  test("a controller's own values replace the defaults", async () => {
    const objects = await rendered({
      image: { repository: "example.com/svcbind", digest: "sha256:abc" },
      defaults: {
        replicas: 2,
        nodeSelector: { pool: "a" },
        priorityClassName: "high",
        podLabels: { team: "1" },
      },
      core: { replicas: 0, nodeSelector: { zone: "b" }, logLevel: "debug" },
      ...enabling("jsonpath"),
    });
    const [core, jsonpath] = objects.filter(({ kind }) => kind === "Deployment").map(({ spec }) => spec);
    expect([core.replicas, core.template.spec.nodeSelector]).toEqual([0, { ...LINUX, zone: "b" }]);
    expect(core.template.spec.containers[0].args).toContain("--log-level=debug");
    expect(jsonpath).toMatchObject({
      replicas: 2,
      template: {
        metadata: { labels: { team: "1" } },
        spec: {
          nodeSelector: { ...LINUX, pool: "a" },
          priorityClassName: "high",
          containers: [{ image: "example.com/svcbind@sha256:abc" }],
        },
      },
    });
  });

  test("with cert-manager, the webhook mounts its certificate and has no right on Secrets", async () => {
    const all = await rendered({
      webhook: { enabled: true, timeoutSeconds: 9, certManager: { enabled: true } },
    });
    const objects = byIdentity(all);
    const { secretName, dnsNames, issuerRef } = objects["Certificate/svcbind-webhook"]!.spec;
    expect(dnsNames).toEqual([`svcbind-webhook.${HOME}.svc`]);
    expect(objects).toHaveProperty([`${issuerRef.kind}/${issuerRef.name}`]);
    const { volumes, containers } = objects["Deployment/svcbind-webhook"]!.spec.template.spec;
    expect(volumes).toMatchObject([{ secret: { secretName } }]);
    expect(containers[0].args).toContain(`--webhook-cert-dir=${containers[0].volumeMounts[0].mountPath}`);
    expect(objects["MutatingWebhookConfiguration/svcbind-webhook"]).toMatchObject({
      metadata: { annotations: { "cert-manager.io/inject-ca-from": `${HOME}/svcbind-webhook` } },
      webhooks: [{ timeoutSeconds: 9 }],
    });
    expect(JSON.stringify(all.map(({ rules }) => rules))).not.toContain("secrets");
  });

  test("the webhook's port is a value, which its Service follows", async () => {
    const objects = byIdentity(await rendered({ webhook: { enabled: true, port: 10_250 } }));
    const [{ args, ports }] = objects["Deployment/svcbind-webhook"]!.spec.template.spec.containers;
    const [{ targetPort }] = objects["Service/svcbind-webhook"]!.spec.ports;
    expect(args).toContain("--webhook-bind-address=:10250");
    expect(ports).toContainEqual({ name: targetPort, containerPort: 10_250 });
  });

  test.each([
    [{ webhook: { enabled: true, port: 8081 } }, "webhook.port cannot be"],
    [{ mappers: { jsonPath: { enabled: true } } }, "jsonPath"],
    [{ core: { enable: true } }, "enable"],
    [{ namespaces: ["a,b"] }, "namespaces"],
    [{ core: { enabled: false }, webhook: { enabled: true } }, "needs core.enabled"],
  ])("%j is refused", async (values, message) => {
    await expect(rendered(values)).rejects.toThrow(message);
  });
});

describe("as installed", () => {
  afterEach(async () => {
    const releases = JSON.parse((await cluster.helm(["list", "-A", "-o", "json"])).stdout);
    for (const { name, namespace } of releases) await cluster.helm(["uninstall", name, "-n", namespace]);
  });

  test("controllers come and go by one upgrade, and what users made stays", async () => {
    const home = cluster.in(HOME);
    const crds = async () => names(await home.list(crd("a.b/v1", "Any")));
    await install(cluster, enabling("jsonpath"));
    expect(names(await home.list(DEPLOYMENT))).toEqual(["svcbind-core", "svcbind-jsonpath"]);
    expect((await crds()).filter((name) => name.includes("mapping.service"))).toEqual([
      "jsonpaths.mapping.service.binding",
    ]);

    await install(cluster, enabling("jsonpath", "type-provider"));
    for (const name of ["core", "jsonpath", "type-provider"])
      await runDeployment(cluster, HOME, `svcbind-${name}`);
    const ns = await cluster.namespace();
    const last = await expectChain(ns);
    const installed = await crds();

    await install(cluster, enabling("jsonpath"));
    expect(names(await home.list(DEPLOYMENT))).toEqual(["svcbind-core", "svcbind-jsonpath"]);
    await expect.poll(() => can(cluster, account("type-provider"), "get", "secrets")).toBe(false);
    const user = await userIn(cluster, ns, [rule("create", "typeproviders.mapping.service.binding")]);
    await home.get({
      apiVersion: "admissionregistration.k8s.io/v1",
      kind: "ValidatingAdmissionPolicy",
      name: "svcbind-type-provider-author",
    });
    await attempt(cluster, user, "POST", { ...last, metadata: { name: "meanwhile" } }).expectRefused(
      "you need the right",
    );

    expect((await cluster.helm(["uninstall", "svcbind", "-n", HOME])).code).toBe(0);
    expect(await home.list(DEPLOYMENT)).toEqual([]);
    expect(await crds()).toEqual(installed);
    expect(await ns.entries(last)).toMatchObject({ type: "mysql" });
  });

  test("each account has the rights that it needs, and no more", async () => {
    await install(cluster, EVERYTHING);
    const kinds = await Promise.all(Object.values(MAPPERS).map(async (load) => (await load()).default));
    const plurals = kinds.map(({ definition }) => `${definition.plural}.mapping.service.binding`);
    for (const name of ["core", ...Object.keys(MAPPERS)]) {
      for (const plural of plurals)
        await expect.poll(() => can(cluster, account(name), "watch", plural)).toBe(true);
    }
    await expect.poll(() => can(cluster, account("core"), "patch", "deployments.apps")).toBe(true);

    const READS = ["get", "list", "watch"];
    const WRITES = ["create", "update", "patch", "delete"];
    const workloads = [
      "pods",
      "deployments.apps",
      "statefulsets.apps",
      "daemonsets.apps",
      "cronjobs.batch",
      "jobs.batch",
    ];
    const denials: [string, string[], string[]][] = [
      ["core", [...READS, ...WRITES], ["secrets", "configmaps"]],
      ["core", ["create", "delete"], workloads],
      ["webhook", [...READS, ...WRITES], ["secrets", ...workloads]],
      ["selector", [...READS, ...WRITES], ["secrets", "configmaps"]],
      ["type-provider", READS, ["configmaps"]],
      ["jsonpath", WRITES, ["typeproviders.mapping.service.binding/status", "configmaps"]],
      ...Object.keys(MAPPERS).map((name): [string, string[], string[]] => [
        name,
        WRITES,
        // These two note on their own resources that a password has been made, and which account was chosen.
        [
          ...workloads,
          ...plurals.filter(
            (plural) => !["password", "recipe"].includes(name) || !plural.startsWith(`${name}s.`),
          ),
        ],
      ]),
      ["password", ["create", "update", "delete"], plurals],
      ["recipe", ["create", "update", "delete"], plurals],
      ["refresh", [...READS, ...WRITES], ["secrets", "configmaps", "deployments.apps"]],
      ["refresh", ["create", "update", "delete"], ["pods"]],
      ["recipe", WRITES, ["clusters.postgresql.cnpg.io", "clusterrecipes.mapping.service.binding"]],
      ["sharing", WRITES, ["namespaces", "bindingexports.mapping.service.binding"]],
    ];
    for (const [name, verbs, resources] of denials) {
      for (const resource of resources) {
        const allowed = await Promise.all(
          verbs.map((verb) => can(cluster, account(name), verb, resource, HOME)),
        );
        expect(
          verbs.filter((_, index) => allowed[index]),
          `${name} on ${resource}`,
        ).toEqual([]);
      }
    }
    const canI = (name: string) =>
      cluster.kubectl(["auth", "can-i", "list", "secrets", "-A", "--as", account(name)]);
    expect([(await canI("core")).stdout, (await canI("jsonpath")).stdout]).toEqual(["no\n", "yes\n"]);

    const ns = await cluster.namespace();
    for (const role of ["view", "edit"]) {
      await cluster.kubectl([
        "create",
        "rolebinding",
        role,
        "-n",
        ns.name,
        "--clusterrole",
        role,
        "--user",
        role,
      ]);
    }
    for (const plural of [...plurals, "servicebindings.servicebinding.io"]) {
      await expect.poll(() => can(cluster, "view", "list", plural, ns.name)).toBe(true);
      await expect.poll(() => can(cluster, "edit", "create", plural, ns.name)).toBe(true);
      expect(await can(cluster, "view", "create", plural, ns.name)).toBe(false);
      expect(await can(cluster, "edit", "patch", `${plural}/status`, ns.name)).toBe(false);
    }

    // The aggregated roles now have rules that Helm did not write.
    await install(cluster, {
      mappers: { ...EVERYTHING.mappers, selector: { enabled: true, readSecrets: true } },
    });
    expect(await can(cluster, account("core"), "patch", "deployments.apps")).toBe(true);
    await expect.poll(() => can(cluster, account("selector"), "list", "secrets")).toBe(true);
    expect(await can(cluster, account("selector"), "update", "secrets")).toBe(false);
  });

  test("a role for the core alone leaves a mapper Forbidden, with the label that mends it", async () => {
    await install(cluster, enabling("jsonpath"));
    await runDeployment(cluster, HOME, "svcbind-jsonpath");
    const ns = await cluster.namespace();
    const role = (label: string) => ({
      apiVersion: "rbac.authorization.k8s.io/v1",
      kind: "ClusterRole",
      metadata: { name: "databases", labels: { [label]: "true" } },
      rules: [rule("get list watch", "databases.example.com")],
    });
    const service = { apiVersion: "example.com/v1", kind: "Database", metadata: { name: "db" } };
    const reader = mapper("JSONPath", "db", {
      service: ref(service),
      mappings: [{ name: "a", path: ".kind" }],
    });
    await ns.apply([role("servicebinding.io/controller"), service, reader]);
    await ns.expectNotReady(
      reader,
      "Forbidden",
      /databases\.example\.com.*svcbind\.service\.binding\/mapper-reads/,
    );
    await expect
      .poll(() => ns.list({ apiVersion: "v1", kind: "Event" }))
      .toMatchObject([{ reason: "Forbidden" }]);
    await ns.apply(role("svcbind.service.binding/mapper-reads"));
    await ns.expectEntries(reader, { a: "Database" });
  });

  test("a second release serves its namespaces alone, with its mappers in one confined Pod", async () => {
    await install(cluster, enabling("jsonpath", "type-provider"));
    const [ns, , other] = [
      await cluster.namespace("west"),
      await cluster.namespace("east"),
      await cluster.namespace(),
    ];
    const values = {
      ...enabling("jsonpath", "type-provider"),
      namespaces: ["west", "east"],
      sharedPod: { enabled: true },
    };
    await install(cluster, { ...values, crds: { install: false } }, "svcbind-b", "123");
    expect(names(await cluster.in("123").list(DEPLOYMENT))).toEqual(["svcbind-b-core", "svcbind-b-mappers"]);
    await runDeployment(cluster, "123", "svcbind-b-core");
    await runDeployment(cluster, "123", "svcbind-b-mappers");

    const shared = cluster.in(ns.name, await cluster.serviceAccount("123", "svcbind-b-mappers"));
    await attempt(cluster, shared, "POST", secret("stranger", {})).expectRefused("only its own");
    const last = await expectChain(ns, "n".repeat(253));
    // This deletes the output and makes it anew.
    await ns.patch(last, { spec: { type: "mariadb" } });
    await expect.poll(async () => (await ns.secretOf(last)).type).toBe("servicebinding.io/mariadb");
    expect(await can(cluster, account("b-mappers", "123"), "get", "secrets", other.name)).toBe(false);
    expect(await can(cluster, account("b-core", "123"), "patch", "deployments.apps", other.name)).toBe(false);
  });

  test("an upgrade keeps what the webhook wrote under its namespaced roles", async () => {
    const ns = await cluster.namespace();
    const webhook = {
      enabled: true,
      extraArgs: ["--webhook-bind-address=127.0.0.1:0", "--webhook-drain-seconds=0"],
    };
    const values = { namespaces: [ns.name], core: { oamNamespace: "default" } };
    await install(cluster, { ...values, webhook });
    await runDeployment(cluster, HOME, "svcbind-webhook");
    await ns.apply(binding("db", ref(secret("db", {})), ref(deployment("app"))));
    const home = cluster.in(HOME);
    const type = { apiVersion: "admissionregistration.k8s.io/v1", kind: "MutatingWebhookConfiguration" };
    const hook = async () => (await home.get({ ...type, name: "svcbind-webhook" })).webhooks[0];
    await expect.poll(hook).toMatchObject({
      clientConfig: { caBundle: expect.any(String) },
      rules: [{ resources: ["deployments"] }],
    });
    const before = { hook: await hook(), certificate: await home.entries("svcbind-webhook-tls") };

    await install(cluster, { ...values, webhook: { ...webhook, timeoutSeconds: 9 } });
    expect(await hook()).toEqual({ ...before.hook, timeoutSeconds: 9 });
    expect(await home.entries("svcbind-webhook-tls")).toEqual(before.certificate);
    expect(await can(cluster, account("core"), "list", "workloaddefinitions.core.oam.dev", "default")).toBe(
      true,
    );
    expect(await can(cluster, account("core"), "list", "workloaddefinitions.core.oam.dev", ns.name)).toBe(
      false,
    );
  });

  test("Kustomize moves the plain manifests to a restricted namespace, where the policies still hold", async () => {
    const folder = cluster.plane.workspace.path;
    cpSync("manifests", `${folder}/base`, { recursive: true });
    writeFileSync(`${folder}/kustomization.yaml`, "namespace: moved\nresources: [base]\n");
    const applied = await cluster.kubectl(["apply", "-k", folder]);
    expect(applied.code, applied.stderr).toBe(0);

    const home = cluster.in("moved");
    for (const { metadata, spec } of await home.list(DEPLOYMENT)) {
      const pod = {
        apiVersion: "v1",
        kind: "Pod",
        metadata: { name: metadata.name },
        spec: spec.template.spec,
      };
      await attempt(cluster, home, "POST", pod).expectAdmitted();
      const unconfined = { ...pod, spec: { ...pod.spec, securityContext: {} } };
      await expect(home.create(unconfined)).rejects.toThrow("violates PodSecurity");
    }
    for (const name of ["core", "jsonpath", "type-provider"])
      await runDeployment(cluster, "moved", `svcbind-${name}`);
    const ns = await cluster.namespace();
    await expectChain(ns);
    const jsonpath = cluster.in(ns.name, await cluster.serviceAccount("moved", "svcbind-jsonpath"));
    await attempt(cluster, jsonpath, "DELETE", secret("db", {})).expectRefused("only its own");
  });
});
