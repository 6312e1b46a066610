import { createHash } from "node:crypto";
import { once } from "node:events";
import { mkdir } from "node:fs/promises";
import { connect } from "node:net";
import { fromDebian } from "../../servers/cache.js";
import { DATABASE, USERNAME, type ServerKind } from "../../servers/server.js";

/** Only `check` logs in to it, so it is not among the servers that applications are tried with. */
export const clickhouse: ServerKind = {
  type: "clickhouse",
  title: "ClickHouse",
  install: () => fromDebian("clickhouse", ["clickhouse-server"]),

  async start({ installed, port, password, pem, path, write, launch }) {
    await mkdir(path(`data/metadata/${DATABASE}`), { recursive: true });
    const digest = createHash("sha256").update(password).digest("hex");
    const rights = "<networks><ip>127.0.0.1</ip></networks><profile>default</profile><quota>default</quota>";
    const config = await write(
      "config.xml",
      `<yandex>
        <logger><level>warning</level><console>1</console></logger>
        <listen_host>127.0.0.1</listen_host><https_port>${port}</https_port><timezone>UTC</timezone>
        <interserver_http_host>localhost</interserver_http_host>
        <path>${path("data")}/</path><mark_cache_size>1000000</mark_cache_size>
        <openSSL><server>
          <certificateFile>${pem.cert}</certificateFile><privateKeyFile>${pem.key}</privateKeyFile>
          <verificationMode>none</verificationMode>
        </server></openSSL>
        <profiles><default/></profiles><quotas><default/></quotas>
        <users><${USERNAME}><password_sha256_hex>${digest}</password_sha256_hex>${rights}</${USERNAME}></users>
      </yandex>`,
    );
    const folders = ["lib", "usr/lib"].flatMap((lib) =>
      ["x86_64", "aarch64"].map((cpu) => `${installed}/${lib}/${cpu}-linux-gnu`),
    );
    const env = { LD_LIBRARY_PATH: folders.join(":") };
    const server = launch(`${installed}/usr/sbin/clickhouse-server`, [`--config-file=${config}`], env);
    await server.until(async () => {
      const socket = connect(port, "127.0.0.1");
      await once(socket, "connect");
      return socket.destroy().destroyed;
    });
  },
};
