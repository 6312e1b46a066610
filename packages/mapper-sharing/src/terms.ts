import { ApiError, groupResource } from "@svcbind/kube";
import { NotReady, type KubeObject, type Memo } from "@svcbind/mapper-sdk";
import type { GrantAnswer, GrantInput, RunInputs } from "@svcbind/mapper-sdk/internal";
import { exportKind } from "./export-kind.js";
import { findExport, standingOf, type ExportName, type Standing } from "./grant.js";

type Question = GrantInput<{ from: ExportName }>;

const EXPORTS_CRD = {
  apiVersion: "apiextensions.k8s.io/v1",
  kind: "CustomResourceDefinition",
  name: groupResource(exportKind),
};

/** How long owners have to put their exports back, once the CRD is installed again. */
export const REINSTALL_PATIENCE_MS = 15 * 60_000;

/** Tells one installation of the CRD from the next. An import works on without the right to read it. */
export function exportsCrdUid(read: RunInputs, memo: Memo): Promise<string | undefined> {
  return read.findClusterScoped(EXPORTS_CRD).then(
    (crd) => crd?.metadata.uid ?? memo.crd,
    (error: unknown) => (error instanceof NotReady ? memo.crd : Promise.reject(error)),
  );
}

/** Deleting a CRD deletes all of its resources, and no owner has asked for that. Gives the end of the wait for one. */
function awaitedUntil(crd: KubeObject | undefined, { memo, metadata, now }: Question): Date | undefined {
  if (!crd || crd.metadata.deletionTimestamp)
    throw new NotReady("KindNotFound", "the CRD of BindingExport is gone");
  const { uid, creationTimestamp = "" } = crd.metadata;
  const isReinstalled = memo.crd ? memo.crd !== uid : creationTimestamp > (metadata.creationTimestamp ?? "");
  const until = new Date(Date.parse(creationTimestamp) + REINSTALL_PATIENCE_MS);
  return isReinstalled && until > now ? until : undefined;
}

const withdraws = (standing: Standing, held: readonly string[]): boolean =>
  standing.is === "refused" || held.some((name) => standing.spec?.entries?.includes(name) === false);

/** What the export from which the present entries came still allows. An edit of `spec.from` does not change which that is. */
export async function presentTerms(question: Question): Promise<GrantAnswer> {
  const { spec, metadata, memo, held, isRevoked, isPreview, read, live } = question;
  const { namespace = spec.from.namespace, name = spec.from.name } = memo;
  const consumer = metadata.namespace ?? "";

  let standing = await standingOf(await findExport({ namespace, name }, read), consumer, read, isPreview);
  if (!isRevoked && withdraws(standing, held)) {
    const bindingExport = await findExport({ namespace, name }, live);
    if (!bindingExport || bindingExport.metadata.deletionTimestamp) {
      const recheckAt = awaitedUntil(await live.findClusterScoped(EXPORTS_CRD), question);
      if (recheckAt && !bindingExport) return { namespace, recheckAt };
    }
    standing = await standingOf(bindingExport, consumer, live, isPreview);
    if (!withdraws(standing, held)) throw new ApiError(409, "Conflict", "the cache is behind");
  }
  return standing.is === "refused" ? "ended" : { namespace, entries: standing.spec?.entries };
}
