import { createAuthority, issue } from "../../servers/authority.js";
import { binding, mapper } from "../../install/support/install.js";
import { deployment, ref, secret, type Manifest, type Namespace } from "../../support/index.js";
import { rollout } from "./target.js";
import { podSpec, postgres, sql } from "./workloads.js";

export const FIRST_PASSWORD = "p@ss:/?#first";

/** A PostgreSQL that requires TLS, the Secret `orders-db` for its account `shop_a`, and the Recipe `orders`. */
export async function startOrders(ns: Namespace) {
  const service = await ns.apply(postgres()[0]);
  const host: string = service.spec.clusterIP;
  const authority = await createAuthority();
  const script = `
    initdb -D /tmp/data --no-sync --no-locale -E UTF8 -U postgres
    printf 'local all all trust\\nhostssl all all all scram-sha-256\\n' >/tmp/data/pg_hba.conf
    umask 077; cat /tls/key >/tmp/key
    exec postgres -D /tmp/data -k /tmp -c listen_addresses='*' -c fsync=off \\
      -c ssl=on -c ssl_cert_file=/tls/cert -c ssl_key_file=/tmp/key`;
  const container = {
    readinessProbe: { tcpSocket: { port: 5432 }, periodSeconds: 1 },
    volumeMounts: [{ name: "tls", mountPath: "/tls" }],
  };
  const volumes = [{ name: "tls", secret: { secretName: "tls" } }];
  await ns.apply([
    secret("tls", { ...(await issue(authority, [host])) }),
    deployment("postgres", { ...podSpec(script, container), volumes }),
  ]);
  await rollout(ns, "postgres");
  await sql(ns, "CREATE ROLE shop");

  const entries = { type: "postgresql", host, database: "postgres", "ca.crt": authority.cert };
  const source = secret("orders-db", { ...entries, username: "shop_a", password: FIRST_PASSWORD });
  const recipe = mapper("Recipe", "orders", { service: ref(source), directory: "/bindings/orders" });
  await ns.apply([source, recipe]);
  await ns.expectReady(recipe);
  return { service, source, recipe, entries };
}

export function toOrders(recipe: Manifest, workload: Manifest, spec: object = {}) {
  const object = binding(workload.metadata.name, ref(recipe), ref(workload));
  Object.assign(object.spec, { name: "orders", ...spec });
  return object;
}
