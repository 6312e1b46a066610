import { formatAddress, type Address, type Target } from "../binding/target.js";
import type { Session } from "../drivers/driver.js";
import { STAGES, type BindingReport, type Failure, type Stage } from "../report.js";
import { by } from "./deadline.js";
import { codeOf, StageFailed, tlsRequired } from "./failure.js";
import { PROTOCOLS, type Protocol } from "./protocols.js";
import { reach, seedsOf, type Reached } from "./reach.js";
import { tlsFailure, tlsOptions, Untrusted, verifies } from "./tls.js";

export type Attempt = Omit<BindingReport, "name" | "type" | "ok" | "checked">;

const NO_DRIVER = "there is no driver for this type";
const MOST_ADDRESSES = 16;
const MOST_CHARACTERS = 200;
// What is kept back from a driver, for its own error to arrive or for a last look at the server.
const RESERVE_MS = 1000;

const failureOf = (result: PromiseSettledResult<unknown>): Failure | undefined =>
  result.status === "rejected" && result.reason instanceof StageFailed ? result.reason.failure : undefined;

/** Text from a server or a driver may quote what it was sent. */
function withoutSecrets(text: string, { password, settings }: Target): string {
  const forms = [password?.trim(), settings.sessionToken].flatMap((secret) =>
    secret ? [secret, encodeURIComponent(secret), JSON.stringify(secret).slice(1, -1)] : [],
  );
  return forms.reduce((rest, form) => rest.replaceAll(form, "***"), text).slice(0, MOST_CHARACTERS);
}

/** Clients take the first address that works, so one is enough. The others get a note. */
async function reachAny(
  addresses: readonly Address[],
  target: Target,
  deadline: number,
  attempt: Attempt,
): Promise<Reached> {
  const { startTls } = PROTOCOLS.get(target.type) ?? {};
  const tried = addresses.slice(0, MOST_ADDRESSES);
  // One that never answers must leave time for the login.
  const limit = tried.length > 1 ? (Date.now() + deadline) / 2 : deadline;
  const results = await Promise.allSettled(
    tried.map((address) => reach(address, target.tls, startTls, limit)),
  );
  const depths = results.map((result) => {
    if (result.status === "rejected" && !failureOf(result)) throw result.reason as Error;
    return STAGES.indexOf((failureOf(result)?.stage ?? "login") as Stage);
  });
  const best = depths.indexOf(Math.max(...depths));
  for (const [index, result] of results.entries()) {
    const failure = failureOf(result);
    if (failure && index !== best)
      attempt.notes.push(`${formatAddress(tried[index] as Address)}: ${failure.cause}`);
  }
  const [{ host, port }, result] = [tried[best] as Address, results[best] as PromiseSettledResult<Reached>];
  Object.assign(attempt, { host, port });
  if (result.status === "rejected") throw result.reason as Error;
  return result.value;
}

/** Makes sense of an error that no driver's adapter knew. */
async function diagnose(
  error: unknown,
  target: Target,
  server: Reached,
  deadline: number,
): Promise<StageFailed> {
  if (error instanceof StageFailed && (error.failure.rejected || error.failure.stage === "database"))
    return error;
  if (!server.certificateEnds && !PROTOCOLS.get(target.type)?.startTls) {
    const [secure] = await Promise.allSettled([reach(server, { mode: "require" }, undefined, deadline)]);
    if (secure.status === "fulfilled") return tlsRequired();
  }
  if (error instanceof StageFailed) return error;
  // In TLS 1.3, a server refuses a client's certificate only after the handshake.
  if (codeOf(error)?.includes("_ALERT_")) return tlsFailure(error, target.tls);
  const said = withoutSecrets(error instanceof Error ? error.message : String(error), target);
  return new StageFailed(
    "login",
    `the login does not complete: ${said}`,
    "check the port and the type, and see the server's log",
  );
}

async function logIn(
  protocol: Protocol,
  target: Target,
  server: Reached,
  deadline: number,
): Promise<Session> {
  const driver = await protocol.driver();
  const tls = server.certificateEnds && tlsOptions(target.tls, server.host);
  const limit = deadline - RESERVE_MS;
  const fix = "check the port and the type, and that the server behind any proxy or mesh is up";
  try {
    const session = driver.logIn({
      target,
      server,
      tls,
      patienceMs: Math.max(limit - RESERVE_MS - Date.now(), RESERVE_MS),
    });
    return await by(limit, session, () => new StageFailed("login", "the server does not answer", fix));
  } catch (error) {
    throw await diagnose(error, target, server, deadline);
  }
}

async function reachAdvertised(
  addresses: Address[],
  target: Target,
  deadline: number,
  attempt: Attempt,
): Promise<void> {
  const { host, port } = attempt;
  try {
    await reachAny(addresses, target, deadline, attempt);
    Object.assign(attempt, { host, port });
  } catch (error) {
    if (!(error instanceof StageFailed)) throw error;
    const { stage, cause } = error.failure;
    const fix = "use a listener whose advertised addresses work from here";
    throw new StageFailed(
      stage as Stage,
      `the server sends its clients on to this address, and ${cause}`,
      fix,
    );
  }
}

async function runStages(target: Target, deadline: number, attempt: Attempt): Promise<void> {
  const skip = (stage: Stage, why: string): void => void attempt.skipped.push({ stage, why });
  const addresses = target.srvName ? await seedsOf(target.srvName, deadline) : target.addresses;
  const protocol = PROTOCOLS.get(target.type);
  let server: Reached;
  try {
    server = await reachAny(addresses, target, deadline, attempt);
  } catch (error) {
    // A protocol that is not known here may turn to TLS in a way of its own, as SQL Server's does.
    const isMute =
      error instanceof StageFailed && error.failure.stage === "tls" && !(error instanceof Untrusted);
    if (protocol || !isMute) throw error;
    for (const stage of ["tls", "login", "database"] as const) skip(stage, NO_DRIVER);
    return;
  }
  attempt.encrypted = server.certificateEnds !== undefined;
  attempt.verified = attempt.encrypted && verifies(target.tls);
  attempt.certificateEnds = server.certificateEnds?.toISOString();
  if (!attempt.encrypted)
    skip("tls", target.tls.mode === "off" ? "the binding does not use TLS" : "the server does not offer TLS");
  if (target.tls.mode === "verify-ca")
    attempt.notes.push("the certificate's authority was verified, and its names were not");

  const obstacle = protocol ? protocol.obstacle?.(target) : NO_DRIVER;
  if (!protocol || obstacle) {
    for (const stage of ["login", "database"] as const) skip(stage, obstacle ?? "");
    return;
  }
  const session = await logIn(protocol, target, server, deadline);
  attempt.account = session.account ?? attempt.account;
  attempt.version = session.version?.slice(0, MOST_CHARACTERS);
  if (session.advertised?.length) await reachAdvertised(session.advertised, target, deadline, attempt);
  if (!protocol.databaseNoun) skip("database", "this type has none");
  else if (target.database === undefined) skip("database", `the binding names no ${protocol.databaseNoun}`);
}

/** Goes through the stages up to the first that fails, and logs in at most once. It ends by `deadline`. */
export async function tryTarget(target: Target, deadline: number): Promise<Attempt> {
  const attempt: Attempt = {
    account: target.username,
    database: target.database,
    passed: [],
    skipped: [],
    notes: [],
  };
  try {
    await runStages(target, deadline, attempt);
  } catch (error) {
    if (!(error instanceof StageFailed)) throw error;
    attempt.failure = error.failure;
  }
  const reached = attempt.failure ? STAGES.slice(0, STAGES.indexOf(attempt.failure.stage as Stage)) : STAGES;
  attempt.skipped = attempt.skipped.filter(({ stage }) => reached.includes(stage));
  attempt.passed = reached.filter((stage) => !attempt.skipped.some((each) => each.stage === stage));
  return attempt;
}
