import { isIPv6 } from "node:net";
import { addressOf } from "../endpoints.js";
import type { ServiceModel } from "./model.js";

export const cassandra: ServiceModel = {
  ports: [9042, 9042],
  administrators: ["cassandra"],

  derive({ endpoints, database, datacenter }) {
    // Spring adds the entry `port` to a contact point that has none, but takes the end of an IPv6 address for one.
    const points = endpoints.map((endpoint) =>
      endpoint.port === endpoints[0]!.port && !isIPv6(endpoint.host) ? endpoint.host : addressOf(endpoint),
    );
    return {
      "contact-points": points.join(","),
      database: undefined,
      "keyspace-name": database,
      "local-datacenter": datacenter,
    };
  },
};
