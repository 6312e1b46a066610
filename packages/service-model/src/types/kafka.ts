import { addressesOf } from "../endpoints.js";
import { usesTls } from "../facts.js";
import type { ServiceModel } from "./model.js";

const LOGIN_MODULES = new Map([
  ["PLAIN", "plain.PlainLoginModule"],
  ["SCRAM-SHA-256", "scram.ScramLoginModule"],
  ["SCRAM-SHA-512", "scram.ScramLoginModule"],
]);

/** Kafka reads this with Java's StreamTokenizer, for which a line break ends a quoted text. */
const quoted = (text: string): string =>
  `"${text.replaceAll(/["\\]/g, "\\$&").replaceAll("\n", "\\n").replaceAll("\r", "\\r")}"`;

export const kafka: ServiceModel = {
  ports: [9092, 9093],

  derive(facts) {
    const { username, password, saslMechanism } = facts;
    const servers = addressesOf(facts.endpoints);
    // Some services hand out a password beside the certificate, for another listener.
    const usesSasl = saslMechanism !== undefined || (password !== undefined && !facts.clientKey);
    const module = LOGIN_MODULES.get(saslMechanism ?? "");
    return {
      "bootstrap-servers": servers,
      bootstrapServers: servers,
      securityProtocol: `${usesSasl ? "SASL_" : ""}${usesTls(facts) ? "SSL" : "PLAINTEXT"}`,
      saslMechanism,
      user: username,
      ...(module &&
        username !== undefined &&
        password !== undefined && {
          "sasl.jaas.config": `org.apache.kafka.common.security.${module} required username=${quoted(username)} password=${quoted(password)};`,
        }),
    };
  },
};
