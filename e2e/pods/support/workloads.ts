import { deployment, type Manifest } from "../support/manifests.js";
import { postgresImage } from "./target.js";

/** One container that runs a script as the image's `postgres` user, within the `restricted` standard. */
export function podSpec(script: string, container: object = {}) {
  return {
    terminationGracePeriodSeconds: 1,
    securityContext: { runAsNonRoot: true, runAsUser: 999, seccompProfile: { type: "RuntimeDefault" } },
    containers: [
      {
        name: "app",
        image: postgresImage,
        command: ["sh", "-ec", script],
        securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: ["ALL"] } },
        ...container,
      },
    ],
  };
}

export const application = (name: string) => deployment(name, podSpec("exec sleep 3600"));

/** A server that asks for a password over the network, and for none on its socket. */
export function postgres(): Manifest[] {
  const script = `
    initdb -D /tmp/data --no-sync --no-locale -E UTF8 -U postgres --auth-local=trust
    echo 'host all all all scram-sha-256' >>/tmp/data/pg_hba.conf
    exec postgres -D /tmp/data -k /tmp -c listen_addresses='*' -c fsync=off`;
  const readinessProbe = { tcpSocket: { port: 5432 }, periodSeconds: 1 };
  const spec = { selector: { app: "postgres" }, ports: [{ port: 5432 }] };
  return [
    { apiVersion: "v1", kind: "Service", metadata: { name: "postgres" }, spec },
    deployment("postgres", podSpec(script, { readinessProbe })),
  ];
}
