import { addressOf } from "../endpoints.js";
import { usesTls } from "../facts.js";
import { escape, loginOf, queryOf } from "../urls.js";
import type { ServiceModel } from "./model.js";

export const rabbitmq: ServiceModel = {
  ports: [5672, 5671],
  namesFiles: true,

  derive(facts, mount) {
    const { endpoints, virtualHost } = facts;
    const isTls = usesTls(facts);
    const scheme = isTls ? "amqps" : "amqp";
    // An empty path would name a virtual host whose name is empty.
    const place = `${addressOf(endpoints[0]!)}${virtualHost === undefined ? "" : `/${escape(virtualHost)}`}`;
    const query = queryOf(
      {
        cacertfile: mount.authority,
        verify: mount.authority && "verify_peer",
        certfile: mount.certificate,
        keyfile: mount.key,
      },
      facts.options,
    );
    const addresses = endpoints.map((endpoint) => `${scheme}://${addressOf(endpoint)}`).join(",");
    return {
      uri: `${scheme}://${loginOf(facts)}${place}${query}`,
      "virtual-host": virtualHost,
      ssl: isTls ? "true" : undefined,
      // Only by this entry's scheme does Spring learn of TLS.
      addresses: isTls || endpoints.length > 1 ? addresses : undefined,
    };
  },
};
