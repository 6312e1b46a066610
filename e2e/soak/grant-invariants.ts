import { conditionOf } from "@svcbind/kube";
import { outputName } from "@svcbind/mapper-sdk/internal";
import { ref, type Manifest } from "../support/manifests.js";
import { evidenceOf, idOf, type Change } from "./journal.js";
import type { Report } from "./report.js";
import type { Users } from "./users.js";
import { after as next, EXPORT, grants, IMPORT, IMPORTED, lendersTo } from "./world/sharing.js";

const annotationOf = (object: Manifest, name: string): string | undefined =>
  object.metadata.annotations?.[`svcbind.service.binding/${name}`];
const isEmptied = (secret: Manifest) => annotationOf(secret, "revoked") !== undefined;
const isLent = (secret: Manifest | undefined) => secret !== undefined && lendersTo(secret).length > 0;

/** Judges each stored write by what must hold of grants, and of the gates behind them. */
export class GrantInvariants {
  readonly seen = { revocations: 0, regrants: 0, "revocations that met a gate's hold": 0 };
  /** Every version of each tenant's export. */
  readonly #exports = new Map<string, Change[]>();
  /** By `namespace/name`. */
  readonly #secrets = new Map<string, Manifest | undefined>();

  constructor(
    private readonly report: Pick<Report, "violation">,
    private readonly users: Pick<Users, "made">,
  ) {}

  readonly check = (change: Change) => {
    const { before, after } = change;
    const { kind, metadata } = (after ?? before)!;
    const { namespace, name } = metadata;
    const broken = (invariant: string) => this.report.violation(invariant, evidenceOf(change));

    if (kind === EXPORT.kind) this.#exports.set(namespace, [...(this.#exports.get(namespace) ?? []), change]);
    if (after && !this.users.made(change) && this.#holdsRevocation(after))
      broken("a gate never holds a revocation");
    if (kind !== "Secret") return;
    this.#secrets.set(`${namespace}/${name}`, after);
    this.#count(change, namespace, name);
    if (!after) return;

    const wasEverGranted = (lender: string) =>
      this.#exports.get(lender)?.some((version) => grants(version.after, namespace));
    if (!lendersTo(after).every(wasEverGranted))
      broken("no value reaches a namespace that was never granted it");
    const isRevocation = name === IMPORTED && before && !isEmptied(before) && isEmptied(after);
    if (isRevocation && this.#hasStoodSince(namespace, Number(before.metadata.resourceVersion)))
      broken("a grant that stands is never revoked");
  };

  /** A pass that a revocation overtakes may offer it to the gate, but none may go on to obey the verdict. */
  #holdsRevocation(mapper: Manifest) {
    if (conditionOf(mapper)?.reason !== "LoginRejected") return false;
    const key = `${mapper.metadata.namespace}/${outputName(ref(mapper))}`;
    const candidate = this.#secrets.get(`${key}-candidate`);
    return candidate !== undefined && !isLent(candidate) && isLent(this.#secrets.get(key));
  }

  #count({ before, after }: Change, namespace: string, name: string) {
    if (isLent(before) === isLent(after)) return;
    if (name === IMPORTED) this.seen[isLent(after) ? "regrants" : "revocations"]++;
    const candidate = this.#secrets.get(`${namespace}/${name}-candidate`);
    if (!isLent(after) && candidate && annotationOf(candidate, "verdict")?.includes('"hold":true'))
      this.seen["revocations that met a gate's hold"]++;
  }

  #hasStoodSince(tenant: string, since: number) {
    const versions = this.#exports.get(next(tenant, -1)) ?? [];
    const first = versions.findLastIndex(({ revision }) => revision < since);
    return first >= 0 && versions.slice(first).every((version) => grants(version.after, tenant));
  }
}

/**
 * The Secrets that hold a lent password, though their namespace has no import or no grant of it.
 * With `areExportsAwaited`, their CRD has been deleted, and so the absence of one is no revocation.
 */
export function unrevoked(objects: Manifest[], areExportsAwaited = false) {
  const find = (namespace: string, { kind, name }: { kind: string; name: string }) =>
    objects.find(
      (each) => each.kind === kind && each.metadata.namespace === namespace && each.metadata.name === name,
    );
  const isRevoked = (lender: string, borrower: string) => {
    const bindingExport = find(lender, EXPORT);
    if (!find(borrower, IMPORT)) return true;
    return bindingExport
      ? !grants(bindingExport, borrower) || bindingExport.spec.entries
      : !areExportsAwaited;
  };
  return objects
    .filter(({ kind }) => kind === "Secret")
    .filter((secret) => lendersTo(secret).some((lender) => isRevoked(lender, secret.metadata.namespace)))
    .map((secret) => `${idOf(secret)} still holds a value after its revocation`);
}
