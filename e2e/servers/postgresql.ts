import { fromConda } from "./cache.js";
import { run } from "./run.js";
import { DATABASE, UNPRIVILEGED, USERNAME, type ServerKind } from "./server.js";

const unprivileged = (command: string, args: string[]) =>
  ["env", [...UNPRIVILEGED, command, ...args]] as const;

export const postgresql: ServerKind = {
  type: "postgresql",
  title: "PostgreSQL 18.6",
  install: () => fromConda("postgresql", ["postgresql==18.6"]),

  async start({ installed, port, password, tls, byCertificate, pem, path, write, launch }) {
    const data = path("data");
    await run(
      ...unprivileged(`${installed}/bin/initdb`, ["--no-sync", "--no-locale", "-EUTF8", "-Upostgres", data]),
    );
    await write(
      "data/pg_hba.conf",
      `local all all trust\n${tls ? "hostssl" : "host"} all all all ${byCertificate ? "cert" : "scram-sha-256"}\n`,
    );
    const settings = {
      listen_addresses: "127.0.0.1",
      fsync: "off",
      ssl: tls,
      ssl_cert_file: pem.cert,
      ssl_key_file: pem.key,
      ssl_ca_file: byCertificate ? pem.ca : "",
    };
    const flags = Object.entries(settings).map(([name, value]) => `--${name}=${value}`);
    const server = launch(...unprivileged("postgres", ["-D", data, "-k", data, "-p", `${port}`, ...flags]));

    const psql = (database: string, input: string) =>
      run(
        `${installed}/bin/psql`,
        ["-XqAt", "-vON_ERROR_STOP=1", "-h", data, "-p", `${port}`, database, "postgres"],
        { input },
      );
    await server.until(() => psql("postgres", "SELECT 1").then(Boolean));
    await psql(
      "postgres",
      `CREATE USER ${USERNAME} PASSWORD '${password.replaceAll("'", "''")}'; CREATE DATABASE ${DATABASE} OWNER ${USERNAME};`,
    );
    return (sql) => psql(DATABASE, sql);
  },
};
