import { expect } from "vitest";
import type { Server } from "../../servers/index.js";
import { deployment, eventually, secret, type Cluster, type Namespace } from "../../support/index.js";
import type { Image } from "./images.js";
import { runPod } from "./pod.js";

export const HOST = "orders.example.test";
export const RECIPE = { apiVersion: "mapping.service.binding/v1alpha2", kind: "Recipe" };

/** How the TLS libraries say that no trusted authority signed a certificate. */
export const UNKNOWN_AUTHORITY =
  /certificate verify failed(?!.*hostname)|unable to verify the first certificate|unknown authority|PKIX path|Path does not chain|self.signed certificate/i;

/** How they say that it was made for another host. */
export const WRONG_NAME =
  /(does not|doesn't|did not) match|mismatch|No subject alternative DNS name|certificate is valid for|(hostname|identity) verification failed|verified by hostname/i;

/** The Secret that a team would keep for this server. `undefined` leaves an entry out. */
export function entriesOf(server: Server, changes: Record<string, string | undefined> = {}) {
  const { type, port, username, password, database, authority } = server;
  const entries = {
    type,
    host: HOST,
    port: `${port}`,
    username,
    password,
    database,
    "ca.crt": authority,
    ...changes,
  };
  return Object.fromEntries(Object.entries(entries).filter(([, value]) => value !== undefined));
}

/** Runs an image as the Deployment `shop` would. Its argument is the service's type. */
export async function runShop(
  ns: Namespace,
  image: Image,
  type: string,
  { host, port }: Record<string, string>,
) {
  const { spec } = (await ns.get(deployment("shop"))).spec.template;
  async function readSecret(name: string) {
    const entries = Object.entries(await ns.entries(name, "base64"));
    return Object.fromEntries(entries.map(([key, value]) => [key, Buffer.from(value, "base64")]));
  }
  return runPod({ image, args: [type], spec, readSecret, server: { host: host!, port: Number(port) } });
}

/** In a new namespace, runs `svcbind bind secret/orders deploy/shop --for FRAMEWORK`. */
export async function bindShop(
  cluster: Cluster,
  entries: Record<string, string>,
  framework: string | undefined,
) {
  const ns = await cluster.namespace();
  await ns.apply([secret("orders", entries), deployment("shop")]);
  // Without either flag, a Secret is bound as it is.
  const flags = framework ? ["--for", framework] : ["--recipe", "secret"];
  const bound = await cluster.svcbind(["bind", "secret/orders", "deploy/shop", "-n", ns.name, ...flags]);
  expect(bound.code, bound.stdout + bound.stderr).toBe(0);
  const [recipe] = await ns.list(RECIPE);

  let present = entries;
  return {
    /** Makes the Secret differ from its first entries in these alone, and waits for the binding to follow. */
    async change(changes: Record<string, string>) {
      present = { ...entries, ...changes };
      await ns.apply(secret("orders", present));
      const { host, "ca.crt": authority } = present;
      await eventually(async () =>
        expect(await ns.entries(recipe!)).toMatchObject({ host, "ca.crt": authority }),
      );
    },
    async setFileMode(mode: string) {
      const [binding] = await ns.list({ apiVersion: "servicebinding.io/v1", kind: "ServiceBinding" });
      await ns.patch(binding!, { metadata: { annotations: { "svcbind.service.binding/file-mode": mode } } });
      await eventually(async () => {
        const [volume] = (await ns.get(deployment("shop"))).spec.template.spec.volumes;
        expect(volume.projected.defaultMode).toBe(Number.parseInt(mode, 8));
      });
    },
    run: (image: Image, type: string) => runShop(ns, image, type, present),
  };
}

type Ending = Awaited<ReturnType<typeof runPod>>;

const LOGGED_IN = /^logged in:/m;

/** Leaves out stack frames, and keeps the rest short. */
const gist = (output: string) => output.replace(/^\s+(at|from|File|\.\.\.) .*\n/gm, "").slice(-2500);

export function expectLogin({ code, output }: Ending) {
  expect(code === 0 && LOGGED_IN.test(output), `It did not log in:\n${gist(output)}\n`).toBe(true);
}

export function expectRefusal({ code, output }: Ending, reason: RegExp) {
  const isRefused = code !== 0 && !LOGGED_IN.test(output) && reason.test(output);
  expect(isRefused, `It did not refuse the server for the right reason:\n${gist(output)}\n`).toBe(true);
}
