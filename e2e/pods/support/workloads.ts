import { deployment, type Manifest, type Namespace } from "../../support/index.js";
import { exec } from "./target.js";

export const REQUIRES = "svcbind.service.binding/requires";
export const postgresImage = process.env.PODS_POSTGRES_IMAGE ?? "docker.io/library/postgres:17";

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
        // With no request, a container gets almost no time on a busy machine.
        resources: { requests: { cpu: "50m" } },
        securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: ["ALL"] } },
        ...container,
      },
    ],
  };
}

export const application = (name: string) => deployment(name, podSpec("exec sleep 3600"));

export function requiring(directories: string, workload: Manifest) {
  workload.spec.template.metadata.annotations = { [REQUIRES]: directories };
  return workload;
}

export function statefulSet(name: string, script: string): Manifest {
  const { spec, ...rest } = deployment(name, podSpec(script));
  return { ...rest, kind: "StatefulSet", spec: { ...spec, serviceName: name } };
}

export const sql = (ns: Namespace, text: string) =>
  exec(ns, "deployment/postgres", "psql", "-h", "/tmp", "-U", "postgres", "-c", text);

/** A server that asks for a password over the network, and for none on its socket. */
export function postgres(initdbFlags = ""): [Manifest, Manifest] {
  const script = `
    initdb -D /tmp/data --no-sync --no-locale -E UTF8 -U postgres --auth-local=trust ${initdbFlags}
    echo 'host all all all scram-sha-256' >>/tmp/data/pg_hba.conf
    exec postgres -D /tmp/data -k /tmp -c listen_addresses='*' -c fsync=off`;
  const readinessProbe = { tcpSocket: { port: 5432 }, periodSeconds: 1 };
  const spec = { selector: { app: "postgres" }, ports: [{ port: 5432 }] };
  return [
    { apiVersion: "v1", kind: "Service", metadata: { name: "postgres" }, spec },
    deployment("postgres", podSpec(script, { readinessProbe })),
  ];
}
