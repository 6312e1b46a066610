import { matchesSelector, requirements } from "@svcbind/kube";
import { NotReady } from "@svcbind/mapper-sdk";
import { checkSelector } from "@svcbind/mapper-sdk/internal";
import type { KubeObject, LabelSelector } from "@svcbind/mapper-sdk";
import type { RunInputs } from "@svcbind/mapper-sdk/internal";
import { exportKind, exportSpecSchema, type ExportSpec } from "./export-kind.js";

const NAMESPACE = { apiVersion: "v1", kind: "Namespace" };
const NAME_LABEL = "kubernetes.io/metadata.name";

/** The export that an import names. */
export interface ExportName {
  namespace: string;
  name: string;
}

/** To Kubernetes an empty selector matches everything, which is too easy a mistake. */
export function selectsAny(selector: LabelSelector | undefined): selector is LabelSelector {
  return selector !== undefined && requirements(selector).length > 0;
}

function isValid(selector: LabelSelector): boolean {
  try {
    checkSelector(selector);
    return true;
  } catch (error) {
    if (error instanceof NotReady) return false;
    throw error;
  }
}

/** An export with a mistake in it grants nothing new, and ends no grant either. */
export type Standing =
  { is: "granted"; spec: ExportSpec } | { is: "unclear"; spec: ExportSpec | undefined } | { is: "refused" };

const specs = new WeakMap<KubeObject, ExportSpec | undefined>();

/** A thousand imports ask about the same version of an export. */
function specOf(bindingExport: KubeObject): ExportSpec | undefined {
  if (!specs.has(bindingExport))
    specs.set(bindingExport, exportSpecSchema.safeParse(bindingExport.spec).data);
  return specs.get(bindingExport);
}

export function findExport(
  { namespace, name }: ExportName,
  read: RunInputs,
): Promise<KubeObject | undefined> {
  return read.inNamespace(namespace).find({ apiVersion: exportKind.apiVersion, kind: exportKind.kind, name });
}

/**
 * Whether the export grants to the consumer's namespace.
 * With `isPreview`, a namespace that is not among the given objects has only the label that every namespace has.
 */
export async function standingOf(
  bindingExport: KubeObject | undefined,
  consumer: string,
  read: RunInputs,
  isPreview = false,
): Promise<Standing> {
  if (!bindingExport || bindingExport.metadata.deletionTimestamp) return { is: "refused" };
  const spec = specOf(bindingExport);
  if (!spec) return { is: "unclear", spec };
  const { namespaces = [], selector } = spec.to ?? {};
  if (namespaces.includes(consumer)) return { is: "granted", spec };
  if (!selectsAny(selector)) return { is: "refused" };
  if (!isValid(selector)) return { is: "unclear", spec };
  const namespace = await read.findClusterScoped({ ...NAMESPACE, name: consumer });
  const labels = { ...namespace?.metadata.labels, [NAME_LABEL]: consumer };
  return (namespace || isPreview) && matchesSelector(selector, labels)
    ? { is: "granted", spec }
    : { is: "refused" };
}
