import { isDeepStrictEqual } from "node:util";
import { lastOtherWriter, PREFIX } from "@svcbind/conventions";
import {
  fieldAt,
  NotReady,
  Repairs,
  textAt,
  type Collection,
  type KubeObject,
  type Resource,
  type Runtime,
} from "@svcbind/kube";

export const CONFIGURATION: Resource = {
  apiVersion: "admissionregistration.k8s.io/v1",
  kind: "MutatingWebhookConfiguration",
  plural: "mutatingwebhookconfigurations",
  namespaced: false,
};

/** The name of our entry in the configuration's `webhooks`. */
export const HOOK_NAME = `bind.${PREFIX}`;

/** Our entry in one version of the configuration. */
export interface Hook {
  value: unknown;
  /**
   * Sets fields of the entry, by their JSON pointers. Throws 409 if the configuration has changed since.
   * A write with the same `purpose` as the last one is a repair, and is put off if repairs keep coming.
   */
  write(fields: Record<string, unknown>, purpose?: unknown): Promise<void>;
}

/** The host name that the API server expects in the certificate. */
export function hostOf({ value }: Hook): string {
  const url = textAt(value, "clientConfig", "url");
  if (url) return new URL(url).hostname.replace(/^\[|\]$/g, "");
  const service = fieldAt(value, "clientConfig", "service");
  return `${textAt(service, "name")}.${textAt(service, "namespace")}.svc`;
}

/**
 * The one MutatingWebhookConfiguration that the webhook may change. Its installer owns every field but
 * `rules`, `namespaceSelector` and `caBundle`, so neither undoes the other.
 */
export class Configuration {
  readonly #watched: Collection;
  readonly #repairs = new Repairs();
  #lastPurpose: unknown;

  constructor(
    private readonly runtime: Runtime,
    private readonly name: string,
    /** Asks the owner to look at the configuration again, after a delay in milliseconds. */
    private readonly recheck: (delayMs: number) => void,
  ) {
    const onChange = (): void => recheck(0);
    this.#watched = runtime.watch({
      type: CONFIGURATION,
      namespaced: false,
      name,
      onChange,
      onState: onChange,
    });
  }

  /** Undefined while it is being listed. Throws NotReady when it is missing. */
  hook(): Hook | undefined {
    const hook = this.find();
    if (hook || !this.#watched.isSynced) return hook;
    throw new NotReady("ConfigurationNotFound", {
      cause: `there is no ${CONFIGURATION.kind} "${this.name}" with a webhook named ${HOOK_NAME}`,
      fix: "install it, or name another with --webhook-configuration",
    });
  }

  /** Undefined while it is being listed, and when it is missing. */
  find(): Hook | undefined {
    const object = this.#watched.isSynced ? this.#watched.get({ name: this.name }) : undefined;
    const entries: unknown[] = Array.isArray(object?.webhooks) ? object.webhooks : [];
    const index = entries.findIndex((entry) => textAt(entry, "name") === HOOK_NAME);
    if (!object || index < 0) return undefined;
    return {
      value: entries[index],
      write: (fields, purpose = fields) => this.#write(object, index, fields, purpose),
    };
  }

  async #write(object: KubeObject, index: number, fields: object, purpose: unknown): Promise<void> {
    const isRepair = isDeepStrictEqual(purpose, this.#lastPurpose);
    const delayMs = isRepair ? this.#repairs.delay(this.name) : 0;
    if (delayMs > 0) {
      this.runtime.log.warn(
        { name: this.name, fields: Object.keys(fields), writer: lastOtherWriter(object), delayMs },
        `another writer keeps undoing the ${CONFIGURATION.kind}, so workloads may pass unbound until the next repair; make it leave these fields alone`,
      );
      return this.recheck(delayMs);
    }

    const { metadata } = object;
    const written = await this.runtime.client.patch(CONFIGURATION, metadata, [
      { op: "replace", path: "/metadata/resourceVersion", value: metadata.resourceVersion },
      ...Object.entries<unknown>({ ...fields }).map(([path, value]) => ({
        op: "add",
        path: `/webhooks/${index}/${path}`,
        value,
      })),
    ]);
    this.#lastPurpose = purpose;
    if (isRepair) this.#repairs.record(this.name);
    this.runtime.cache.observe(written);
  }
}
