import { randomBytes } from "node:crypto";
import { conditionOf, fieldAt, StartupError, textAt, type KubeObject } from "@svcbind/kube";
import type { DemoCluster } from "./cluster.js";
import { binding, mappers, service, shop, workload } from "./example.js";
import { done, faint, heading, line, tree } from "./screen.js";

interface PodSpec {
  containers: {
    env?: { name: string; value?: string }[];
    volumeMounts?: { name: string; mountPath: string }[];
  }[];
  volumes?: { name: string; projected?: { sources: { secret?: { name: string } }[] } }[];
}

const HIDDEN = "********";

function label({ kind, metadata }: KubeObject): string {
  return `${kind}/${metadata.name}`;
}

function readiness(object: KubeObject): string {
  return `Ready=${conditionOf(object)?.status}`;
}

function check(holds: unknown, what: string): asserts holds {
  if (!holds) throw new StartupError(`the demo found a bug in svcbind: ${what}`);
}

/** Does what the operator would do, and gives the new password. It has characters that a URI must escape. */
async function setPassword(cluster: DemoCluster): Promise<string> {
  const password = `p@ss/${randomBytes(9).toString("hex")}`;
  await cluster.patch(service, { status: { credentials: { password } } });
  return password;
}

async function show(cluster: DemoCluster, ...args: string[]): Promise<void> {
  line(`$ svcbind ${args.join(" ")}`);
  for (const text of (await cluster.svcbind(...args)).trimEnd().split("\n")) line(text);
}

/** The path that a newcomer takes, as far as it leads with no Pods. */
async function scanAndBind(cluster: DemoCluster): Promise<void> {
  heading("2. Find what could be bound");
  for (const object of shop(randomBytes(12).toString("hex"))) await cluster.create(object);
  await show(cluster, "scan");

  heading("3. Bind a CloudNativePG database to a Django application");
  await show(cluster, "bind", "cluster/orders", "deployment/shop", "--for", "django");
  const url = (await cluster.entries("shop-orders-recipe")).get("DATABASE_URL");
  check(url, "the application has no DATABASE_URL");
  line(`DATABASE_URL=${withoutPassword("uri", url)}`);
  line(
    faint("Where Pods run, `svcbind check deployment/shop` now logs in with that, and verifies the server."),
  );
}

/** Gives the mappers as they were once Ready. */
async function createChain(cluster: DemoCluster): Promise<KubeObject[]> {
  heading("4. For an operator with no recipe, chain mappers yourself");
  const created = await cluster.create(service);
  await setPassword(cluster);
  done(label(created), `status has ${Object.keys(created.status ?? {}).join(", ")}`);

  const ready: KubeObject[] = [];
  let inherited = new Map<string, string>();
  for (const mapper of mappers) {
    const live = await cluster.whenReady(await cluster.create(mapper));
    const entries = await cluster.entries(textAt(live, "status", "binding", "name") ?? "");
    const added = [...entries.keys()].filter((name) => !inherited.has(name));
    done(label(live), `${readiness(live)}  adds ${added.join(", ")}`);
    ready.push(live);
    inherited = entries;
  }

  const target = await cluster.create(workload);
  const bound = await cluster.whenReady(await cluster.create(binding));
  done(label(bound), `${readiness(bound)}  binds ${label(target)}`);
  return ready;
}

function withoutPassword(name: string, value: string): string {
  if (name === "password") return HIDDEN;
  if (name !== "uri") return value;
  return Object.assign(new URL(value), { password: HIDDEN }).href;
}

/** Follows the pod template from the mount to its Secret, and gives that Secret's name. */
async function showMount(cluster: DemoCluster, deployment: KubeObject): Promise<string> {
  heading("5. See what that application gets");
  const { containers, volumes } = fieldAt(deployment, "spec", "template", "spec") as PodSpec;
  const mount = containers[0]?.volumeMounts?.[0];
  const sources = volumes?.find(({ name }) => name === mount?.name)?.projected?.sources;
  const secret = sources?.find((source) => source.secret)?.secret?.name;
  check(mount && secret, `${label(deployment)} mounts no Secret`);

  for (const { name, value } of containers[0]?.env ?? []) line(`${name}=${value}`);
  line(`${mount.mountPath}  ${faint(`mounts Secret/${secret}`)}`);
  tree([...(await cluster.entries(secret))].map(([name, value]) => [name, withoutPassword(name, value)]));
  return secret;
}

/** Everything that it prints is read back from the cluster. */
export async function tour(cluster: DemoCluster): Promise<void> {
  await scanAndBind(cluster);
  const chain = await createChain(cluster);
  const deployment = await cluster.get(workload);
  const secret = await showMount(cluster, deployment);

  heading("6. Change the password, as the operator would");
  const password = await setPassword(cluster);
  const revision = (mapper: KubeObject): string => textAt(mapper, "status", "revision")?.slice(0, 8) ?? "";
  for (const before of chain) {
    const after = await cluster.whenReady(before, (live) => revision(live) !== revision(before));
    done(label(after), `revision ${revision(before)} → ${revision(after)}`);
  }

  const entries = await cluster.entries(secret);
  const inUri = decodeURIComponent(new URL(entries.get("uri") ?? "").password);
  check(entries.get("password") === password && inUri === password, `Secret/${secret} has another password`);
  done(`Secret/${secret}`, "password and uri hold the new password");

  const { generation, resourceVersion } = (await cluster.get(workload)).metadata;
  check(resourceVersion === deployment.metadata.resourceVersion, `${label(deployment)} was written`);
  done(label(deployment), `still generation ${generation}, so no rollout`);
}
