import { X509Certificate } from "node:crypto";
import { addressOf, readFacts, usesTls, type Endpoint, type Facts } from "@svcbind/service-model";
import type { Made } from "./operator.js";

const CERTIFICATE = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g;

const certificatesIn = (text = "") => (text.match(CERTIFICATE) ?? []).map((pem) => new X509Certificate(pem));

function addressFaults({ host, port }: Endpoint, made: Made, namespace: string) {
  const labels = host.replace(/\.svc(\.cluster\.local)?$/, "").split(".");
  if (labels.length > 1 && labels.pop() !== namespace) return [`the host ${host} is not in the namespace`];
  const [name, pod] = labels.toReversed();
  const service = made.find("Service", name!);
  if (!service)
    return [
      `there is no Service ${name}, but only: ${made
        .all("Service")
        .map((each) => each.metadata.name)
        .join(", ")}`,
    ];

  const hasPod = made
    .all("StatefulSet")
    .some(({ metadata, spec }) => spec.serviceName === name && pod?.replace(/-\d+$/, "") === metadata.name);
  if (pod && !hasPod) return [`no StatefulSet has the Pod ${pod} under the Service ${name}`];
  // A headless Service passes any port on.
  const ports: number[] = (service.spec.ports ?? []).map((each: any) => each.port);
  if (ports.includes(port!) || (ports.length === 0 && service.spec.clusterIP === "None")) return [];
  return [`the Service ${name} has the ports ${ports.join(", ")}, and not ${port}`];
}

function loginFaults({ username, password }: Facts, made: Made) {
  if (password === undefined) return [];
  const holders = made
    .all("Secret")
    .map((secret) => made.entries(secret))
    .filter((entries) => Object.values(entries).some((value) => value.trim() === password.trim()));
  const isInText = () =>
    JSON.stringify([made.objects[0]!.spec, made.all("ConfigMap")]).includes(
      JSON.stringify(password).slice(1, -1),
    );
  if (holders.length === 0) return isInText() ? [] : ["the password is in no Secret, and not in the service"];
  const users = holders.map((entries) => (entries.username ?? entries.user)?.trim());
  return users.some((user) => user === undefined || user === username)
    ? []
    : [`the password is that of ${users.join(", ")}, not of ${username}`];
}

function tlsFaults(facts: Facts, made: Made) {
  const certificates = made.all("Secret").flatMap((secret) => {
    const entries = made.entries(secret);
    return Object.values(entries).some((value) => value.includes("PRIVATE KEY"))
      ? Object.values(entries).flatMap(certificatesIn)
      : [];
  });
  const servers = certificates.filter(({ ca }) => !ca);
  const covers = (server: X509Certificate) => facts.endpoints.every(({ host }) => server.checkHost(host));
  const hosts = facts.endpoints.map(addressOf).join(", ");

  if (facts.authority === undefined) {
    // ECK issues a certificate even with TLS off, and then calls its port http.
    const { host, port } = facts.endpoints[0]!;
    const ports = made.find("Service", host.split(".")[0]!)?.spec.ports ?? [];
    const isPlain = ports.some((each: any) => each.port === port && each.name === "http");
    if (!servers.some(covers) || (isPlain && !usesTls(facts))) return [];
    return [
      `there is a certificate for ${hosts}, but the binding has ${usesTls(facts) ? "no authority" : "no TLS"}`,
    ];
  }
  const authorities = certificatesIn(facts.authority);
  const trusted = servers.filter((server) =>
    authorities.some((each) => each.fingerprint === server.fingerprint || server.verify(each.publicKey)),
  );
  if (trusted.length === 0) return ["the authority has signed no server's certificate"];
  if (facts.tls !== "verify-full" || trusted.some(covers)) return [];
  return [
    `no certificate covers ${hosts}, but only: ${trusted.map((server) => server.subjectAltName).join("; ")}`,
  ];
}

/** Where a Ready binding departs from what the operator has made, or has published as its own answer. */
export function faultsOf(
  entries: Record<string, string>,
  made: Made,
  published: Record<string, string | undefined> = {},
) {
  const differences = Object.entries(published)
    .filter(([name, value]) => value !== undefined && entries[name] !== value)
    .map(
      ([name, value]) =>
        `${name} is ${JSON.stringify(entries[name])}, and the operator says ${JSON.stringify(value)}`,
    );
  const facts = readFacts(Object.entries(entries));
  if (!facts) return Object.keys(published).length > 0 ? differences : ["the binding has no address"];

  const { namespace } = made.objects[0]!.metadata;
  return [
    ...differences,
    ...facts.endpoints.flatMap((endpoint) => addressFaults(endpoint, made, namespace)),
    ...loginFaults(facts, made),
    ...tlsFaults(facts, made),
  ];
}
