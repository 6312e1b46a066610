import { conditionOf, isObserved } from "@svcbind/kube";
import type { Manifest } from "../support/manifests.js";
import { idOf, type Change } from "./journal.js";
import type { Report } from "./report.js";
import { STAMP } from "./users.js";
import { POD_BINDING, REQUIRES } from "./world/pods.js";
import { after as next, EXPORT, grants, IMPORT, lendersTo } from "./world/sharing.js";

const IMPORTED = `${IMPORT.name}-bindingimport`;
const isEmptied = (secret: Manifest) =>
  secret.metadata.annotations?.["svcbind.service.binding/revoked"] !== undefined;

/** Judges each stored write by what must hold of grants, passwords and Pods. */
export class CredentialInvariants {
  /** How many writes each invariant has had a say in. */
  readonly seen = { revocations: 0, passwords: 0, pods: 0, touches: 0 };
  /** Whether the policy for required bindings is installed. An earlier release has none. */
  guardsPods = true;
  /** Every version of each tenant's export. */
  readonly #exports = new Map<string, Change[]>();
  /** By a Password's Secret: whether it is new, or has a rotation that its status does not show as done. */
  readonly #isAsked = new Map<string, boolean>();
  readonly #passwords = new Set<string>();

  constructor(private readonly report: Pick<Report, "violation">) {}

  readonly check = (change: Change) => {
    const { before, after, revision } = change;
    const object = (after ?? before)!;
    const { namespace } = object.metadata;
    const broken = (invariant: string) =>
      this.report.violation(
        invariant,
        `${idOf(object)} at revision ${revision}\nBefore: ${JSON.stringify(before)}\nAfter: ${JSON.stringify(after)}`,
      );

    if (object.kind === EXPORT.kind)
      this.#exports.set(namespace, [...(this.#exports.get(namespace) ?? []), change]);
    if (!after) return;
    if (after.kind === "Password") this.#follow(after, before);
    if (this.guardsPods && after.kind === "Pod" && after.metadata.annotations[REQUIRES]) {
      this.seen[before ? "touches" : "pods"]++;
      if (!JSON.stringify(after.spec.containers).includes(`/bindings/${POD_BINDING.name}`))
        broken("no Pod that requires a binding is admitted without it");
    }
    if (after.kind !== "Secret") return;

    const wasEverGranted = (lender: string) =>
      this.#exports.get(lender)?.some((version) => grants(version.after, namespace));
    if (!lendersTo(after).every(wasEverGranted))
      broken("no value reaches a namespace that was never granted it");
    if (after.metadata.name === IMPORTED && before && !isEmptied(before) && isEmptied(after)) {
      this.seen.revocations++;
      if (this.#hasStoodSince(namespace, Number(before.metadata.resourceVersion)))
        broken("a grant that stands is never revoked");
    }
    if (this.#isUnaskedPassword(after, before)) broken("a password changes only when asked");
  };

  #hasStoodSince(tenant: string, since: number) {
    const versions = this.#exports.get(next(tenant, 2)) ?? [];
    const first = versions.findLastIndex(({ revision }) => revision < since);
    return first >= 0 && versions.slice(first).every((version) => grants(version.after, tenant));
  }

  #follow(password: Manifest, before: Manifest | undefined) {
    const secret = `${password.metadata.namespace}/${password.metadata.name}-password`;
    if (!before || password.spec.rotation !== before.spec.rotation) this.#isAsked.set(secret, true);
    else if (isObserved(password) && conditionOf(password)?.status === "True")
      this.#isAsked.set(secret, false);
  }

  #isUnaskedPassword(secret: Manifest, before: Manifest | undefined) {
    const value = secret.metadata.name.endsWith("-password") && secret.data?.password;
    if (!value || this.#passwords.has(value)) return false;
    this.#passwords.add(value);
    const stamp = secret.metadata.annotations?.[STAMP];
    if (stamp !== undefined && stamp !== before?.metadata.annotations?.[STAMP]) return false;
    this.seen.passwords++;
    return this.#isAsked.get(`${secret.metadata.namespace}/${secret.metadata.name}`) === false;
  }
}

/** At rest: the Secrets that still hold a lent password, though the import that they came through is no longer granted it. */
export function unrevoked(objects: Manifest[]) {
  const find = (namespace: string, kind: string, name: string) =>
    objects.find(
      (each) => each.kind === kind && each.metadata.namespace === namespace && each.metadata.name === name,
    );
  return objects
    .filter(
      ({ kind, metadata }) =>
        kind === "Secret" && find(metadata.namespace, IMPORT.kind, IMPORT.name)?.status?.binding,
    )
    .filter((secret) =>
      lendersTo(secret).some((lender) => {
        const bindingExport = find(lender, EXPORT.kind, EXPORT.name);
        return !grants(bindingExport, secret.metadata.namespace) || bindingExport!.spec.entries;
      }),
    )
    .map((secret) => `${idOf(secret)} still holds a value after its revocation`);
}
