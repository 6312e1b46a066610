import { isDeepStrictEqual } from "node:util";
import { conditionOf, isObserved, SECRET, type KubeObject } from "@svcbind/kube";
import type { Mapper } from "@svcbind/mapper-sdk";
import { bindingNameOf, previewMapper, type Preview } from "@svcbind/mapper-sdk/internal";
import type { Inspection } from "./inspection.js";
import type { Fault } from "./report.js";

/** The caller's rights and loaded mappers are not the controller's, and some failures arise only in a real run. */
const UNKNOWABLE = new Set([
  "Forbidden",
  "ApiUnavailable",
  "InvalidRecipe",
  "MapperFailed",
  "MapperTimedOut",
  "OutputRejected",
  "OutputContested",
]);

/** What the mapper's controller would make of it now. Undefined if the mapper is not loaded. */
export async function previewOf(object: KubeObject, inspection: Inspection): Promise<Preview | undefined> {
  const { reader, mappers } = inspection;
  const mapper = inspection.mapperFor(object);
  return mapper && previewMapper(mapper, object, reader, new Date(), { mappers });
}

/** A preview of a mapper that generates or fetches its entries holds stand-ins. */
function isRepeatable(mapper: Mapper | undefined, { refreshAt }: Preview): boolean {
  return !refreshAt && mapper?.role !== "generator";
}

/** A status can be current and wrong all the same, if the inputs changed after the controller stopped. */
async function findDrift(
  object: KubeObject,
  preview: Preview,
  inspection: Inspection,
): Promise<Fault | undefined> {
  const { status, secret } = preview;
  const due = conditionOf({ ...object, status });
  const actual = conditionOf(object);
  if (!due || [due, actual].some((ready) => UNKNOWABLE.has(ready?.reason ?? ""))) return undefined;
  if (due.reason !== actual?.reason)
    return inspection.notRunning(
      object,
      `its status says ${actual?.reason}, but its inputs now give ${due.reason}`,
    );
  if (!isRepeatable(inspection.mapperFor(object), preview)) return undefined;

  const { namespace } = object.metadata;
  const written =
    secret &&
    (await inspection.attempt("entries, and whether their Secrets exist", () =>
      inspection.reader.get({ ...SECRET, namespace, name: secret.metadata.name }),
    ));
  const isCurrent =
    isDeepStrictEqual(written?.data ?? {}, secret?.data ?? {}) &&
    bindingNameOf(object) === bindingNameOf({ ...object, status });
  return isCurrent ? undefined : inspection.notRunning(object, "its output has not followed its inputs");
}

/** What is wrong with a mapper, by its status and by working it out again. */
export async function mapperFault(object: KubeObject, inspection: Inspection): Promise<Fault | undefined> {
  const preview = await previewOf(object, inspection);
  for (const warning of [...(preview?.warnings ?? []), ...(preview?.undeclared ?? [])])
    inspection.warn(object, warning);
  const isSame = preview?.problem?.reason === conditionOf(object)?.reason;
  const reported = inspection.statusFault(object, isSame ? preview?.problem : undefined);
  const isWritten = conditionOf(object) && isObserved(object) && !object.metadata.deletionTimestamp;
  return (isWritten && preview ? await findDrift(object, preview, inspection) : undefined) ?? reported;
}
