import { isDeepStrictEqual } from "node:util";
import { conditionOf, fieldAt, isObserved, refOf, SECRET, type KubeObject } from "@svcbind/kube";
import type { Mapper } from "@svcbind/mapper-sdk";
import { bindingNameOf, previewMapper, type Preview } from "@svcbind/mapper-sdk/internal";
import { keyOf, type Inspection } from "../inspection.js";
import type { Fault } from "../report.js";
import { controllerFault, notRunning, statusFault } from "./controllers.js";

export const OUTPUTS_UNCHECKED = "whether outputs follow their inputs";

/** The caller's rights and loaded mappers are not the controller's. */
const BEYOND_THE_CALLER = new Set([
  "Forbidden",
  "ApiUnavailable",
  "InvalidRecipe",
  "MapperFailed",
  "MapperTimedOut",
]);
/** These arise only when an output is really written. */
const OF_A_REAL_RUN = new Set(["OutputRejected", "OutputContested", "AwaitingGate", "LoginRejected"]);

/** What the mapper's controller would make of it now. Undefined if the mapper is not loaded. */
export async function previewOf(object: KubeObject, inspection: Inspection): Promise<Preview | undefined> {
  const { reader, mappers } = inspection.means;
  const mapper = inspection.mapperFor(object);
  return (
    mapper &&
    inspection.once(`preview ${keyOf(refOf(object))}`, () =>
      previewMapper(mapper, object, reader, inspection.now, { mappers }),
    )
  );
}

/** A preview of a mapper that generates or fetches its entries holds stand-ins. */
function isRepeatable(mapper: Mapper | undefined, { refreshAt }: Preview): boolean {
  return !refreshAt && mapper?.role !== "generator";
}

function leaveOpen(object: KubeObject, why: string, inspection: Inspection): undefined {
  inspection.unseen.add(`${OUTPUTS_UNCHECKED}: ${why}`);
  inspection.noteBlindSpot("outputs", object.metadata.namespace);
  return undefined;
}

/** A status can be current and wrong all the same, if the inputs changed after the controller stopped. */
async function findDrift(object: KubeObject, inspection: Inspection): Promise<Fault | undefined> {
  const preview = await previewOf(object, inspection);
  if (!preview)
    return inspection.ownerOf(object)
      ? undefined
      : leaveOpen(object, `load the mapper of ${object.kind} with --mapper`, inspection);
  const { status, secret, problem } = preview;
  const [due = "", actual = ""] = [{ ...object, status }, object].map((each) => conditionOf(each)?.reason);
  if (BEYOND_THE_CALLER.has(actual) || OF_A_REAL_RUN.has(actual)) return undefined;
  if (BEYOND_THE_CALLER.has(due)) return leaveOpen(object, problem?.cause ?? due, inspection);
  if (due !== actual)
    return notRunning(object, `its status says ${actual}, but its inputs now give ${due}`, inspection);

  if (preview.refreshAt)
    inspection.unseen.add(
      `${OUTPUTS_UNCHECKED}: a ${object.kind} renews its entries, so no two runs can be compared`,
    );
  const { namespace } = object.metadata;
  const written =
    secret && (await inspection.reader.get({ ...SECRET, namespace, name: secret.metadata.name }));
  const isCurrent =
    (!isRepeatable(inspection.mapperFor(object), preview) ||
      isDeepStrictEqual(written?.data ?? {}, secret?.data ?? {})) &&
    Boolean(written) === Boolean(secret) &&
    bindingNameOf(object) === bindingNameOf({ ...object, status }) &&
    fieldAt(object, "status", "revision") === status.revision;
  return isCurrent ? undefined : notRunning(object, "its output has not followed its inputs", inspection);
}

/** What a mapper's status cannot say: that its output is behind its inputs, or that nobody looks after it. */
export function silentFault(object: KubeObject, inspection: Inspection): Promise<Fault | undefined> {
  return inspection.once(`silent ${keyOf(refOf(object))}`, async () => {
    const isWritten = conditionOf(object) && isObserved(object) && !object.metadata.deletionTimestamp;
    if (!isWritten) return undefined;
    return (
      (await findDrift(object, inspection)) ??
      (conditionOf(object)?.status === "True" ? controllerFault(object, inspection) : undefined)
    );
  });
}

/** What is wrong with a mapper, by its status and by working it out again. */
export async function mapperFault(object: KubeObject, inspection: Inspection): Promise<Fault | undefined> {
  const preview = await previewOf(object, inspection);
  for (const warning of [...(preview?.warnings ?? []), ...(preview?.undeclared ?? [])])
    inspection.warn(object, warning);
  warnOfUnverifiedServer(object, inspection);
  const isSame = preview?.problem?.reason === conditionOf(object)?.reason;
  return (
    (await silentFault(object, inspection)) ??
    statusFault(object, inspection, isSame ? preview?.problem : undefined)
  );
}

/** A URI can name the authority's file only if the Recipe knows where it is mounted. */
export function warnOfUnverifiedServer(mapper: KubeObject, inspection: Inspection): void {
  if (fieldAt(mapper, "status", "needsDirectory") !== true) return;
  inspection.warn(
    mapper,
    "its server offers TLS, but its URIs cannot name the authority, so some clients verify nothing and node-postgres refuses; " +
      "set spec.directory to its mount path, as the upgrade step in CHANGELOG.md shows",
  );
}
