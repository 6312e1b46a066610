import { isSecret, StartupError } from "@svcbind/kube";
import { SERVICE } from "./kinds.js";
import { isKind, type BindRequest, type Pairing } from "./request.js";

/** The flags of `bind` that shape its resources. */
export interface ShapingFlags {
  recipe?: string;
  param?: Record<string, string>;
  user?: string;
  database?: string;
  port?: string;
  passwordFrom?: string;
  urlKey?: string;
  type?: string;
  for?: string;
  env?: Record<string, string>;
  envFrom?: string;
  container?: string[];
  restartOnChange?: boolean;
}

function passwordSource(text: string, { service }: Pairing): Record<string, string> {
  const [, name, key] = /^(?:secrets?\/)?([^/:]+):([^/:]+)$/i.exec(text) ?? [];
  if (!name || !key)
    throw new StartupError("write --password-from as secret/NAME:KEY, for a Secret beside the service");
  return isSecret(service) && name === service.name
    ? { passwordKey: key }
    : { passwordSecret: name, passwordKey: key };
}

/** Throws StartupError for flags that are empty or contradict each other, since none may be ignored. */
export function requestOf(pairing: Pairing, flags: ShapingFlags): BindRequest {
  const { user, database, port, urlKey, passwordFrom, type, param = {} } = flags;
  const texts = {
    name: pairing.name,
    recipe: flags.recipe,
    user,
    database,
    port,
    "url-key": urlKey,
    type,
    for: flags.for,
  };
  const [empty] =
    [
      ...Object.entries(texts),
      ...Object.entries(param).map(([name, value]) => [`param ${name}`, value]),
    ].find(([, value]) => value === "") ?? [];
  if (empty) throw new StartupError(`--${empty} has no value; give one, or leave the flag out`);
  if (urlKey && isKind(pairing.service, SERVICE))
    throw new StartupError("--url-key names an entry of a Secret; bind that, as secret/NAME");

  const parameters = { ...param };
  const named = {
    user,
    database,
    port,
    key: urlKey,
    ...(passwordFrom !== undefined && passwordSource(passwordFrom, pairing)),
  };
  for (const [name, value] of Object.entries({ ...named, ...("type" in param && { type }) })) {
    if (value === undefined) continue;
    if ((parameters[name] ??= value) !== value)
      throw new StartupError(`--param ${name} contradicts another flag; leave one of them out`);
  }
  return {
    ...pairing,
    recipe: flags.recipe ?? (urlKey ? "url" : undefined),
    parameters,
    type,
    framework: flags.for,
    env: flags.env,
    envFrom: flags.envFrom,
    containers: flags.container,
    restartOnChange: flags.restartOnChange,
  };
}
