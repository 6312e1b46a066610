import { fieldAt, isSecret, parseSpec, textAt, type KubeObject } from "@svcbind/kube";
import { directoryOf } from "../output/directory.js";
import { ownEntries } from "../../contract/entries.js";
import type { EvaluationScope } from "./map-run.js";
import type { Forwarder } from "../../contract/mapper.js";
import { revisionOf } from "../output/output.js";
import { asNamedRef, namedRef, type NamedRef } from "../output/provenance.js";
import { entryNamesOf, ownStatusOf } from "../../contract/schemas.js";

export interface Forwarded {
  service: NamedRef;
  secretName: string;
  revision: string | undefined;
  revisionTime: string | undefined;
  rotationTime: string | undefined;
  entries: string[] | undefined;
  variables: string[] | undefined;
  directory: string | undefined;
}

async function forwarded(service: KubeObject, { inputs }: EvaluationScope): Promise<Forwarded> {
  await inputs.use(service);
  const own = isSecret(service) ? revisionOf(service) : undefined;
  const isMapper = await inputs.isMapper(service);
  return {
    service: namedRef(service),
    secretName: await inputs.bindingName(service),
    revision: isSecret(service) ? own?.token : textAt(service, "status", "revision"),
    revisionTime: isMapper ? textAt(service, "status", "revisionTime") : own?.time,
    rotationTime: isMapper ? textAt(service, "status", "rotationTime") : (own?.rotationTime ?? own?.time),
    entries: isMapper ? entryNamesOf(service) : ownEntries(service)?.names(),
    variables: isMapper ? entryNamesOf(service, "variables") : undefined,
    directory: isMapper ? textAt(service, "status", "directory") : directoryOf(service),
  };
}

/** Runs a forwarder's `choose`. Its own status fields go into `reported`. */
export async function choose(
  forwarder: Forwarder,
  scope: EvaluationScope,
  reported: object,
): Promise<Forwarded> {
  const { object, inputs, supervisor } = scope;
  const spec = parseSpec(forwarder.definition.spec, object.spec) as object;
  const report = (fields: object): void => void Object.assign(reported, fields);
  const service = await supervisor.run(async (signal) => {
    const input = { spec, metadata: object.metadata, read: inputs, report, signal };
    return forwarder.choose(input);
  });
  return forwarded(service, scope);
}

/** A paused forwarder stays with the service in `status.service`, and with its status if it names none. */
export async function keepChoice(scope: EvaluationScope, reported: object): Promise<Forwarded | undefined> {
  const status = fieldAt(scope.object, "status");
  Object.assign(reported, ownStatusOf(scope.object));
  const ref = asNamedRef(fieldAt(status, "service"));
  if (!ref) return undefined;
  const service = await scope.inputs.find(ref);
  if (!service) throw scope.inputs.notFound("ServiceNotFound", ref);
  return forwarded(service, scope);
}
