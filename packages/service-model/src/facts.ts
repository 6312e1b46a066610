export const TLS_MODES = ["disable", "require", "verify-ca", "verify-full"] as const;

/** These mean what they do in libpq. */
export type TlsMode = (typeof TLS_MODES)[number];

export interface Endpoint {
  /** An IPv6 address has no brackets. */
  host: string;
  /** Absent for a name that is looked up by SRV, and for a type with no standard port. */
  port?: number | undefined;
}

export type UrlOptions = readonly (readonly [name: string, value: string])[];

/** All that a client must know to log in to a service. */
export interface Facts {
  /** It is `mysql` for MariaDB too. */
  type: string;
  provider?: string | undefined;
  /** There is at least one. */
  endpoints: readonly Endpoint[];
  /** For S3, the access key and its secret. */
  username?: string | undefined;
  password?: string | undefined;
  /** Also Cassandra's keyspace, and the number of a Redis database. */
  database?: string | undefined;
  /** Absent if nothing says whether the server offers TLS. `verify-full` with no authority means a public one. */
  tls?: TlsMode | undefined;
  /** These three are PEM. */
  authority?: string | undefined;
  clientCertificate?: string | undefined;
  clientKey?: string | undefined;
  isMariaDb?: boolean;
  authSource?: string | undefined;
  replicaSet?: string | undefined;
  isSrv?: boolean;
  virtualHost?: string | undefined;
  saslMechanism?: string | undefined;
  datacenter?: string | undefined;
  /** Redis in cluster mode. */
  isCluster?: boolean;
  bucket?: string | undefined;
  region?: string | undefined;
  /** The options of a given URL that the model does not know, and passes on. */
  options?: UrlOptions | undefined;
  /** Likewise for a JDBC URL, whose options have other names. */
  jdbcOptions?: UrlOptions | undefined;
}

export type EntryValue = string | Uint8Array;

/** Its message names entries, and never holds a value. */
export class InvalidFacts extends Error {
  constructor(
    message: string,
    readonly fix?: string,
  ) {
    super(message);
  }
}

export const usesTls = ({ tls }: Pick<Facts, "tls">): boolean => tls !== undefined && tls !== "disable";
