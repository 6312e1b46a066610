import type { WebhookOptions } from "@svcbind/core/webhook";
import type { RunFlags } from "@svcbind/conventions";
import type { Mapper } from "@svcbind/mapper-sdk";

/** The flags of `svcbind run`. */
export interface RunOptions extends RunFlags, WebhookOptions {
  mapper?: string[];
  /** The mappers that `--mapper` has loaded. */
  mappers?: readonly Mapper[];
  oamNamespace?: string;
  restoreGraceSeconds?: number;
}
