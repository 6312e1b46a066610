import { once } from "node:events";
import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { request as forwardSecurely } from "node:https";
import { connect, type AddressInfo } from "node:net";
import { join } from "node:path";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { expectRight, roleBinding } from "../core/support/bindings.js";
import { useCluster } from "../support/index.js";

const cluster = useCluster({ crdFolders: ["core"] });

beforeAll(async () => {
  const role = {
    apiVersion: "rbac.authorization.k8s.io/v1",
    kind: "ClusterRole",
    metadata: { name: "viewers" },
    rules: [{ apiGroups: ["servicebinding.io"], resources: ["*"], verbs: ["list"] }],
  };
  await cluster.in("default").apply([
    role,
    {
      ...roleBinding(role, ""),
      subjects: [
        { kind: "Group", name: "viewers" },
        { kind: "User", name: "viewer" },
      ],
    },
  ]);
  await expectRight(
    cluster,
    { group: "servicebinding.io", resource: "servicebindings", verb: "list" },
    "viewer",
  );
});

/** Writes a kubeconfig and the files beside it, and expects kubectl and svcbind both to list bindings with it. */
async function expectBothWork({
  user = {},
  server = {},
  more = {},
  files = {},
  env = {},
}: Record<string, any>) {
  const folder = mkdtempSync(join(cluster.plane.workspace.path, "kubeconfig-"));
  const { url, tls } = cluster.plane;
  mkdirSync(join(folder, "bin"));
  for (const [name, text] of Object.entries<string>({ "ca.crt": tls.ca, ...files }))
    writeFileSync(join(folder, name), text, { mode: 0o700 });
  const kubeconfig = join(folder, "config");
  const config = {
    apiVersion: "v1",
    kind: "Config",
    "current-context": "here",
    clusters: [{ name: "here", cluster: { server: url, "certificate-authority": "ca.crt", ...server } }],
    users: [{ name: "me", user }],
    contexts: [{ name: "here", context: { cluster: "here", user: "me" } }, ...(more.contexts ?? [])],
  };
  writeFileSync(kubeconfig, JSON.stringify(config));
  const ours = await cluster.svcbind(["status"], { kubeconfig, env });
  expect(ours).toMatchObject({ code: 0, stdout: expect.stringContaining("There are no bindings") });
  expect(await cluster.kubectl(["get", "servicebindings"], { kubeconfig, env })).toMatchObject({ code: 0 });
  return ours;
}

async function listening(server: ReturnType<typeof createServer>) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

test("a context with no cluster does not spoil the file", async () => {
  await expectBothWork({
    user: { token: cluster.plane.token },
    more: { contexts: [{ name: "empty", context: { cluster: "", user: "" } }] },
  });
});

test("tokenFile is read, beside the kubeconfig", async () => {
  await expectBothWork({ user: { tokenFile: "token" }, files: { token: `${cluster.plane.token}\n` } });
});

test("as-groups gives the group's rights", async () => {
  await expectBothWork({
    user: { token: cluster.plane.token, as: "nobody", "as-groups": ["other", "viewers"] },
  });
});

test("an http:// server works, as kubectl proxy gives", async () => {
  const { url, tls, token } = cluster.plane;
  const server = createServer(({ url: path, headers }, response) => {
    const options = { ca: tls.ca, headers: { accept: headers.accept, authorization: `Bearer ${token}` } };
    forwardSecurely(url + path, options, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode!, answer.headers)),
    ).end();
  });
  await expectBothWork({ server: { server: await listening(server), "certificate-authority": undefined } });
});

test("HTTPS_PROXY leads to a server that only the proxy can name", async () => {
  const asked: string[] = [];
  // Whatever is asked for, the tunnel leads to the test's own API server.
  const proxy = createServer().on("connect", ({ url }, client) => {
    asked.push(url!);
    const upstream = connect(Number(new URL(cluster.plane.url).port), "127.0.0.1", () =>
      client.write("HTTP/1.1 200 OK\r\n\r\n"),
    );
    for (const socket of [client, upstream]) socket.on("error", () => {});
    client.pipe(upstream).pipe(client);
  });
  const env = {
    HTTPS_PROXY: await listening(proxy),
    https_proxy: undefined,
    NO_PROXY: "10.0.0.0/8",
    no_proxy: undefined,
  };
  await expectBothWork({
    user: { token: cluster.plane.token },
    server: { server: "https://api.invalid:6443", "tls-server-name": "localhost" },
    env,
  });
  expect(new Set(asked)).toEqual(new Set(["api.invalid:6443"]));
});

test("an exec plugin may be relative, is told about the cluster, may prompt, and is asked again after a 401", async () => {
  const plugin = `#!/bin/sh
    echo "$KUBERNETES_EXEC_INFO" | grep -q '"server":"https' || exit 1
    echo 'Open the login page' >&2
    token=${cluster.plane.token}
    [ -e "$0.ran" ] || token=expired
    touch "$0.ran"
    echo '{"apiVersion":"client.authentication.k8s.io/v1","kind":"ExecCredential","status":{"token":"'$token'"}}'`;
  const exec = {
    apiVersion: "client.authentication.k8s.io/v1",
    command: "./bin/login",
    interactiveMode: "Never",
    provideClusterInfo: true,
  };
  const { stderr } = await expectBothWork({ user: { exec }, files: { "bin/login": plugin } });
  expect(stderr).toBe("Open the login page\n".repeat(2));
});
