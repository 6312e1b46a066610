import { expect, test } from "vitest";
import { binding, DEPLOYMENT, mapper } from "../install/support/install.js";
import { ref, secret, type Manifest } from "../support/index.js";
import { exec, home, kubectl, patiently, POD, RELEASE, rollout, useNamespace } from "./support/target.js";
import { application, podSpec, postgres, sql } from "./support/workloads.js";

const shop = useNamespace("chart");
const podsOf = (component: string) => home.list(POD, `app.kubernetes.io/component=${component}`);

test("the controllers run on Node 24, not as root, with nothing to write to", async () => {
  const facts = `[process.versions.node.split(".")[0], process.getuid(), /^\\S+ \\/ \\S+ ro\\b/m.test(fs.readFileSync("/proc/mounts", "utf8"))].join()`;
  expect(await exec(home, `deployment/${RELEASE}-type-provider`, "node", "-p", facts)).toBe(
    "24,65532,true\n",
  );
});

test("an application logs in to PostgreSQL with a chain's entries, before and after a rotation", async () => {
  const [before, after] = [`p@ss &<="'/ 1`, `n3w:?#%\\ 2`];
  await shop.apply(postgres());
  await rollout(shop, "postgres");
  await sql(shop, `create role shop login password $$${before}$$`);

  const { spec } = await shop.get({ apiVersion: "v1", kind: "Service", name: "postgres" });
  const address = {
    apiVersion: "v1",
    kind: "ConfigMap",
    metadata: { name: "db" },
    data: { ip: spec.clusterIP },
  };
  const credentials = secret("db-user", { user: "shop", pass: before });
  const fields = mapper("JSONPath", "db", {
    service: ref(address),
    sources: [{ id: "user", ...ref(credentials), name: "{.metadata.name}-user" }],
    mappings: [
      { name: "host", key: "ip" },
      { name: "username", source: "user", key: "user" },
      { name: "password", source: "user", key: "pass" },
    ],
  });
  const value = "postgresql://{{ .username }}:{{ uriescape .password }}@{{ .host }}/postgres";
  const uri = mapper("GoV1Template", "db", { service: ref(fields), mappings: [{ name: "uri", value }] });
  const typed = mapper("TypeProvider", "db", { service: ref(uri), type: "postgresql" });
  const bound = binding("db", ref(typed), ref(application("app")));
  await shop.apply([address, credentials, fields, uri, typed, bound, application("app")]);
  await patiently(() => shop.expectReady(bound));
  await rollout(shop, "app");

  const pods = await shop.list(POD, "app=app");
  const pod = pods.find(({ metadata }) => !metadata.deletionTimestamp)!.metadata.name;
  const read = (entry: string) => exec(shop, pod, "cat", `/bindings/db/${entry}`);
  const logIn = () =>
    exec(shop, pod, "sh", "-c", 'psql -w -Atc "select current_user" "$(cat $SERVICE_BINDING_ROOT/db/uri)"');
  expect([await read("type"), await read("password")]).toEqual(["postgresql", before]);
  expect(await patiently(logIn)).toBe("shop\n");

  await sql(shop, `alter role shop password $$${after}$$`);
  await expect(logIn()).rejects.toThrow("password authentication failed");
  await shop.patch(credentials, { stringData: { pass: after } });
  await patiently(async () => expect(await read("password")).toBe(after));
  expect(await logIn()).toBe("shop\n");
});

test("killing the leaders loses nothing", async () => {
  const holder = async (name: string): Promise<string> =>
    (await home.get({ apiVersion: "coordination.k8s.io/v1", kind: "Lease", name: `svcbind-${name}` })).spec
      .holderIdentity;
  const source = secret("cache", { password: "one" });
  const copy = mapper("JSONPath", "cache", { service: ref(source) });
  await shop.apply([source, copy]);
  await patiently(() => shop.expectEntries(copy, { password: "one" }));

  // With no chance to finish its work or hand over its Lease. The Pod's other processes are its sandbox and this one.
  const kill = `for (const id of fs.readdirSync("/proc").map(Number)) if (id > 1 && id !== process.pid && fs.readFileSync("/proc/" + id + "/cmdline", "utf8").includes("--leader-elect")) process.kill(id, "SIGKILL")`;
  const leaders = new Map<string, string>();
  for (const name of ["core", "jsonpath"]) {
    await patiently(async () => {
      const pods = (await podsOf(name)).map(({ metadata }) => metadata.name);
      leaders.set(name, await holder(name));
      expect(pods).toHaveLength(2);
      expect(pods).toContain(leaders.get(name)!.split("_")[0]);
    });
  }
  // The command may be cut off as its container dies. The exit code below shows that it worked.
  for (const identity of leaders.values())
    await exec(home, identity.split("_")[0]!, "node", "-e", kill).catch(() => {});

  const worker = application("worker");
  worker.spec.replicas = 0;
  const bound = binding("cache", ref(copy), ref(worker));
  await shop.apply([secret("cache", { password: "two" }), worker, bound]);
  await patiently(() => shop.expectEntries(copy, { password: "two" }));
  await patiently(() => shop.expectReady(bound));
  for (const [name, identity] of leaders) {
    await patiently(async () => {
      const [{ lastState }] = (await home.get({ ...POD, name: identity.split("_")[0]! })).status
        .containerStatuses;
      expect(lastState.terminated?.exitCode).toBe(137);
    });
    expect(await holder(name)).not.toBe(identity);
  }
});

const once = {
  restartPolicy: "Never",
  ...podSpec("cd $SERVICE_BINDING_ROOT/queue; echo $(cat type) $(cat provider) $(cat password)"),
};

test.each([
  { apiVersion: "batch/v1", kind: "Job", spec: { template: { spec: once } } },
  { ...POD, spec: once },
])("the webhook binds a $kind, which reads an overridden type and provider", async ({ spec, ...type }) => {
  const labels = { uses: "queue" };
  const source = secret("queue", { type: "amqp", provider: "unknown", password: "s3cret" });
  const bound = binding(type.kind.toLowerCase(), ref(source), { ...type, selector: { matchLabels: labels } });
  Object.assign(bound.spec, { name: "queue", type: "rabbitmq", provider: "acme" });
  await shop.apply([source, bound]);

  // One that is made before every replica knows of the binding stays unbound.
  let tries = 0;
  const workload = await patiently(async () => {
    const made: Manifest = await shop.create({
      ...type,
      metadata: { name: `once-${++tries}`, labels },
      spec,
    });
    if (JSON.stringify(made.spec).includes("/bindings/queue")) return made;
    await kubectl("delete", type.kind, made.metadata.name, "-n", shop.name, "--wait=false");
    throw new Error(`the ${type.kind} was admitted unbound`);
  });
  await patiently(async () => {
    const logs = await kubectl("logs", "-n", shop.name, `${type.kind}/${workload.metadata.name}`);
    expect(logs).toBe("rabbitmq acme s3cret\n");
  });
  await patiently(() => shop.expectReady(bound));
});

test("with the webhook down, a workload is admitted, and the core binds it", async ({ onTestFinished }) => {
  onTestFinished(async () => {
    await home.patch({ ...DEPLOYMENT, name: `${RELEASE}-webhook` }, { spec: { replicas: 2 } });
    await rollout(home, `${RELEASE}-webhook`);
  });
  const late = application("late");
  const source = secret("mail", { type: "smtp" });
  const bound = binding("mail", ref(source), ref(late));
  await shop.apply([source, bound]);
  await patiently(async () => {
    const type = { apiVersion: "admissionregistration.k8s.io/v1", kind: "MutatingWebhookConfiguration" };
    const { webhooks } = await home.get({ ...type, name: `${RELEASE}-webhook` });
    expect(webhooks[0].rules.flatMap(({ resources }: Manifest) => resources)).toContain("deployments");
  });
  await home.patch({ ...DEPLOYMENT, name: `${RELEASE}-webhook` }, { spec: { replicas: 0 } });
  await patiently(async () => expect(await podsOf("webhook")).toEqual([]));

  expect((await shop.create(late)).spec.template.spec.volumes).toBeUndefined();
  await patiently(async () =>
    expect(await exec(shop, "deployment/late", "cat", "/bindings/mail/type")).toBe("smtp"),
  );
});

test("the controllers have logged only JSON", async () => {
  const lines = await kubectl("logs", "-n", home.name, "-l", "app.kubernetes.io/name=svcbind", "--tail=-1");
  expect(lines).toContain('"msg":"started"');
  expect(lines.split("\n").filter((line) => line && !line.startsWith("{"))).toEqual([]);
});
