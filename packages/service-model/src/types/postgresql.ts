import { addressesOf } from "../endpoints.js";
import { DER_KEY, derKeyOf } from "../mount.js";
import { escape, loginOf, queryOf } from "../urls.js";
import type { ServiceModel } from "./model.js";

export const postgresql: ServiceModel = {
  ports: [5432, 5432],
  administrators: ["postgres", "root"],
  namesFiles: true,

  derive(facts, mount) {
    const { authority, database, options = [], jdbcOptions } = facts;
    const place = `${addressesOf(facts.endpoints)}/${escape(database ?? "")}`;
    const verification = { sslmode: mount.tls, sslrootcert: mount.authority, sslcert: mount.certificate };
    // Where there are several servers, only one takes writes.
    const hasStandbys = facts.endpoints.length > 1;
    const target = new Map(options).get("target_session_attrs") ?? (hasStandbys && "read-write");
    const uri = queryOf({ ...verification, sslkey: mount.key, target_session_attrs: target }, options);
    const jdbc = queryOf(
      {
        ...verification,
        sslkey: mount.derKey,
        sslfactory: mount.tls === "verify-full" && !authority && "org.postgresql.ssl.DefaultJavaSSLFactory",
        targetServerType:
          new Map(jdbcOptions).get("targetServerType") ?? (target === "read-write" && "primary"),
        options: new Map(options).get("options"),
      },
      jdbcOptions,
    );
    // Spring and Quarkus prefer this entry to their own URL, which verifies the server even with no directory.
    const givesJdbc = mount.directory !== undefined || jdbcOptions || hasStandbys || !database;
    return {
      user: facts.username,
      uri: `postgresql://${loginOf(facts)}${place}${uri}`,
      "jdbc-url": givesJdbc ? `jdbc:postgresql://${place}${jdbc}` : undefined,
      sslmode: facts.tls,
      "root.crt": authority,
      // Spring takes this for the name of an entry.
      sslrootcert: authority && "root.crt",
      [DER_KEY]: mount.derKey && derKeyOf(facts.clientKey!),
    };
  },
};
