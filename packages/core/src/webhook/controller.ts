import type { Controller, Runtime } from "@svcbind/kube";
import { serviceBindingKind } from "../api/service-binding.js";
import { useMappingSources } from "../mapping/sources.js";
import type { KeyPair } from "./certificate.js";
import { keepCoverage } from "./keep-coverage.js";
import { followMountedCertificate } from "./mounted-certificate.js";
import { keepOwnCertificate } from "./own-certificate.js";
import { PreparedBindings } from "./prepared-bindings.js";
import { review } from "./review.js";
import { AdmissionServer } from "./server.js";
import { Turns } from "./turns.js";

export interface WebhookOptions {
  /** `HOST:PORT` or `:PORT`. */
  webhookBindAddress: string;
  /** The name of the MutatingWebhookConfiguration. */
  webhookConfiguration: string;
  /** The Secret for the certificate that it issues, in the Pod's or context's namespace. */
  webhookSecret: string;
  /** A folder with `tls.crt` and `tls.key`, to serve in place of that. */
  webhookCertDir?: string | undefined;
  webhookDrainSeconds: number;
  /** As the core has it. */
  oamNamespace?: string | undefined;
}

async function start(runtime: Runtime, options: WebhookOptions): Promise<void> {
  const { webhookConfiguration: configuration, webhookCertDir: folder, oamNamespace } = options;
  const bindings = new PreparedBindings(runtime, useMappingSources(runtime.cache, oamNamespace));
  const context = { bindings, turns: new Turns(), log: runtime.log };
  const server = new AdmissionServer((body, bytes) => review(body, bytes, context), runtime.log);
  const serve = (pair: KeyPair): void => server.useCertificate(pair);
  if (folder) await followMountedCertificate(runtime, { configuration, folder }, serve);
  await server.listen(options.webhookBindAddress);
  runtime.onStop(() => server.drain(options.webhookDrainSeconds * 1000));

  const secret = { namespace: runtime.client.connection.namespace, name: options.webhookSecret };
  await Promise.all([
    keepCoverage(runtime, configuration, bindings),
    folder ? undefined : keepOwnCertificate(runtime, { configuration, secret }, serve),
  ]);
}

/** Binds workloads as they are admitted. */
export function webhookController(options: WebhookOptions): Controller {
  return {
    name: "webhook",
    requires: [serviceBindingKind],
    everyReplica: true,
    start: (runtime) => start(runtime, options),
  };
}
