import { addressesOf, addressOf } from "../endpoints.js";
import { usesTls } from "../facts.js";
import { TRUST_STORE, trustStoreOf } from "../mount.js";
import { loginOf, queryOf } from "../urls.js";
import type { ServiceModel } from "./model.js";

// These services have no URL that clients of several languages share, so their entries are those of Java's.

export const sqlserver: ServiceModel = {
  ports: [1433, 1433],
  administrators: ["sa"],
  namesFiles: true,

  derive(facts, mount) {
    const { host, port } = facts.endpoints[0]!;
    const isVerified = mount.tls === "verify-full";
    const settings = {
      serverName: host,
      portNumber: String(port),
      databaseName: facts.database,
      // Every server offers TLS, if only with a certificate that it has signed itself.
      encrypt: String(facts.tls !== "disable"),
      trustServerCertificate: String(!isVerified),
      trustStore: isVerified ? mount.trustStore : undefined,
    };
    const pairs = Object.entries(settings).flatMap(([name, value]) =>
      value === undefined
        ? []
        : `;${name}=${/^[\w./:-]+$/.test(value) ? value : `{${value.replaceAll("}", "}}")}}`}`,
    );
    return {
      user: facts.username,
      "jdbc-url": `jdbc:sqlserver://${pairs.join("")}`,
      [TRUST_STORE]: mount.trustStore && trustStoreOf(facts.authority!),
    };
  },
};

export const oracle: ServiceModel = {
  ports: [1521, 2484],
  administrators: ["sys", "system", "SYS", "SYSTEM"],
  namesFiles: true,

  derive(facts, mount) {
    const query = queryOf({
      "javax.net.ssl.trustStore": mount.trustStore,
      ssl_server_dn_match: mount.tls === "verify-full" && "true",
    });
    const service = facts.database === undefined ? "" : `/${encodeURIComponent(facts.database)}`;
    return {
      user: facts.username,
      "jdbc-url": `jdbc:oracle:thin:@${usesTls(facts) ? "tcps:" : ""}//${addressesOf(facts.endpoints)}${service}${query}`,
      [TRUST_STORE]: mount.trustStore && trustStoreOf(facts.authority!),
    };
  },
};

export const infinispan: ServiceModel = {
  ports: [11222, 11222],
  administrators: ["admin"],
  namesFiles: true,

  derive(facts, mount) {
    const query = queryOf({
      trust_store_file_name: mount.authority,
      trust_store_type: mount.authority && "pem",
      sni_host_name: usesTls(facts) && facts.endpoints[0]!.host,
      ssl_hostname_validation: mount.tls === "verify-ca" && "false",
    });
    const hosts = addressesOf(facts.endpoints);
    return { hosts, uri: `${usesTls(facts) ? "hotrods" : "hotrod"}://${loginOf(facts)}${hosts}${query}` };
  },
};

export const artemis: ServiceModel = {
  ports: [61616, 61616],
  namesFiles: true,

  derive(facts, mount) {
    const query = queryOf({
      sslEnabled: usesTls(facts) && "true",
      trustStorePath: mount.trustStore,
      verifyHost: mount.tls === "verify-ca" && "false",
    });
    return {
      user: facts.username,
      mode: "native",
      "broker-url": `tcp://${addressOf(facts.endpoints[0]!)}${query}`,
      [TRUST_STORE]: mount.trustStore && trustStoreOf(facts.authority!),
    };
  },
};
