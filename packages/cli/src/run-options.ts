import type { WebhookOptions } from "@svcbind/core/webhook";
import type { RunFlags } from "@svcbind/kube";

/** The flags of `svcbind run`. */
export interface RunOptions extends RunFlags, WebhookOptions {
  mapper?: string[];
  oamNamespace?: string;
}
