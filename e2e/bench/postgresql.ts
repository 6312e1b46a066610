// Applications on CloudNativePG, as the operator and `svcbind bind --for django` leave them.
import { createAuthority } from "../../packages/control-plane/src/authority.js";
import type { Manifest } from "../support/manifests.js";
import { CLUSTER, RECIPE, secretOf, type App } from "./objects.js";

const { cert: authority } = await createAuthority();

export const loginOf = ({ namespace, name }: App, password = `for-${name}`): Manifest =>
  secretOf({ namespace, name: `${name}-app` }, { username: "app", password, dbname: "app" });

export function publishedFor(app: App): Manifest[] {
  const ca = `${app.name}-ca`;
  const spec = { instances: 3, bootstrap: { initdb: { database: "app", owner: "app" } } };
  return [
    { ...CLUSTER, metadata: app, spec, status: { certificates: { serverCASecret: ca } } },
    loginOf(app),
    secretOf({ ...app, name: ca }, { "ca.crt": authority }),
  ];
}

export function recipeFor(app: App): Manifest {
  const spec = { service: { ...CLUSTER, name: app.name }, for: "django", directory: `/bindings/${app.name}` };
  return { ...RECIPE, metadata: app, spec };
}

export function entriesFor({ namespace, name }: App, password = `for-${name}`): Record<string, string> {
  const host = `${name}-rw.${namespace}.svc`;
  const address = `${host}:5432/app?sslmode=verify-full&sslrootcert=/bindings/${name}/ca.crt`;
  const uri = `postgresql://app:${password}@${address}`;
  return {
    type: "postgresql",
    provider: "cloudnative-pg",
    host,
    port: "5432",
    database: "app",
    user: "app",
    username: "app",
    password,
    uri,
    DATABASE_URL: uri,
    "jdbc-url": `jdbc:postgresql://${address}`,
    "tls-mode": "verify-full",
    sslmode: "verify-full",
    sslrootcert: "root.crt",
    "ca.crt": authority,
    "root.crt": authority,
    certificates: authority,
  };
}
