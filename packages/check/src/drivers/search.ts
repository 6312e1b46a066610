import { loginRejected, wrongProtocol } from "../login/failure.js";
import type { LogIn } from "./driver.js";
import { basicLogin, httpGet } from "./http.js";

interface Answer {
  version?: { number?: string };
  error?: { type?: string };
}

function parsed(body: string): Answer {
  try {
    return (JSON.parse(body) as Answer | null) ?? {};
  } catch {
    return {};
  }
}

/** Elasticsearch and OpenSearch, whose login is HTTP's own. */
export const logIn: LogIn = async (request) => {
  const { username, settings } = request.target;
  const { status, body } = await httpGet(request, settings.path ?? "/", basicLogin(request.target));
  if (status === 401) throw loginRejected("HTTP 401");
  const { version, error } = parsed(body);
  // An account that may not monitor the cluster has logged in all the same.
  if (status === 403 && username !== undefined && error?.type === "security_exception") return {};
  if (status !== 200) throw new Error(`HTTP ${status}`);
  if (typeof version?.number !== "string") throw wrongProtocol("login");
  return { version: version.number };
};
