import { fromConda, fromDebian } from "./cache.js";
import { run } from "./run.js";
import { DATABASE, USERNAME, type ServerKind, type Site } from "./server.js";

const commonFlags = ({ path }: Site) => [
  "--no-defaults",
  `--datadir=${path("data")}`,
  ...(process.getuid?.() === 0 ? ["--user=root"] : []),
];

async function serve(site: Site, daemon: string, client: string, flags: string[], env?: NodeJS.ProcessEnv) {
  const { port, password, tls, pem, path, launch } = site;
  const socket = `--socket=${path("socket")}`;
  const secure = [
    `--ssl-cert=${pem.cert}`,
    `--ssl-key=${pem.key}`,
    `--ssl-ca=${pem.ca}`,
    "--require-secure-transport=ON",
  ];
  const server = launch(
    daemon,
    [
      ...commonFlags(site),
      socket,
      "--bind-address=127.0.0.1",
      `--port=${port}`,
      "--skip-name-resolve",
      ...(tls ? secure : []),
      ...flags,
    ],
    env,
  );
  const admin = (input: string) => run(client, ["--no-defaults", socket, "-uroot", "-NB"], { input, env });
  await server.until(() => admin("SELECT 1").then(Boolean));
  await admin(`CREATE DATABASE ${DATABASE};
    CREATE USER ${USERNAME} IDENTIFIED BY '${password.replace(/['\\]/g, "\\$&")}';
    GRANT ALL ON ${DATABASE}.* TO ${USERNAME};`);
  return admin;
}

export const mysql: ServerKind = {
  type: "mysql",
  title: "MySQL 9.6.0",
  install: () => fromConda("mysql", ["mysql-server==9.6.0", "mysql-client==9.6.0"]),

  async start(site) {
    const bin = `${site.installed}/bin`;
    await run(`${bin}/mysqld`, [...commonFlags(site), "--initialize-insecure"]);
    const flags = ["--mysqlx=OFF", "--performance-schema=OFF", ...(site.tls ? [] : ["--tls-version="])];
    return serve(site, `${bin}/mysqld`, `${bin}/mysql`, flags);
  },
};

export const mariadb: ServerKind = {
  type: "mysql",
  title: "MariaDB",
  install: () => fromDebian("mariadb", ["mariadb-server-core", "mariadb-client-core", "mariadb-server"]),

  async start(site) {
    const usr = `${site.installed}/usr`;
    const libraries = [`${usr}/lib`, `${site.installed}/lib`].flatMap((lib) => [
      `${lib}/x86_64-linux-gnu`,
      `${lib}/aarch64-linux-gnu`,
    ]);
    const env = { PATH: process.env.PATH, LD_LIBRARY_PATH: libraries.join(":") };
    const flags = [`--basedir=${usr}`, "--innodb-log-file-size=8M"];
    const setup = ["--auth-root-authentication-method=normal", "--skip-test-db", "--skip-name-resolve"];
    await run(`${usr}/bin/mariadb-install-db`, [...commonFlags(site), ...flags, ...setup], { env });
    return serve(site, `${usr}/sbin/mariadbd`, `${usr}/bin/mariadb`, flags, env);
  },
};
