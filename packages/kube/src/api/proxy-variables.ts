import { BlockList, isIP } from "node:net";

const LOOPBACK = ["localhost", "127.0.0.0/8", "::1"];

function isInRange(host: string, range: string): boolean {
  const [address = "", prefix] = range.split("/");
  const family = isIP(address) === 6 ? "ipv6" : "ipv4";
  const bits = family === "ipv6" ? 128 : 32;
  const length = prefix === undefined ? bits : Number.parseInt(prefix);
  if (isIP(address) !== isIP(host) || !(length >= 0 && length <= bits)) return false;
  const list = new BlockList();
  list.addSubnet(address, length, family);
  return list.check(host, family);
}

/** An entry is `*`, an address, a CIDR range, or a domain with its subdomains. A port narrows it. */
function exempts(entry: string, host: string, port: string): boolean {
  const [, name = entry, onlyPort = port] =
    /^\[(.*)\](?::(\d+))?$/.exec(entry) ?? /^([^:]*):(\d+)$/.exec(entry) ?? [];
  if (name === "*") return true;
  if (onlyPort !== port) return false;
  if (isIP(host)) return isInRange(host, name);
  const domain = name.replace(/^\*\./, ".");
  return domain.startsWith(".") ? host.endsWith(domain) : host === domain || host.endsWith(`.${domain}`);
}

/** The proxy that kubectl would use. The libraries for this know no CIDR ranges, which clusters' `NO_PROXY` is full of. */
export function proxyFromEnvironment(server: URL, env: NodeJS.ProcessEnv): string | undefined {
  const variable = (name: string): string => env[name] || env[name.toLowerCase()] || "";
  const isSecure = server.protocol === "https:";
  const proxy = variable(isSecure ? "HTTPS_PROXY" : "HTTP_PROXY");
  if (!proxy) return undefined;

  const host = server.hostname.replace(/^\[|\]$/g, "");
  const port = server.port || (isSecure ? "443" : "80");
  const entries = [...LOOPBACK, ...variable("NO_PROXY").toLowerCase().split(",")].map((entry) =>
    entry.trim(),
  );
  if (entries.some((entry) => entry && exempts(entry, host, port))) return undefined;
  return proxy.includes("://") ? proxy : `http://${proxy}`;
}
