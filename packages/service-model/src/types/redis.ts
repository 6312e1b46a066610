import { addressesOf, addressOf } from "../endpoints.js";
import { InvalidFacts, usesTls } from "../facts.js";
import { loginOf, queryOf } from "../urls.js";
import type { ServiceModel } from "./model.js";

export const redis: ServiceModel = {
  ports: [6379, 6379],

  derive(facts) {
    const { database, endpoints } = facts;
    if (database !== undefined && !/^\d+$/.test(database))
      throw new InvalidFacts(
        "the database is not a number, as those of Redis are",
        "give its number, or none",
      );
    const place = `${addressOf(endpoints[0]!)}${database === undefined ? "" : `/${database}`}`;
    // Clients share no option for an authority, and some refuse an option that they do not know.
    const uri = `${usesTls(facts) ? "rediss" : "redis"}://${loginOf(facts)}${place}${queryOf({}, facts.options)}`;
    return {
      uri,
      // Spring Cloud Bindings would turn `ssl` into a property with which Spring Boot 3.1 and later do not start.
      ssl: undefined,
      ...(usesTls(facts) && { url: uri }),
      "cluster.nodes": facts.isCluster ? addressesOf(endpoints) : undefined,
    };
  },
};
