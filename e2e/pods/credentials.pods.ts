import { describe, expect, test } from "vitest";
import { binding, mapper } from "../install/support/install.js";
import { ref, secret, type Manifest, type Namespace } from "../support/index.js";
import { exec, kubectl, patiently, POD, rollout, svcbindIn, useNamespace } from "./support/target.js";
import { application, podSpec, postgres, requiring, sql } from "./support/workloads.js";

function annotated(object: Manifest, name: string, value: string) {
  object.metadata.annotations = { [`svcbind.service.binding/${name}`]: value };
  return object;
}

const addressOf = async (ns: Namespace): Promise<string> =>
  (await ns.get({ apiVersion: "v1", kind: "Service", name: "postgres" })).spec.clusterIP;

describe("an application that knows nothing of bindings", () => {
  const ns = useNamespace("any");

  test("a Password initialises PostgreSQL, and psql logs in from env-from alone", async () => {
    const password = mapper("Password", "db", {});
    const [service, server] = postgres("--pwfile=/tmp/password");
    const toServer = annotated(
      binding("server", ref(password), ref(server)),
      "files",
      "password=/tmp/password",
    );
    await ns.apply([service, requiring("server", server), password, toServer]);
    await rollout(ns, "postgres");

    const mappings = [
      { name: "HOST", value: await addressOf(ns) },
      { name: "USER", value: "postgres" },
      { name: "PASSWORD", value: "{{ .password }}" },
    ];
    const variables = mapper("GoV1Template", "db", { service: ref(password), mappings });
    const client = requiring("client", application("client"));
    await ns.apply([
      client,
      variables,
      annotated(binding("client", ref(variables), ref(client)), "env-from", "PG"),
    ]);
    await rollout(ns, "client");
    expect(await patiently(() => exec(ns, "deployment/client", "psql", "-wAtc", "select current_user"))).toBe(
      "postgres\n",
    );
    await expect(exec(ns, "deployment/client", "sh", "-c", "PGPASSWORD=wrong psql -w")).rejects.toThrow(
      "password authentication failed",
    );

    const everything = await kubectl("get", "all,svcbind,events", "-n", ns.name, "-o", "yaml");
    expect(everything).not.toContain((await ns.entries(password)).password);
  });

  test("a Pod waits for the entry of a fixed file, and the rest of the folder stays", async () => {
    const source = secret("config", { other: "x" });
    const reader = requiring("config", application("reader"));
    await ns.apply([
      source,
      reader,
      annotated(binding("config", ref(source), ref(reader)), "files", "database.yml=/etc/database.yml"),
    ]);
    await patiently(async () =>
      expect(await kubectl("get", "events", "-n", ns.name)).toMatch(/FailedMount.*database\.yml/),
    );
    expect((await svcbindIn(ns, "explain", "deployment/reader")).stdout).toContain("FileEntryMissing");

    await ns.patch(source, { stringData: { "database.yml": "pool: 5\n" } });
    await rollout(ns, "reader");
    expect(await exec(ns, "deployment/reader", "cat", "/etc/database.yml", "/etc/passwd")).toMatch(
      /^pool: 5\n[^]*postgres/,
    );
  });

  const CONFIG_MAP = { configMap: { name: "kube-root-ca.crt" } };

  test.each([
    { name: "root-in-empty-dir", volume: { emptyDir: {} }, reason: "InvalidBindingRoot" },
    { name: "root-in-config-map", volume: CONFIG_MAP },
    { name: "file-in-empty-dir", volume: { emptyDir: {} }, subPath: "other", reason: "MountPathConflict" },
    { name: "file-in-config-map", volume: CONFIG_MAP, subPath: "other", reason: "MountPathConflict" },
  ])("a read-only volume, $name: the binding fails exactly if the container would", async (row) => {
    const { name, volume, subPath, reason } = row;
    const around = { name: "own", mountPath: "/config", readOnly: true };
    const within = { name: "inner", mountPath: "/config/inner", subPath };
    const volumes = [
      { name: "own", ...volume },
      { name: "inner", secret: { secretName: "config" } },
    ];
    const spec = { ...podSpec("true", { volumeMounts: [around, within] }), volumes, restartPolicy: "Never" };
    const source = await ns.apply(secret("config", { other: "x" }));
    const byHand = await ns.create({ ...POD, metadata: { name }, spec });
    await patiently(async () =>
      expect((await ns.get(byHand)).status.containerStatuses[0].state.terminated.reason).toBe(
        reason ? "StartError" : "Completed",
      ),
    );

    const workload = application(name);
    const env = subPath ? [] : [{ name: "SERVICE_BINDING_ROOT", value: "/config/bindings" }];
    workload.spec.template.spec = { ...podSpec("exec sleep 3600", { volumeMounts: [around], env }), volumes };
    const bound = annotated(
      binding(name, ref(source), ref(workload)),
      "files",
      subPath ? "other=/config/inner" : "",
    );
    await ns.apply([workload, bound]);
    await ns.expectCondition(
      bound,
      reason ? { status: "False", reason, message: "at /config" } : { status: "True" },
    );
    await rollout(ns, name);
  });
});

describe("a service in another namespace", () => {
  const [data, shop] = [useNamespace("data"), useNamespace("shop")];

  test("an application logs in, follows a rotation, and loses its files on revocation", async () => {
    await data.apply(postgres());
    await rollout(data, "postgres");
    await sql(data, "create role shop login password 'one'");
    const source = secret("db", {
      type: "postgresql",
      host: await addressOf(data),
      username: "shop",
      password: "one",
    });
    const grant = mapper("BindingExport", "db", { service: ref(source), to: { namespaces: [shop.name] } });
    const borrowed = mapper("BindingImport", "db", { from: { namespace: data.name, name: "db" } });
    const value = "postgresql://{{ .username }}:{{ .password }}@{{ .host }}/postgres";
    const uri = mapper("GoV1Template", "db", { service: ref(borrowed), mappings: [{ name: "uri", value }] });
    const app = requiring("db", application("app"));
    await data.apply([source, grant]);
    await shop.apply([app, borrowed, uri, binding("db", ref(uri), ref(app))]);
    await rollout(shop, "app");

    const [{ metadata: pod }] = (await shop.list(POD, "app=app")) as [Manifest];
    const inPod = (script: string) => exec(shop, pod.name, "sh", "-ec", script);
    const logIn = () => inPod('uri=$(cat /bindings/db/uri); psql -wAtc "select current_user" "$uri"');
    expect(await patiently(logIn)).toBe("shop\n");

    await sql(data, "alter role shop password 'two'");
    await expect(logIn()).rejects.toThrow("password authentication failed");
    await data.patch(source, { stringData: { password: "two" } });
    expect(await patiently(logIn)).toBe("shop\n");

    await data.delete(grant);
    await patiently(async () => expect(await inPod("cd /bindings/db; echo * ..data/*")).toBe("* ..data/*\n"));
    await data.apply(grant);
    expect(await patiently(logIn)).toBe("shop\n");
  });
});
