export interface Binding {
  name: string;
  entries: ReadonlyMap<string, string>;
  /**
   * A "mount" is at the application's own path, so it is taken as it is. A "folder" may be a copy, or typed by hand.
   * A "secret" has no files, so a path in it can only mean one of its entries.
   */
  origin: "mount" | "folder" | "secret";
}

export interface Address {
  host: string;
  port: number;
}

export interface TlsSettings {
  /** As libpq names them. "prefer" takes TLS if it is offered, and verifies nothing. */
  mode: "off" | "prefer" | "require" | "verify-ca" | "verify-full";
  ca?: string | undefined;
  cert?: string | undefined;
  key?: string | undefined;
}

type Setting =
  | "authSource"
  | "datacenter"
  | "directConnection"
  | "mechanism"
  | "options"
  | "path"
  | "region"
  | "replicaSet"
  | "sessionToken";

/** One way in which an application may log in with a binding. */
export interface Target {
  /** The entry that gives the address. */
  entry: string;
  type: string;
  addresses: Address[];
  /** A name whose SRV records give the addresses. */
  srvName?: string | undefined;
  username?: string | undefined;
  password?: string | undefined;
  /** Also a virtual host, a keyspace or a bucket. */
  database?: string | undefined;
  tls: TlsSettings;
  settings: Partial<Record<Setting, string | undefined>>;
}

export function formatAddress({ host, port }: Address): string {
  return `${host.includes(":") ? `[${host}]` : host}:${port}`;
}
