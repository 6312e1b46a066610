import {
  metadataOf,
  type Declaration,
  type Installation,
  type Placement,
} from "@svcbind/conventions/install";
import * as z from "zod";
import { OAM_OPTION } from "./oam.js";
import {
  WEBHOOK_READ_RULES,
  webhookConfiguration,
  webhookConfigurationRules,
  webhookSecret,
  webhookSecretRules,
} from "./webhook-objects.js";

// A Job that is made while no replica answers stays unbound.
const REPLICAS = 2;
const PORT = 9443;

function webhookInstallation(placement: Placement): Installation {
  const { namespace } = placement;
  const metadata = metadataOf(placement, "webhook");
  const { name, labels } = metadata;
  const secret = metadataOf(placement, "webhook", "-tls");

  return {
    name: "webhook",
    kinds: [],
    grants: [
      { suffix: "", scope: "watched", rules: WEBHOOK_READ_RULES },
      { suffix: "-cluster", scope: "cluster", rules: webhookConfigurationRules(name) },
      { suffix: "-tls", scope: "home", rules: webhookSecretRules(secret.name) },
    ],
    objects: [
      { ...webhookSecret(namespace, secret.name), metadata: { ...secret, namespace } },
      {
        apiVersion: "v1",
        kind: "Service",
        metadata: { ...metadata, namespace },
        spec: { selector: labels, ports: [{ name: "https", port: 443, targetPort: "webhook" }] },
      },
      {
        apiVersion: "policy/v1",
        kind: "PodDisruptionBudget",
        metadata: { ...metadata, namespace },
        spec: {
          maxUnavailable: 1,
          unhealthyPodEvictionPolicy: "AlwaysAllow",
          selector: { matchLabels: labels },
        },
      },
      { ...webhookConfiguration(name, { service: { namespace, name, port: 443 } }), metadata },
    ],
    authorPolicy: [],
    options: [OAM_OPTION],
    pods: {
      args: [`--webhook-configuration=${name}`, `--webhook-secret=${secret.name}`],
      replicas: REPLICAS,
      ports: { webhook: PORT },
    },
  };
}

export const webhookDeclaration: Declaration = {
  description: "Binds workloads as they are created, which Jobs and Pods need.",
  values: {
    replicas: z.int().min(0).default(REPLICAS).describe("Every replica serves."),
    port: z
      .int()
      .min(1)
      .max(65_535)
      .default(PORT)
      .describe("The Pods' port. The control plane of a private GKE cluster reaches only 443 and 10250."),
    timeoutSeconds: z.int().min(1).max(30).default(5),
    objectSelector: z
      .record(z.string(), z.unknown())
      .default({})
      .describe("Only workloads with these labels are sent to it."),
    matchConditions: z.array(z.strictObject({ name: z.string(), expression: z.string() })).default([]),
    certManager: z.strictObject({
      enabled: z
        .boolean()
        .default(false)
        .describe("Take the certificate from cert-manager. Otherwise the webhook issues its own."),
      issuerRef: z
        .record(z.string(), z.string())
        .default({})
        .describe("Default: an authority that the chart has cert-manager make."),
    }),
  },
  installation: webhookInstallation,
};
