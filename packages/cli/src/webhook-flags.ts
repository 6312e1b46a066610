import { InvalidArgumentError, type Command } from "commander";

// With the last requests, draining must end before the process gives up on a clean stop.
const MAX_DRAIN_SECONDS = 15;

export const secondsUpTo =
  (most: number) =>
  (text: string): number => {
    if (/^\d+$/.test(text) && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from 0 to ${most}.`);
  };

export function addWebhookFlags(command: Command): Command {
  return command
    .optionsGroup("Options of the webhook:")
    .option("--webhook-bind-address <address>", "where it serves HTTPS", ":9443")
    .option("--webhook-configuration <name>", "its MutatingWebhookConfiguration", "svcbind-webhook")
    .option("--webhook-secret <name>", "the Secret for the certificate that it issues", "svcbind-webhook-tls")
    .option("--webhook-cert-dir <folder>", "serve tls.crt and tls.key from there, and issue none")
    .option(
      "--webhook-drain-seconds <seconds>",
      "how long it keeps answering after SIGTERM",
      secondsUpTo(MAX_DRAIN_SECONDS),
      5,
    );
}
