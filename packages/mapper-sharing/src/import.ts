import { timestamp } from "@svcbind/kube";
import { NotReady, z } from "@svcbind/mapper-sdk";
import { defineImport, MAPPING_API_VERSION, textAt } from "@svcbind/mapper-sdk/internal";
import { exportKind, namespaceSchema } from "./export-kind.js";
import { previewExportStatus } from "./export-status.js";
import { findExport, standingOf } from "./grant.js";
import { IMPORT, listedImporters, NOT_GRANTED } from "./importers.js";
import { originSchema, sharedOrigin, traceOrigin } from "./origin.js";
import { sharedEntries } from "./shared-entries.js";
import { exportsCrdUid, presentTerms } from "./terms.js";

const BARE_NAME = /^(?!localhost$)[a-z0-9-]+$/i;

const specSchema = z.object({
  from: z
    .object({
      namespace: namespaceSchema.describe("The BindingExport's namespace."),
      name: z.string().min(1).max(253).describe("The BindingExport's name."),
    })
    .describe("The BindingExport to import. It must grant to this namespace."),
});

const grantSchema = specSchema.shape.from
  .extend({
    since: z.string().meta({ format: "date-time" }).optional().describe("Since when it has held them."),
  })
  .describe("The BindingExport whose entries the Secret holds.");

// The same words whether the export exists or not, so that a stranger learns nothing.
const UNGRANTED = {
  cause: "the BindingExport in spec.from does not exist, or does not grant to this namespace",
  fix: "check spec.from, or ask the service's owner for a grant",
};
const MISTAKEN = {
  cause: "the BindingExport in spec.from has a mistake in it, so nothing new is imported",
  fix: "its owner must see its Ready condition",
};

export const importMapper = defineImport({
  apiVersion: MAPPING_API_VERSION,
  kind: IMPORT.kind,
  name: "sharing",
  description:
    "BindingImport makes a binding Secret from a service that another namespace exports to this one.",
  spec: specSchema,
  status: z.object({ grant: grantSchema.optional(), origin: originSchema.optional() }),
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
  grant: presentTerms,

  async map({ spec: { from }, metadata, read, previous, isLost, memo, isPreview, remember, report, warn }) {
    const consumer = metadata.namespace ?? "";
    const remark = (host: Buffer | undefined): void => {
      if (from.namespace !== consumer && BARE_NAME.test(host?.toString().trim() ?? ""))
        warn(
          `the shared entry "host" is a bare name, which resolves only in the namespace that it comes from; its owner should write it as NAME.NAMESPACE.svc`,
        );
    };
    // Whoever asks for a preview may have no right to read anything in the other namespace.
    if (previous?.has("host")) remark(previous.bytes("host"));

    const isHeld =
      (previous !== undefined || isLost) && memo.namespace === from.namespace && memo.name === from.name;
    const standing = await standingOf(await findExport(from, read), consumer, read, isPreview);
    if (standing.is === "unclear" && isHeld) throw new NotReady("InvalidExport", MISTAKEN);
    if (standing.is !== "granted") throw new NotReady(NOT_GRANTED, UNGRANTED);
    const granted = standing.spec;
    const home = read.inNamespace(from.namespace);
    const entries = await sharedEntries(granted, home);
    const origin = await traceOrigin(granted.service, (ref) => home.find(ref));
    const begins = isPreview ? undefined : timestamp(new Date());
    const since = isHeld
      ? (z.iso.datetime().safeParse(memo.since).data ?? metadata.creationTimestamp)
      : begins;
    const grant = { ...from, ...(since && { since }) };
    report({ grant, origin: sharedOrigin(origin, granted.entries) });
    const crd = isPreview ? memo.crd : await exportsCrdUid(read, memo);
    remember({ ...grant, ...(crd && { crd }) });
    remark(entries.get("host"));
    return entries;
  },
});
