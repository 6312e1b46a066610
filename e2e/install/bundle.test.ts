import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer, type AddressInfo } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { temporaryFolder } from "../../packages/kube/test/scripted-server.js";
import { svcbind } from "../support/index.js";

// The bundle leaves parts of the Kubernetes client out, and loads its SOCKS client only on demand.
test.each([
  ["socks5", "\x05"],
  ["http", "CONNECT 127.0.0.1:"],
])("the bundle reaches a cluster through a kubeconfig's %s proxy", async (scheme, greeting) => {
  const received: string[] = [];
  const proxy = createServer((socket) =>
    socket.once("data", (bytes) => {
      received.push(bytes.toString("latin1"));
      socket.end();
    }),
  );
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void proxy.close());
  const address = `127.0.0.1:${(proxy.address() as AddressInfo).port}`;
  const kubeconfig = join(temporaryFolder(), "kubeconfig");
  writeFileSync(
    kubeconfig,
    JSON.stringify({
      "current-context": "test",
      clusters: [
        { name: "test", cluster: { server: `https://${address}`, "proxy-url": `${scheme}://${address}` } },
      ],
      contexts: [{ name: "test", context: { cluster: "test" } }],
    }),
  );

  const { stderr } = await svcbind(["run", "core", "--kubeconfig", kubeconfig]);
  expect(received[0]?.slice(0, greeting.length)).toBe(greeting);
  expect(stderr).toMatch(/^svcbind: cannot reach the cluster/);
});
