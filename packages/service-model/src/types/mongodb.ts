import { addressesOf } from "../endpoints.js";
import { usesTls } from "../facts.js";
import { KEY_PAIR } from "../mount.js";
import { escape, loginOf, queryOf } from "../urls.js";
import type { ServiceModel } from "./model.js";

export const mongodb: ServiceModel = {
  ports: [27017, 27017],
  administrators: ["root"],
  namesFiles: true,

  derive(facts, mount) {
    const { isSrv, authSource } = facts;
    const query = queryOf(
      {
        authSource,
        replicaSet: facts.replicaSet,
        // An SRV name turns TLS on by itself.
        tls: usesTls(facts) ? "true" : isSrv && "false",
        tlsCAFile: mount.authority,
        tlsAllowInvalidHostnames: mount.tls === "verify-ca" && "true",
        tlsCertificateKeyFile: mount.keyPair,
      },
      facts.options,
    );
    const place = `${addressesOf(facts.endpoints)}/${escape(facts.database ?? "")}`;
    return {
      uri: `${isSrv ? "mongodb+srv" : "mongodb"}://${loginOf(facts)}${place}${query}`,
      "authentication-database": authSource,
      srv: isSrv ? "true" : undefined,
      [KEY_PAIR]: mount.keyPair && `${facts.clientCertificate!.trimEnd()}\n${facts.clientKey}`,
    };
  },
};
