import type { EntryValue, Facts } from "../facts.js";
import type { Mount } from "../mount.js";

/** An entry that is undefined is not in the output. */
export type Derived = Record<string, EntryValue | undefined>;

export interface ServiceModel {
  ports: readonly [plain: number, tls: number];
  /** The accounts that are administrators on every server of this type. */
  administrators?: readonly string[];
  /** Whether its URLs name files, and so can verify a private server only with a directory. */
  namesFiles?: boolean;
  derive(facts: Facts, mount: Mount): Derived;
}
