import { NotReady, SECRET, textAt, type Resource, type Runtime } from "@svcbind/kube";
import type { KeyPair } from "./certificate.js";
import { Configuration, hostOf } from "./configuration.js";
import { caBundleOf, keyringData, readKeyring, renew } from "./renewal.js";

export interface OwnCertificateOptions {
  configuration: string;
  secret: { namespace: string; name: string };
}

const SECRETS: Resource = { ...SECRET, plural: "secrets", namespaced: true };
const KEY = "certificate";
// How long API servers get to learn a new authority, when the month set aside for that was missed.
const TRUST_DELAY_MS = 5000;
const CLOCK_CHECK_MS = 3_600_000;

/**
 * Issues and renews the certificate in the webhook's Secret, and keeps the configuration's `caBundle` in
 * step. Every replica does so: each write names the version that it saw, so one wins and the rest follow.
 * Resolves once a certificate is served and trusted.
 */
export function keepOwnCertificate(
  runtime: Runtime,
  { configuration: configurationName, secret: location }: OwnCertificateOptions,
  serve: (pair: KeyPair) => void,
): Promise<void> {
  let onTrusted: () => void;
  let trusted = { bundle: "", since: 0 };

  async function reconcile(): Promise<void> {
    const hook = configuration.hook();
    if (!hook || !secrets.isSynced) return;
    const secret = secrets.get(location);
    if (!secret) {
      throw new NotReady("SecretNotFound", {
        cause: `there is no Secret "${location.name}" in namespace ${location.namespace}`,
        fix: "create it empty, or name another with --webhook-secret",
      });
    }

    const keyring = readKeyring(secret);
    const bundle = caBundleOf(keyring);
    const isPublished = textAt(hook.value, "clientConfig", "caBundle") === bundle;
    if (!isPublished || trusted.bundle !== bundle)
      trusted = { bundle: isPublished ? bundle : "", since: performance.now() };
    const isNextTrusted = performance.now() - trusted.since >= TRUST_DELAY_MS;
    queue.addAfter(KEY, keyring.next && !isNextTrusted ? TRUST_DELAY_MS : CLOCK_CHECK_MS);

    const renewed = await renew(keyring, { host: hostOf(hook), now: Date.now(), isNextTrusted });
    const { resourceVersion } = secret.metadata;
    if (renewed !== keyring) {
      const patch = { metadata: { resourceVersion }, data: keyringData(renewed) };
      runtime.cache.observe(await runtime.client.patch(SECRETS, location, patch));
      const step = renewed.next ? "prepared the next certificate" : "switched to a new certificate";
      return runtime.log.info({ ...location }, step);
    }

    serve(keyring.serving);
    if (isPublished) return onTrusted();
    // The bundle may differ because our Secret is old, and writing it would then drop the newer authority.
    const live = await runtime.client.get(SECRETS, location);
    if (live.metadata.resourceVersion === resourceVersion)
      await hook.write({ "clientConfig/caBundle": bundle });
    else runtime.cache.observe(live);
  }

  const queue = runtime.loop({ name: "webhook-certificate", grantHint: "", reconcile });
  const onChange = (): void => queue.add(KEY);
  const configuration = new Configuration(runtime, configurationName, (ms) => queue.addAfter(KEY, ms));
  const secrets = runtime.watch({ type: SECRET, namespaced: true, ...location, onChange, onState: onChange });
  return new Promise((resolve) => (onTrusted = resolve));
}
