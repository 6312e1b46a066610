import { ApiError, groupResource } from "@svcbind/kube";
import { NotReady, z } from "@svcbind/mapper-sdk";
import { defineImport, MAPPING_API_VERSION, textAt } from "@svcbind/mapper-sdk/internal";
import type { GrantAnswer, GrantInput, RunInputs } from "@svcbind/mapper-sdk/internal";
import { exportKind, namespaceSchema, type ExportSpec } from "./export-kind.js";
import { previewExportStatus } from "./export-status.js";
import { findExport, grantedSpec, type Origin } from "./grant.js";
import { IMPORT, listedImporters, NOT_GRANTED } from "./importers.js";
import { originSchema, sharedOrigin, traceOrigin } from "./origin.js";
import { sharedEntries } from "./shared-entries.js";

const BARE_NAME = /^(?!localhost$)[a-z0-9-]+$/i;
const CRD = { apiVersion: "apiextensions.k8s.io/v1", kind: "CustomResourceDefinition" };

const specSchema = z.object({
  from: z
    .object({
      namespace: namespaceSchema.describe("The BindingExport's namespace."),
      name: z.string().min(1).max(253).describe("The BindingExport's name."),
    })
    .describe("The BindingExport to import. It must grant to this namespace."),
});

/** Deleting a CRD deletes all of its resources, and no owner has asked for that. */
async function assertExportsAreServed(live: RunInputs): Promise<void> {
  const crd = await live.findClusterScoped({ ...CRD, name: groupResource(exportKind) });
  if (!crd || crd.metadata.deletionTimestamp)
    throw new NotReady("KindNotFound", "the CRD of BindingExport is gone");
}

const withdraws = (spec: ExportSpec | undefined, held: readonly string[]): boolean =>
  !spec || held.some((name) => spec.entries?.includes(name) === false);

/** What the export from which the present entries came still allows. An edit of `spec.from` does not change which that is. */
async function grant(input: GrantInput<z.output<typeof specSchema>>): Promise<GrantAnswer> {
  const { spec, metadata, memo, held, isRevoked, isPreview, read, live } = input;
  const { namespace = spec.from.namespace, name = spec.from.name } = memo;
  const origin: Origin = { namespace, name };
  const consumer = metadata.namespace ?? "";

  let granted = await grantedSpec(await findExport(origin, read), consumer, read, isPreview);
  if (!isRevoked && withdraws(granted, held)) {
    const bindingExport = await findExport(origin, live);
    if (!bindingExport || bindingExport.metadata.deletionTimestamp) await assertExportsAreServed(live);
    granted = await grantedSpec(bindingExport, consumer, live, isPreview);
    if (!withdraws(granted, held)) throw new ApiError(409, "Conflict", "the cache is behind");
  }
  return granted ? { namespace, entries: granted.entries } : "ended";
}

export const importMapper = defineImport({
  apiVersion: MAPPING_API_VERSION,
  kind: IMPORT.kind,
  name: "sharing",
  description:
    "BindingImport makes a binding Secret from a service that another namespace exports to this one.",
  spec: specSchema,
  status: z.object({ origin: originSchema.optional() }),
  columns: [
    { name: "From", type: "string", jsonPath: ".spec.from.namespace" },
    { name: "Export", type: "string", jsonPath: ".spec.from.name" },
  ],
  otherKinds: [{ ...exportKind, previewStatus: previewExportStatus, usersOf: listedImporters }],
  alsoReads: [
    { apiGroup: "", resource: "namespaces", clusterScoped: true },
    { apiGroup: "apiextensions.k8s.io", resource: "customresourcedefinitions", clusterScoped: true },
  ],
  serviceOf: (object) => {
    const [namespace, name] = ["namespace", "name"].map((field) => textAt(object, "spec", "from", field));
    return namespace && name
      ? { apiVersion: exportKind.apiVersion, kind: exportKind.kind, namespace, name }
      : undefined;
  },
  grant,

  async map({ spec: { from }, metadata, read, previous, isPreview, remember, report, warn }) {
    const consumer = metadata.namespace ?? "";
    const remark = (host: Buffer | undefined): void => {
      if (from.namespace !== consumer && BARE_NAME.test(host?.toString().trim() ?? ""))
        warn(
          `the shared entry "host" is a bare name, which resolves only in the namespace that it comes from; its owner should write it as NAME.NAMESPACE.svc`,
        );
    };
    // Whoever asks for a preview may have no right to read anything in the other namespace.
    if (previous?.has("host")) remark(previous.bytes("host"));

    const granted = await grantedSpec(await findExport(from, read), consumer, read, isPreview);
    // The same words whether the export exists or not, so that a stranger learns nothing.
    if (!granted) {
      throw new NotReady(NOT_GRANTED, {
        cause: "the BindingExport in spec.from does not exist, or does not grant to this namespace",
        fix: "check spec.from, or ask the service's owner for a grant",
      });
    }
    const home = read.inNamespace(from.namespace);
    const entries = await sharedEntries(granted, home);
    const origin = await traceOrigin(granted.service, (ref) => home.find(ref));
    report({ origin: sharedOrigin(origin, granted.entries) });
    remember(from);
    remark(entries.get("host"));
    return entries;
  },
});
