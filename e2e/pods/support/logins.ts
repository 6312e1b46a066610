import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { deployment, type Manifest, type Namespace } from "../../support/index.js";
import { follow, kubectl, patiently, POD, rollout } from "./target.js";
import { podSpec, postgres, sql } from "./workloads.js";

/** Logs in twice a second, and has the server count each login. At the first failure its container ends. */
const LOG_IN = `
  test -n "$DATABASE_URL"
  while :; do psql -wqc "insert into logins values (current_user, '$HOSTNAME')" "$DATABASE_URL"; sleep 0.5; done`;

/** The Deployment `shop`, which knows only DATABASE_URL. */
export const shop = (container: object = {}) => deployment("shop", podSpec(LOG_IN, container));

/** Starts PostgreSQL with these accounts, whose passwords are their names. Gives the URL of each. */
export async function startDatabase(ns: Namespace, ...accounts: string[]) {
  const [service] = await ns.apply(postgres());
  await rollout(ns, "postgres");
  await sql(ns, "create table logins (account text, pod text); grant insert on logins to public");
  for (const account of accounts) await sql(ns, `create role ${account} login password '${account}'`);
  return (account: string) => `postgresql://${account}:${account}@${service!.spec.clusterIP}/postgres`;
}

/** A chart with these templates. */
export function writeChart(folder: string, templates: string[]) {
  mkdirSync(join(folder, "templates"), { recursive: true });
  writeFileSync(join(folder, "Chart.yaml"), "apiVersion: v2\nname: shop\nversion: 1.0.0\n");
  writeFileSync(join(folder, "templates/all.yaml"), templates.join("\n---\n"));
}

/** Follows the shop's ReplicaSets and Pods from now on. */
export function watchLogins(ns: Namespace) {
  const watch = (kind: string, columns: string) =>
    follow(
      "get",
      kind,
      "--watch",
      "-n",
      ns.name,
      "-l",
      "app=shop",
      "-o",
      `jsonpath={.metadata.name} ${columns}{"\\n"}`,
    );
  const templates = watch("replicasets", "{.spec.template.spec.containers[0].env[*].name}");
  const restarts = watch("pods", "{.status.containerStatuses[0].restartCount}");
  return {
    /** Waits until the rollout is over, and its one Pod logs in as this account. */
    async expectAccount(account: string) {
      await patiently(async () => {
        const pods = await ns.list(POD, "app=shop");
        expect(pods).toHaveLength(1);
        const [{ metadata }] = pods as [Manifest];
        expect(await sql(ns, `select distinct account from logins where pod = '${metadata.name}'`)).toContain(
          ` ${account}\n`,
        );
      });
      await rollout(ns, "shop");
    },
    rollouts: async () =>
      Number((await ns.get(shop())).metadata.annotations["deployment.kubernetes.io/revision"]),
    /** The ReplicaSets that lacked the variable, the Pods that ended, and the logins that the server refused. */
    async failures() {
      expect([templates.length, restarts.length]).not.toContain(0);
      const log = await kubectl("logs", "-n", ns.name, "deployment/postgres");
      return [
        ...templates.map(({ text }) => text).filter((text) => !text.includes("DATABASE_URL")),
        ...restarts.map(({ text }) => text).filter((text) => / [1-9]/.test(text)),
        ...(log.match(/FATAL: +password.*/g) ?? []),
      ];
    },
  };
}
