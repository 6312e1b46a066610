import { addressesOf } from "../endpoints.js";
import { usesTls, type TlsMode } from "../facts.js";
import { TRUST_STORE, trustStoreOf } from "../mount.js";
import { escape, loginOf, queryOf } from "../urls.js";
import type { ServiceModel } from "./model.js";

const MYSQL_MODES: Record<TlsMode, string | undefined> = {
  // MySQL 8 refuses the first login of an account over plain text, so the drivers' own default serves better.
  disable: undefined,
  require: "REQUIRED",
  "verify-ca": "VERIFY_CA",
  "verify-full": "VERIFY_IDENTITY",
};

export const mysql: ServiceModel = {
  ports: [3306, 3306],
  administrators: ["root"],
  namesFiles: true,

  derive(facts, mount) {
    const { database, isMariaDb, jdbcOptions } = facts;
    const place = `${addressesOf(facts.endpoints)}/${escape(database ?? "")}`;
    const mode = mount.tls && MYSQL_MODES[mount.tls];
    const uri = queryOf(
      { "ssl-mode": mode, "ssl-ca": mount.authority, "ssl-cert": mount.certificate, "ssl-key": mount.key },
      facts.options,
    );
    const driver = isMariaDb ? "mariadb" : "mysql";
    const ofMariaDb = {
      sslMode: mode && (mount.tls === "require" ? "trust" : mount.tls),
      serverSslCert: mount.authority,
    };
    const store = mount.trustStore && `file:${mount.trustStore}`;
    const jdbc = isMariaDb ? ofMariaDb : { sslMode: mode, trustCertificateKeyStoreUrl: store };
    const r2dbc = isMariaDb ? ofMariaDb : { sslMode: mode, sslCa: mount.authority };
    // Spring and Quarkus make their own URLs, but only with a database, and never with TLS.
    const givesJava = mount.directory !== undefined || jdbcOptions || usesTls(facts) || !database;
    return {
      uri: `mysql://${loginOf(facts)}${place}${uri}`,
      "jdbc-url": givesJava ? `jdbc:${driver}://${place}${queryOf(jdbc, jdbcOptions)}` : undefined,
      "r2dbc-url": givesJava ? `r2dbc:${driver}://${place}${queryOf(r2dbc)}` : undefined,
      [TRUST_STORE]: mount.trustStore && trustStoreOf(facts.authority!),
    };
  },
};
