import { MongoClient } from "mongodb";
import { fromConda } from "./cache.js";
import { DATABASE, USERNAME, type ServerKind } from "./server.js";

const ROOT = { username: "root", password: "root" };

export const mongodb: ServerKind = {
  type: "mongodb",
  title: "MongoDB 8.0.23",
  install: () => fromConda("mongodb", ["mongodb==8.0.23"]),

  async start({ port, password, tls, pem, path, launch }) {
    const secure = [
      "--tlsMode=requireTLS",
      `--tlsCertificateKeyFile=${pem.pair}`,
      `--tlsCAFile=${pem.ca}`,
      "--tlsAllowConnectionsWithoutCertificates",
    ];
    const places = [
      `--dbpath=${path(".")}`,
      `--unixSocketPrefix=${path(".")}`,
      "--bind_ip=127.0.0.1",
      `--port=${port}`,
    ];
    const quiet = "--setParameter=diagnosticDataCollectionEnabled=false";
    await launch("mongod", [...places, "--auth", quiet, ...(tls ? secure : [])]).untilListening(port);

    async function command(database: string, body: object, auth?: typeof ROOT) {
      // The certificate may be a bad one on purpose.
      const client = new MongoClient(`mongodb://127.0.0.1:${port}`, {
        auth,
        ...(tls && { tls, tlsInsecure: true }),
      });
      return client
        .db(database)
        .command(body)
        .finally(() => client.close());
    }
    // A server with no users lets a local client make the first.
    await command("admin", { createUser: ROOT.username, pwd: ROOT.password, roles: ["root"] });
    await command(DATABASE, { createUser: USERNAME, pwd: password, roles: ["readWrite"] }, ROOT);
    return async (json) => JSON.stringify(await command(DATABASE, JSON.parse(json), ROOT));
  },
};
