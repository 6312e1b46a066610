import { CONTROLLER_LABEL } from "@svcbind/conventions";
import { type KindDefinition } from "@svcbind/kube";
import { leaseGrant, offeredRole, userRoles, type Declaration } from "@svcbind/conventions/install";
import * as z from "zod";
import { BINDING_KINDS } from "../api/service-binding.js";
import { authorPolicy } from "./author-policy.js";
import { OAM_OPTION } from "./oam.js";
import { requiresPolicy } from "./requires-policy.js";
import { CORE_RULES, MAPPING_READ_RULES, WORKLOAD_RULES } from "./roles.js";

export function coreDeclaration(kinds: readonly KindDefinition[]): Declaration {
  return {
    description: "The ServiceBinding controller. It has no right on Secrets.",
    enabled: true,
    values: {
      oamNamespace: z
        .string()
        .default("")
        .describe("The one namespace whose OAM definitions are trusted. Empty: none are read."),
    },
    installation: (placement) => ({
      name: "core",
      kinds,
      grants: [
        { suffix: "", scope: "watched", rules: CORE_RULES },
        { suffix: "-aggregated", scope: "watched", rules: { aggregate: [CONTROLLER_LABEL] } },
        { suffix: "-cluster", scope: "cluster", rules: MAPPING_READ_RULES },
        leaseGrant(placement, "core"),
      ],
      objects: [
        offeredRole(placement, "core", "-workloads", [CONTROLLER_LABEL], WORKLOAD_RULES),
        ...userRoles(placement, "core", BINDING_KINDS),
      ],
      authorPolicy: authorPolicy(placement),
      policies: requiresPolicy(placement),
      options: [OAM_OPTION],
    }),
  };
}
