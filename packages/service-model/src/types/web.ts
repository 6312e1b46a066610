import { InvalidFacts } from "../facts.js";
import { webUrlOf } from "../urls.js";
import type { ServiceModel } from "./model.js";

// These services speak HTTP. Their clients take the login apart from the URL.

export const elasticsearch: ServiceModel = {
  ports: [9200, 9200],
  administrators: ["elastic", "admin"],

  derive(facts) {
    if (facts.database !== undefined)
      throw new InvalidFacts(`${facts.type} has no databases, and its URL no path`, "leave it out");
    const uris = facts.endpoints.map((endpoint) => webUrlOf(facts, endpoint));
    return { uri: uris[0], uris: uris.join(",") };
  },
};

export const clickhouse: ServiceModel = {
  ports: [8123, 8443],
  derive: (facts) => ({ uri: webUrlOf(facts, facts.endpoints[0]!) }),
};

export const s3: ServiceModel = {
  ports: [80, 443],
  derive: (facts) => ({
    uri: webUrlOf(facts, facts.endpoints[0]!),
    username: undefined,
    password: undefined,
    "access-key-id": facts.username,
    "secret-access-key": facts.password,
    bucket: facts.bucket,
    region: facts.region,
  }),
};
