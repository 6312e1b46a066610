import { isIPv6 } from "node:net";
import { InvalidFacts, type Endpoint } from "./facts.js";

const HOST_AND_PORT = /^(?:\[(?<ipv6>[^\]]+)\]|(?<name>[\w.-]{1,254}))(?::(?<port>[^:]*))?$/;

export function parsePort(text: string, origin: string): number {
  const port = Number(text);
  if (/^\d+$/.test(text) && port >= 1 && port <= 65535) return port;
  throw new InvalidFacts(`${origin} has a port that is not a number from 1 to 65535`);
}

/** Reads `a`, `a:1,b:2`, `[::1]:2` and `::1`. */
export function parseEndpoints(list: string, origin: string): Endpoint[] {
  return list.split(",").map((item) => {
    const text = item.trim();
    if (isIPv6(text)) return { host: text };
    const { ipv6, name, port } = HOST_AND_PORT.exec(text)?.groups ?? {};
    const host = ipv6 !== undefined && isIPv6(ipv6) ? ipv6 : name;
    if (host === undefined) throw new InvalidFacts(`${origin} does not hold a host's name or address`);
    return port ? { host, port: parsePort(port, origin) } : { host };
  });
}

/** `db:5432` or `[::1]:5432` */
export function addressOf({ host, port }: Endpoint): string {
  return `${isIPv6(host) ? `[${host}]` : host}${port === undefined ? "" : `:${port}`}`;
}

export const addressesOf = (endpoints: readonly Endpoint[]): string => endpoints.map(addressOf).join(",");
