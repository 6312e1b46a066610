import { isDeepStrictEqual } from "node:util";
import { BINDING_KINDS, BindingIndex, bindingKey, planWorkload, workloadMappingKind } from "@svcbind/core";
import { describeRef, fieldAt, NotReady, refOf, SECRET, StartupError } from "@svcbind/kube";
import type { KubeObject, Reader } from "@svcbind/kube";
import type { Mapper } from "@svcbind/mapper-sdk";
import { identityOf, namedRef, previewMapper, serviceOf } from "@svcbind/mapper-sdk/internal";
import { ifReadable, listIfReadable } from "./lookups.js";
import type { Proposal } from "./propose.js";

/** These will not pass by themselves, as the absence of a Secret that the operator is still making will. */
const LASTING = /^(Recipe|Invalid|Choice|ServiceUnsupported)/;

const MAPPINGS = { apiVersion: workloadMappingKind.apiVersion, kind: workloadMappingKind.kind };
const NOT_YET_CREATED = "9999-01-01T00:00:00Z";

/** What makes two resources the same one. A version or a plural may differ. */
function purposeOf(object: KubeObject): unknown {
  const service = serviceOf(object);
  const field = (...path: string[]): unknown => fieldAt(object, "spec", ...path);
  return [
    service && identityOf(service),
    field("recipe"),
    field("parameters") ?? {},
    field("from"),
    field("workload", "kind"),
    field("workload", "name"),
  ];
}

async function checkInstalled(object: KubeObject, mapper: Mapper | undefined, reader: Reader): Promise<void> {
  if (await ifReadable(reader.resource(object, object.metadata.namespace))) return;
  const value = mapper ? `mappers.${mapper.name}.enabled` : "core.enabled";
  throw new StartupError(
    `the cluster has no ${object.kind}; install it with the chart's value ${value}=true`,
  );
}

async function checkName(object: KubeObject, reader: Reader): Promise<void> {
  const existing = await reader.get(refOf(object));
  if (!existing || isDeepStrictEqual(purposeOf(existing), purposeOf(object))) return;
  throw new StartupError(
    `${describeRef(namedRef(object))} exists, and is for something else; choose another name with --name`,
  );
}

/** Plans the workload as the core will, beside the bindings that it has, with a stand-in for the service. */
async function checkFit(binding: KubeObject, workload: KubeObject, reader: Reader): Promise<void> {
  const index = new BindingIndex();
  for (const kind of BINDING_KINDS)
    for (const each of await listIfReadable(reader, kind, workload.metadata.namespace)) index.set(each);
  const existing = await reader.get(refOf(binding));
  const spec = {
    ...(existing?.spec as object),
    ...(binding.spec as object),
    service: { ...SECRET, name: "stand-in" },
  };
  index.set({
    ...binding,
    metadata: {
      ...binding.metadata,
      creationTimestamp: existing?.metadata.creationTimestamp ?? NOT_YET_CREATED,
    },
    spec,
  });

  const { outcomes } = await planWorkload(workload, index.targeting(workload), reader, {
    keep: () => true,
    mappingsMayBeForbidden: true,
  });
  const problem = outcomes.get(bindingKey(binding))?.problem;
  // A mapping that the caller may not read can say where a custom workload's containers are.
  const mayBeMapped =
    problem?.reason === "NoContainers" && !(await ifReadable(reader.list(MAPPINGS, undefined, {})));
  if (problem && !mayBeMapped && !(existing && problem.reason === "WorkloadImmutable"))
    throw new NotReady(
      problem.reason,
      `${describeRef(namedRef(workload))} cannot be bound: ${problem.message}`,
    );
}

/** Finds the mistakes that can be found before anything is written. Throws StartupError or NotReady. */
export async function checkProposal(
  { resources, workload }: Proposal,
  reader: Reader,
  mappers: readonly Mapper[],
): Promise<void> {
  for (const object of resources) {
    const mapper = mappers.find(
      ({ definition }) => definition.kind === object.kind && definition.apiVersion === object.apiVersion,
    );
    await checkInstalled(object, mapper, reader);
    await checkName(object, reader);
    if (!mapper) await checkFit(object, workload, reader);
    const { problem } = mapper ? await previewMapper(mapper, object, reader, new Date(), { mappers }) : {};
    // A step may be a vendor's mapper that only the controller has loaded.
    if (problem && LASTING.test(problem.reason) && problem.reason !== "InvalidRecipe")
      throw new NotReady(problem.reason, problem);
  }
}
