import { didYouMean } from "@svcbind/conventions";
import { ENV_FROM_ANNOTATION } from "@svcbind/core";
import { checkAddress, type Fault } from "@svcbind/explain";
import { fieldAt, refOf, StartupError, textAt, type KubeObject, type ObjectRef } from "@svcbind/kube";
import { asNamedRef } from "@svcbind/mapper-sdk/internal";
import { offeringOf, type Offering } from "../login.js";
import { isLocal, type BindRequest, type Surroundings } from "../request.js";
import { mustBeInstalled, planChain } from "./chain.js";
import { foreignRoute, type UnknownExports } from "./foreign-route.js";
import { localRoute } from "./local-route.js";
import { bindingName } from "./names.js";
import { checkPlacement } from "./placement.js";
import { bindingFor, type BindingFields } from "./resources.js";
import type { OwnerRequest, Situation } from "./route.js";
import { survey } from "./survey.js";

export interface BindPlan {
  /** Whole manifests, from the service to the binding, which is last. None serves another workload. */
  resources: KubeObject[];
  workloads: ObjectRef[];
  offering: Offering;
  forOwner: OwnerRequest | undefined;
  /** What will keep the application from its credentials, until somebody mends the workload. */
  faults: Fault[];
  warnings: Fault[];
}

/** A preset's variables take the place of all others that `env-from` gives, which an application may be reading. */
function refuseLostVariables({ request, earlier }: Situation): void {
  const prefix = earlier?.binding.metadata.annotations?.[ENV_FROM_ANNOTATION];
  const hadPreset = textAt(earlier?.recipe, "spec", "for") !== undefined;
  if (request.framework === undefined || request.envFrom !== undefined || prefix === undefined || hadPreset)
    return;
  throw new StartupError(
    `the binding gives every entry as a variable, and --for would give only ${request.framework}'s in their place; add --env-from '' if that is meant`,
  );
}

function refuseAbsentEntries({ env = {} }: BindRequest, binding: KubeObject, { entries }: Offering): void {
  const { env: all = [], type } = binding.spec as BindingFields;
  const offered = entries && [
    ...entries,
    ...(type ? ["type"] : []),
    ...(textAt(binding, "spec", "provider") ? ["provider"] : []),
  ];
  const absent = offered && all.find(({ key }) => !offered.includes(key));
  if (!absent) return;
  const source = absent.name in env ? `--env ${absent.name}` : `the binding's variable ${absent.name}`;
  throw new StartupError(
    `${source} names the entry ${JSON.stringify(absent.key)}, which the service lacks${didYouMean(absent.key, offered) || `; it has ${offered.join(", ")}`}`,
  );
}

/**
 * Works out what `bind` applies, and writes nothing. With `mayTry`, it may ask for trial imports in place of a plan.
 * Throws StartupError or NotReady for whatever mistake can be found beforehand.
 */
export async function planBinding(
  asked: BindRequest,
  around: Surroundings,
  mayTry = false,
): Promise<BindPlan | UnknownExports> {
  const { situation, site, service, workloadType } = await survey(asked, around);
  const { request, earlier, rehearsal, reader } = situation;
  const { namespace } = request;
  refuseLostVariables(situation);
  const name = earlier?.binding.metadata.name ?? (await bindingName(request, reader));
  const draft = bindingFor(request, name, workloadType, earlier?.binding);
  await mustBeInstalled(draft, situation);

  const route =
    service && isLocal(request)
      ? await localRoute(service, situation)
      : await foreignRoute(service, situation, mayTry);
  if ("unknownExports" in route) return route;
  const resources = await planChain(route, draft, site, situation);
  const binding = resources.at(-1)!;

  const offering = await offeringOf(
    namespace,
    asNamedRef(fieldAt(binding, "spec", "service"))!,
    rehearsal,
    textAt(binding, "spec", "type"),
  );
  refuseAbsentEntries(request, binding, offering);
  const [ofWorkloads, ofAddress] = await Promise.all([
    checkPlacement(binding, offering.entries ?? [], site, rehearsal),
    offering.address && checkAddress({ namespace, ...offering.address }, reader),
  ]);
  const checkups = [...ofWorkloads, ...(ofAddress ? [ofAddress] : [])];
  return {
    resources,
    workloads: site.workloads.map(refOf),
    offering,
    forOwner: "forOwner" in route ? route.forOwner : undefined,
    faults: checkups.flatMap(({ faults }) => faults),
    warnings: checkups.flatMap(({ warnings }) => warnings),
  };
}
