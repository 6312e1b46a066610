import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { stringify } from "yaml";
import { examplesOf } from "../docs/support/markdown.js";
import { binding, mapper } from "../install/support/install.js";
import { ref, secret, type Manifest, type Namespace } from "../support/index.js";
import { useArgoCd } from "./support/argocd.js";
import { shop, startDatabase, watchLogins, writeChart } from "./support/logins.js";
import { context, patiently, run, useNamespace } from "./support/target.js";

const { PODS_HELM3, PODS_ARGOCD = "" } = process.env;
const HELMS = ["helm", ...(PODS_HELM3 ? [PODS_HELM3] : [])];

const reading = (name: string, key: string) => ({
  name: "DATABASE_URL",
  valueFrom: { secretKeyRef: { name, key } },
});
const LOG_LEVEL = { name: "LOG_LEVEL", value: "info" };
const SERVICE = mapper("TypeProvider", "db", { service: ref(secret("source", {})), type: "postgresql" });

type Release = (objects: Manifest[]) => Promise<unknown>;

function helmReleases(program: string, ns: Namespace): Release {
  const folder = mkdtempSync(join(tmpdir(), "svcbind-chart-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return (objects) => {
    writeChart(
      folder,
      objects.map((object) => stringify(object)),
    );
    return run(program, "--kube-context", context, "-n", ns.name, "upgrade", "--install", "shop", folder);
  };
}

/** The four releases of docs/guides/helm.md, with a rotation between the way there and the way back. Gives what failed. */
async function moveAndReturn(ns: Namespace, release: Release) {
  const urlOf = await startDatabase(ns, "handmade", "bound", "rotated");
  await ns.apply([
    secret("hand-made", { url: urlOf("handmade") }),
    secret("source", { uri: urlOf("bound") }),
  ]);
  const [own, without] = [
    shop({ env: [LOG_LEVEL, reading("hand-made", "url")] }),
    shop({ env: [LOG_LEVEL] }),
  ];
  const bound = binding("db", ref(SERVICE), ref(own));
  bound.spec.env = [{ name: "DATABASE_URL", key: "uri" }];
  const logins = watchLogins(ns);

  await release([own]);
  await logins.expectAccount("handmade");
  await release([own, SERVICE, bound]);
  await ns.expectNotReady(bound, "VariableConflict");
  expect(await logins.rollouts()).toBe(1);

  await release([without, SERVICE, bound]);
  await logins.expectAccount("bound");
  await ns.expectReady(bound);
  await ns.apply(secret("source", { uri: urlOf("rotated") }));
  await logins.expectAccount("rotated");
  expect(await logins.rollouts()).toBe(3);

  await release([own, SERVICE, bound]);
  await logins.expectAccount("handmade");
  await release([own]);
  await patiently(async () =>
    expect((await ns.get(own)).spec.template.spec.containers[0].env).toEqual([
      LOG_LEVEL,
      reading("hand-made", "url"),
    ]),
  );
  await logins.expectAccount("handmade");
  expect(await logins.rollouts()).toBe(5);
  return logins.failures();
}

describe.each(HELMS)("under %s", (program) => {
  const ns = useNamespace("move");

  test("an application moves from a hand-made Secret to a binding and back, and no login fails", async () => {
    expect(await moveAndReturn(ns, helmReleases(program, ns))).toEqual([]);
  });
});

describe("a chart that takes an existingSecret", () => {
  const ns = useNamespace("move");

  test("is restarted on rotation by the guide's binding, and its next upgrade changes nothing", async () => {
    const urlOf = await startDatabase(ns, "bound", "rotated");
    const restarter = examplesOf("docs/guides/helm.md").find(({ metadata }) => metadata?.name === "restart")!;
    await ns.apply([secret("source", { uri: urlOf("bound") }), SERVICE]);
    const existingSecret = (await ns.expectReady(SERVICE)).status.binding.name;
    const chart = [shop({ env: [reading(existingSecret, "uri")] })];
    const release = helmReleases("helm", ns);
    const logins = watchLogins(ns);

    await release(chart);
    await ns.expectReady(await ns.create(restarter));
    await ns.apply(secret("source", { uri: urlOf("rotated") }));
    await logins.expectAccount("rotated");
    await release(chart);
    expect(await logins.rollouts()).toBe(3);
    expect(await logins.failures()).toEqual([]);
  });
});

describe.skipIf(!PODS_ARGOCD)("under Argo CD, with self-heal", () => {
  const application = useArgoCd(PODS_ARGOCD);

  describe.each([[[]], [["ServerSideApply=true"]]])("and the options %j", (syncOptions) => {
    const ns = useNamespace("move");

    test("the same move is Synced after each commit", async () => {
      const app = application(ns, { syncOptions });
      const failures = await moveAndReturn(ns, async (objects) => {
        await app.release(objects);
        expect(await app.synced()).toBe("Synced");
      });
      expect(failures).toEqual([]);
    });
  });
});
