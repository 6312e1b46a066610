import { matchesSelector, requirements } from "@svcbind/kube";
import { NotReady } from "@svcbind/mapper-sdk";
import { checkSelector } from "@svcbind/mapper-sdk/internal";
import type { KubeObject, LabelSelector } from "@svcbind/mapper-sdk";
import type { RunInputs } from "@svcbind/mapper-sdk/internal";
import { exportKind, exportSpecSchema, type ExportSpec } from "./export-kind.js";

const NAMESPACE = { apiVersion: "v1", kind: "Namespace" };
const NAME_LABEL = "kubernetes.io/metadata.name";

/** The export that an import names. */
export interface Origin {
  namespace: string;
  name: string;
}

/** Whether a selector can grant anything. To Kubernetes an empty one matches everything, which is too easy a mistake. */
export function isUsable(selector: LabelSelector | undefined): selector is LabelSelector {
  if (!selector || requirements(selector).length === 0) return false;
  try {
    checkSelector(selector);
    return true;
  } catch (error) {
    if (error instanceof NotReady) return false;
    throw error;
  }
}

const specs = new WeakMap<KubeObject, ExportSpec | undefined>();

/** A thousand imports ask about the same version of an export. */
function specOf(bindingExport: KubeObject): ExportSpec | undefined {
  if (!specs.has(bindingExport))
    specs.set(bindingExport, exportSpecSchema.safeParse(bindingExport.spec).data);
  return specs.get(bindingExport);
}

export function findExport({ namespace, name }: Origin, read: RunInputs): Promise<KubeObject | undefined> {
  return read.inNamespace(namespace).find({ apiVersion: exportKind.apiVersion, kind: exportKind.kind, name });
}

/**
 * The export's spec, if the export grants to the consumer's namespace.
 * With `isPreview`, a namespace that is not among the given objects has only the label that every namespace has.
 */
export async function grantedSpec(
  bindingExport: KubeObject | undefined,
  consumer: string,
  read: RunInputs,
  isPreview = false,
): Promise<ExportSpec | undefined> {
  const spec = bindingExport && !bindingExport.metadata.deletionTimestamp ? specOf(bindingExport) : undefined;
  const { namespaces = [], selector } = spec?.to ?? {};
  if (namespaces.includes(consumer)) return spec;
  if (!isUsable(selector)) return undefined;
  const namespace = await read.findClusterScoped({ ...NAMESPACE, name: consumer });
  if (!namespace && !isPreview) return undefined;
  return matchesSelector(selector, { ...namespace?.metadata.labels, [NAME_LABEL]: consumer })
    ? spec
    : undefined;
}
