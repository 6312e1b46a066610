import type { Random } from "../fuzz/random.js";
import type { Mishap } from "./proxy.js";
import type { Replica } from "./replica.js";
import { leaseOf, type Stage } from "./stage.js";
import { EXPORT } from "./world/sharing.js";

/** One fault, ready to be injected. */
export interface Injection {
  /** What it acts on. No other fault acts on that meanwhile. */
  target?: string;
  /** Causes the fault, and ends it. Gives false if it met nothing to act on, and so does not count. */
  run(): Promise<boolean | void> | boolean;
}

export interface Fault {
  name: string;
  /** How often it comes, in 1,000. Those that start a process or stop the cluster cost the most time. */
  weight: number;
  plan(stage: Stage, random: Random): Injection;
}

export const API_SERVER = "the API server";
const TAKEOVER_MS = 20_000;

const someController = ({ controllers }: Stage, random: Random) =>
  random.pick([...controllers, "core", "sharing"]);

function onProcess(
  act: (replica: Replica, stage: Stage, random: Random) => Promise<boolean | void>,
): Fault["plan"] {
  return (stage, random) => {
    const target = someController(stage, random);
    return {
      target,
      run: () => stage.replicaOf(target).isServing && act(stage.replicaOf(target), stage, random),
    };
  };
}

function onRequest(method: "any" | "write", mishaps: Mishap[]): Fault["plan"] {
  return ({ proxy }, random) => ({ run: () => proxy.trap(method, random.pick(mishaps)) });
}

function cutConnections(stage: Stage, random: Random): Injection {
  return { run: () => stage.proxy.cut(someController(stage, random)) };
}

function halfOpenConnections(stage: Stage, random: Random): Injection {
  const { proxy, report } = stage;
  const target = someController(stage, random);
  const run = async () => {
    if (!proxy.silence(target)) return false;
    // Most are reset in the end. The rest the controller must find out for itself.
    if (random.oneIn(4)) return true;
    await report.pause(1000 + random.below(3000));
    proxy.cut(target);
    return true;
  };
  return { target, run };
}

async function kill(replica: Replica, stage: Stage, random: Random) {
  await replica.kill();
  // Its successor is mostly spared the wait for the Lease, since a controller that waits meets no other fault.
  if (!random.oneIn(4)) await stage.persist(() => stage.delete(leaseOf(replica.name)));
  await stage.until(() => replica.isServing, TAKEOVER_MS);
}

/** Both write: the second knows nothing of the Lease. */
async function twoLeaders({ name }: Replica, stage: Stage, random: Random) {
  // Every replica of the webhook serves, and here they would need one port.
  if (name === "webhook") return false;
  const rival = stage.addReplica(name, { ignoresLease: true });
  const hasServed = await stage.until(() => rival.isServing, TAKEOVER_MS);
  await stage.report.pause(1000 + random.below(2000));
  await stage.retire(rival);
  return hasServed;
}

/** It wakes with work in hand and an old view, after a standby has taken its Lease. */
async function pausedLeader(leader: Replica, stage: Stage) {
  if (leader.name === "webhook") return false;
  const standby = stage.addReplica(leader.name);
  leader.signal("SIGSTOP");
  const hasTakenOver = await stage.until(() => standby.isServing, TAKEOVER_MS);
  leader.signal("SIGCONT");
  await stage.report.pause(1000);
  await stage.retire(leader);
  return hasTakenOver;
}

function revokedRights(stage: Stage, random: Random): Injection {
  const grant = random.pick(stage.grants);
  const run = async () => {
    await stage.persist(() => stage.delete(grant));
    // An open watch outlives the right to it.
    if (!random.oneIn(4)) stage.proxy.cut(grant.subjects[0].name.replace("svcbind-", ""));
    await stage.report.pause(500 + random.below(2500));
    await stage.persist(() => stage.apply(grant));
  };
  return { target: grant.metadata.name, run };
}

function deletedCrd(stage: Stage, random: Random): Injection {
  const crd = random.pick(stage.crds);
  const path = `/apis/apiextensions.k8s.io/v1/customresourcedefinitions?fieldSelector=metadata.name=${crd.metadata.name}`;
  const isGone = async () =>
    (await stage.persist(() => stage.client.request<any>("GET", path))).items.length === 0;
  const run = async () => {
    stage.areExportsAwaited ||= crd.spec.names.kind === EXPORT.kind;
    await stage.persist(() => stage.delete(crd));
    await stage.until(isGone, Infinity);
    await stage.report.pause(random.below(2000));
    await stage.persist(
      () => stage.plane.installCrds([crd]),
      () => true,
    );
  };
  return { target: crd.metadata.name, run };
}

function onApiServer(act: (stage: Stage, random: Random) => Promise<void>): Fault["plan"] {
  return (stage, random) => ({ target: API_SERVER, run: () => act(stage, random) });
}

async function freeze({ plane, report }: Stage, random: Random) {
  plane.freezeApiServer();
  await report.pause(500 + random.below(4000));
  plane.thawApiServer();
}

async function compact({ plane, proxy, journal }: Stage) {
  await journal.catchUp();
  await plane.compactEtcd();
  // Only a watch that resumes can find that its version has gone.
  proxy.cut();
}

export const FAULTS: readonly Fault[] = [
  { name: "controller killed", weight: 30, plan: onProcess(kill) },
  { name: "two leaders", weight: 10, plan: onProcess(twoLeaders) },
  { name: "leader paused past its Lease", weight: 4, plan: onProcess(pausedLeader) },
  { name: "API server restarted", weight: 1, plan: onApiServer(({ plane }) => plane.restartApiServer()) },
  { name: "API server frozen", weight: 4, plan: onApiServer(freeze) },
  { name: "etcd compacted", weight: 12, plan: onApiServer(compact) },
  { name: "connections cut", weight: 100, plan: cutConnections },
  { name: "connections half-open", weight: 20, plan: halfOpenConnections },
  { name: "409", weight: 190, plan: onRequest("write", [{ status: 409 }]) },
  { name: "429", weight: 140, plan: onRequest("any", [{ status: 429 }, { status: 429, retryAfter: 2 }]) },
  {
    name: "5xx",
    weight: 220,
    plan: onRequest("any", [
      { status: 500 },
      { status: 502 },
      { status: 503, retryAfter: 1 },
      { status: 504 },
    ]),
  },
  { name: "answer to a write lost", weight: 250, plan: onRequest("write", ["lose the answer"]) },
  { name: "rights revoked", weight: 14, plan: revokedRights },
  { name: "CRD deleted", weight: 5, plan: deletedCrd },
];
