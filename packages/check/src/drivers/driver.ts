import type { ConnectionOptions } from "node:tls";
import type { Address, Target } from "../binding/target.js";
import type { Reached } from "../login/reach.js";

export interface LoginRequest {
  target: Target;
  server: Reached;
  /** Absent for plain text. */
  tls: ConnectionOptions | undefined;
  /** How long a driver that looks for a server may do so. */
  patienceMs: number;
}

export interface Session {
  version?: string | undefined;
  /** The account as the server knows it, where it tells. */
  account?: string | undefined;
  /** The addresses to which the server sends its clients next. */
  advertised?: Address[];
}

/**
 * Logs in once, opens the target's database if it names one, and leaves. It writes nothing.
 * It throws StageFailed for what it understands, and the driver's own error for the rest.
 */
export type LogIn = (request: LoginRequest) => Promise<Session>;
