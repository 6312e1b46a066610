/** The Service that a host's name stands for. */
export interface ClusterHost {
  namespace: string;
  service: string;
  /** The host name of one Pod behind a headless Service. */
  pod?: string;
}

const LABEL = "[a-z0-9](?:[-a-z0-9]*[a-z0-9])?";
const QUALIFIED = new RegExp(`^(?:(${LABEL})\\.)?(${LABEL})\\.(${LABEL})\\.svc(?:\\.[-a-z0-9.]*)?$`);
const SHORT = new RegExp(`^(?:(${LABEL})\\.(?=.*\\.))?(${LABEL})(?:\\.(${LABEL}))?$`);
const CLUSTER_DOMAIN = /\.svc(?:\.|\.[-a-z0-9.]+\.local\.?)?$/;

/**
 * What a Pod in `namespace` would reach by this name, and whether the name can mean nothing else. `db.example` may
 * be a Service or a host on the internet, and a cluster's domain may be any.
 */
export function parseClusterHost(
  host: string,
  namespace: string,
): (ClusterHost & { isCertain: boolean }) | undefined {
  const name = host.trim().toLowerCase();
  if (name === "localhost" || /^[\d.]+$/.test(name)) return undefined;
  const qualified = QUALIFIED.exec(name);
  const [, pod, service, home = namespace] = qualified ?? SHORT.exec(name) ?? [];
  if (!service) return undefined;
  const isCertain = qualified ? CLUSTER_DOMAIN.test(name) || home === namespace : home === namespace;
  return { namespace: home, service, ...(pod && { pod }), isCertain };
}
