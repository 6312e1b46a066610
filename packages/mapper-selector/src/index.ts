import { defineForwarder, NotReady } from "@svcbind/mapper-sdk";
import { isSecret, MAPPING_API_VERSION } from "@svcbind/mapper-sdk/internal";
import { chooseAmong } from "./choice.js";
import { specSchema, statusSchema } from "./spec.js";

const NO_SECRETS = {
  cause: "the selector controller may not read Secrets",
  fix: "an administrator can allow it with the chart value mappers.selector.readSecrets",
};

export default defineForwarder({
  apiVersion: MAPPING_API_VERSION,
  kind: "ServiceSelector",
  name: "selector",
  shortNames: ["svcsel"],
  description: "ServiceSelector finds a service by its labels, and forwards that service's binding.",
  spec: specSchema,
  status: statusSchema,
  columns: [
    { name: "Service Kind", type: "string", jsonPath: ".spec.service.kind" },
    { name: "Service", type: "string", jsonPath: ".status.service.name" },
    { name: "Matches", type: "integer", jsonPath: ".status.matches" },
    { name: "Choose", type: "string", jsonPath: ".spec.choose", priority: 1 },
  ],

  async choose({ spec, read, report }) {
    const { selector, ...type } = spec.service;
    const matches = await read.list(type, selector).catch((error: unknown) => {
      const isForbidden = error instanceof NotReady && error.reason === "Forbidden";
      throw isForbidden && isSecret(type) ? new NotReady("Forbidden", NO_SECRETS) : error;
    });
    report({ matches: matches.length });

    const chosen = chooseAmong(matches, spec);
    report({ service: { apiVersion: type.apiVersion, kind: type.kind, name: chosen.metadata.name } });
    return chosen;
  },
});
