import type { Random } from "../../fuzz/random.js";

/** An object without its type and name. */
export type Body = { metadata?: object; [field: string]: unknown };

/** One object that a tenant keeps rewriting. Whatever `sound` bodies the slots have, all is Ready. */
export interface Slot {
  apiVersion: string;
  kind: string;
  name: string;
  /** All tenants share it, and only the first one changes it. */
  isClusterScoped?: boolean;
  /** How often it is rewritten, against the others. Default: 1. */
  weight?: number;
  /** One write in this many is broken. Default: 5. */
  brokenOneIn?: number;
  sound(random: Random, tenant: string): Body;
  /** Given a sound body, one that the cluster accepts and that breaks something. */
  broken?(body: any, random: Random): Body;
}

export const refTo = ({ apiVersion, kind, name }: Slot) => ({ apiVersion, kind, name });
