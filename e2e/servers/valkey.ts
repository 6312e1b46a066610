import { fromConda } from "./cache.js";
import { run } from "./run.js";
import { USERNAME, type ServerKind } from "./server.js";

export const valkey: ServerKind = {
  type: "redis",
  title: "Valkey 9.1.0",
  database: "0",
  install: () => fromConda("valkey", ["valkey-server==9.1.0"]),

  /** The password also serves the user `default`, since most operators publish no username. */
  async start({ installed, port, password, tls, pem, path, write, launch }) {
    const configuration = `bind 127.0.0.1
      port ${tls ? 0 : port}
      tls-port ${tls ? port : 0}
      tls-cert-file ${pem.cert}
      tls-key-file ${pem.key}
      tls-auth-clients no
      unixsocket ${path("socket")}
      save ""
      user admin on >admin ~* &* +@all
      user default on ${JSON.stringify(`>${password}`)} ~* &* +@all
      user ${USERNAME} on ${JSON.stringify(`>${password}`)} ~* &* +@all`;
    const server = launch("valkey-server", [await write("valkey.conf", configuration)]);
    const login = ["-s", path("socket"), "--user", "admin", "--pass", "admin"];
    const admin = (input: string) => run(`${installed}/bin/valkey-cli`, login, { input });
    await server.until(async () => (await admin("PING")) === "PONG");
    return admin;
  },
};
