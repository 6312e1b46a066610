import { nearest, printable } from "@svcbind/conventions";
import { ENV_FROM_ANNOTATION } from "@svcbind/core";
import type { Fault } from "@svcbind/explain";
import { isSecret, type KubeObject } from "@svcbind/kube";
import { MODELLED_TYPES, typeIn } from "@svcbind/service-model";
import { directoryOf } from "./chains.js";
import { SERVICE } from "./kinds.js";
import { describeLogin, type Offering } from "./login.js";
import type { BindingFields } from "./plan/resources.js";
import { describeTarget, isKind, type BindRequest } from "./request.js";

export const describeFault = ({ cause, fix }: Fault): string => printable(`${cause}; ${fix}`);

function variablesOf(binding: KubeObject, { variables, entries = [] }: Offering): string[] {
  const prefix = binding.metadata.annotations?.[ENV_FROM_ANNOTATION];
  const implied = prefix === undefined ? [] : (variables ?? entries.filter((name) => !name.startsWith(".")));
  const { env = [] } = binding.spec as BindingFields;
  return [...new Set([...env.map(({ name }) => name), ...implied.map((name) => `${prefix}${name}`)])];
}

/** Whose account the binding gives. It is empty where nothing can be told. */
export function loginLines(offering: Offering): string[] {
  const login = describeLogin(offering);
  if (login) return [printable(`It gives ${login}.`)];
  return offering.address ? ["It names no account and no database."] : [];
}

/** For entries with which no client could log in. */
export function entryNotes(
  { service, type }: BindRequest,
  { address, urlKeys, entries }: Offering,
): string[] {
  const meant =
    type && !MODELLED_TYPES.includes(typeIn([["type", type]]) ?? "") && nearest(type, MODELLED_TYPES);
  if (meant) return [printable(`svcbind makes no URI for the type ${type}; did you mean ${meant}?`)];
  if (isKind(service, SERVICE) && entries?.includes("password") === false)
    return ["the binding has no password; if the service wants one, pass --password-from secret/NAME:KEY"];
  // An operator's resource may be a certificate, or something else that is no server.
  if (address !== null || !isSecret(service)) return [];
  const fix = urlKeys[0]
    ? `to read the URL in it, pass --url-key ${urlKeys[0]}`
    : "if it is for a database, bind that one's Service with --password-from, or pass --param host=NAME";
  return [printable(`the binding has no host and no uri, so it leads to no server; ${fix}`)];
}

/** What the workload has got. */
export function boundLines({ workload }: BindRequest, binding: KubeObject, offering: Offering): string[] {
  const { entries, secret } = offering;
  const variables = variablesOf(binding, offering);
  const target = describeTarget(workload).replace(/^each/, "Each");
  const files = entries?.filter((name) => !offering.variables?.includes(name));
  return [
    `${target} mounts $SERVICE_BINDING_ROOT/${directoryOf(binding)}${files ? `, with ${files.join(", ")}` : ""}.`,
    ...(variables.length > 0 ? [`Its variables are ${variables.join(", ")}.`] : []),
    ...loginLines(offering),
    ...(secret ? [`The Secret is ${secret}.`] : []),
  ].map(printable);
}
