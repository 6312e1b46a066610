import { NotReady } from "@svcbind/mapper-sdk";
import { byAge, describeRef, textAt } from "@svcbind/mapper-sdk/internal";
import type { Inputs, KubeObject } from "@svcbind/mapper-sdk";
import type { View } from "@svcbind/mapper-sdk/internal";
import type { Declaration } from "./declarations.js";
import { bindingDescriptors, declaredByDescriptors, DESCRIPTOR_LISTS, listAt } from "./descriptors.js";

/** On a mapper resource, "false" turns descriptors off. */
export const DESCRIPTORS_ANNOTATION = "svcbind.service.binding/olm-descriptors";

const CSV = { apiVersion: "operators.coreos.com/v1alpha1", kind: "ClusterServiceVersion" };

/** OLM puts this on each CRD that it installs. */
const INSTALLED_BY_OLM = "operatorframework.io/installed-alongside-";

const OPT_OUT = `annotate this mapper with ${DESCRIPTORS_ANNOTATION}: "false" to go without descriptors`;

function ownedCrds(csv: KubeObject): unknown[] {
  return listAt(csv, "spec", "customresourcedefinitions", "owned");
}

/** A ClusterServiceVersion holds icons and whole Deployments, and OLM copies it into every namespace. */
export const DESCRIPTORS_VIEW: View = {
  name: "binding-descriptors",
  trim(csv) {
    const { annotations: _, managedFields: __, ...metadata } = csv.metadata;
    const owned = ownedCrds(csv).map((crd) => ({
      name: textAt(crd, "name"),
      version: textAt(crd, "version"),
      ...Object.fromEntries(DESCRIPTOR_LISTS.map(({ field }) => [field, bindingDescriptors(crd, field)])),
    }));
    const spec = { replaces: textAt(csv, "spec", "replaces"), customresourcedefinitions: { owned } };
    return { ...CSV, metadata, spec };
  },
};

/** Undefined where OLM is not installed. */
async function listCsvs(read: Inputs): Promise<KubeObject[] | undefined> {
  try {
    return await read.list(CSV, {}, DESCRIPTORS_VIEW);
  } catch (error) {
    if (!(error instanceof NotReady)) throw error;
    if (error.reason === "KindNotFound") return undefined;
    throw new NotReady(error.reason, `${error.message}, or ${OPT_OUT}`);
  }
}

/** During an upgrade two own the CRD, and the successor counts. */
function currentOf(owners: readonly KubeObject[]): KubeObject | undefined {
  const replaced = new Set(owners.map((csv) => textAt(csv, "spec", "replaces")));
  const rank = ({ metadata }: KubeObject): number =>
    Number(!replaced.has(metadata.name) && !metadata.deletionTimestamp);
  return [...owners].sort((a, b) => rank(a) - rank(b) || byAge(a, b)).at(-1);
}

/** The descriptors for one version of a CRD, from the ClusterServiceVersion in this namespace that owns it. */
export async function olmDeclarations(
  crd: KubeObject,
  version: string,
  read: Inputs,
): Promise<Declaration[]> {
  const csvs = await listCsvs(read);
  if (!csvs) return [];

  const { name, annotations = {} } = crd.metadata;
  const describing = (csv: KubeObject): unknown[] =>
    ownedCrds(csv).filter((owned) => textAt(owned, "name") === name);
  const owner = currentOf(csvs.filter((csv) => describing(csv).length > 0));
  if (owner) {
    const owned = describing(owner).find((each) => textAt(each, "version") === version);
    return declaredByDescriptors(owned, `in ${describeRef({ ...CSV, name: owner.metadata.name })}`);
  }

  // Whether it has descriptors cannot be known, and going on might drop entries that applications use.
  if (Object.keys(annotations).some((key) => key.startsWith(INSTALLED_BY_OLM))) {
    const problem = `OLM installed ${name}, but no ClusterServiceVersion in this namespace owns it`;
    throw new NotReady("DescriptorsNotFound", {
      cause: problem,
      fix: `wait for OLM to copy one here, or ${OPT_OUT}`,
    });
  }
  return [];
}
