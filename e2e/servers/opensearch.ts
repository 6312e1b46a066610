import { cp } from "node:fs/promises";
import { fileURLToPath } from "node:url";
import { fromConda } from "./cache.js";
import { freePort, UNPRIVILEGED, USERNAME, type ServerKind } from "./server.js";

const GUARD = fileURLToPath(new URL("opensearch-guard.mjs", import.meta.url));

/** conda-forge's build has no security plugin, so a proxy before it does TLS and checks the password. */
export const opensearch: ServerKind = {
  type: "opensearch",
  title: "OpenSearch 3.5.0 behind a TLS proxy",
  install: () => fromConda("opensearch", ["opensearch==3.5.0"]),

  async start({ installed, port, password, tls, pem, path, write, launch }) {
    const home = `${installed}/libexec/opensearch`;
    const upstream = await freePort();
    const settings = {
      "discovery.type": "single-node",
      "network.host": "127.0.0.1",
      "http.port": upstream,
      "transport.port": await freePort(),
      "path.data": path("data"),
      "path.logs": path("logs"),
      "cluster.routing.allocation.disk.threshold_enabled": false,
    };
    await cp(`${home}/config`, path("config"), { recursive: true });
    await write("config/opensearch.yml", JSON.stringify(settings));
    await write("config/jvm.options", JVM_OPTIONS.join("\n").replace("HOME", home));
    const server = launch("env", [...UNPRIVILEGED, `${home}/bin/opensearch`], {
      OPENSEARCH_JAVA_HOME: `${installed}/lib/jvm`,
      OPENSEARCH_PATH_CONF: path("config"),
      OPENSEARCH_TMPDIR: path("."),
    });
    await server.untilSaid("] started");
    const guard = { port, upstream, login: `${USERNAME}:${password}`, pair: tls && pem.pair };
    await launch(process.execPath, [GUARD, await write("guard.json", JSON.stringify(guard))]).untilSaid(
      "listening",
    );
  },
};

const JVM_OPTIONS = [
  "-Xmx512m",
  "-XX:TieredStopAtLevel=1",
  "-XX:+UseSerialGC",
  "-javaagent:HOME/agent/opensearch-agent.jar",
  "--add-opens=java.base/java.nio=ALL-UNNAMED",
];
