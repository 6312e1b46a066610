import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { createShopChart, credentials, watchShop } from "./support/shop-chart.js";
import { context, run, svcbindIn, useNamespace } from "./support/target.js";

const { PODS_HELM3 } = process.env;
const MAPPER = { apiVersion: "mapping.service.binding/v1alpha2", kind: "TypeProvider", name: "db" };

describe.each([["helm"], ...(PODS_HELM3 ? [[PODS_HELM3]] : [])])("the guide's chart under %s", (program) => {
  const ns = useNamespace("helm");
  const helm = (...args: string[]) => run(program, "--kube-context", context, "-n", ns.name, ...args);

  test("is installed, upgraded, rolled back and removed, with no unbound Pod", async ({ onTestFinished }) => {
    const folder = mkdtempSync(join(tmpdir(), "svcbind-chart-"));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    const chart = join(folder, "shop");
    const values = await createShopChart(program, chart);
    const deploy = (version: string) => {
      const settings = Object.entries(values(version)).map(
        ([key, value]) => `--set-json=${key}=${JSON.stringify(value)}`,
      );
      return helm("upgrade", "--install", "shop", chart, "--wait", ...settings);
    };
    await ns.create(credentials);
    const shop = watchShop(ns);

    await deploy("one");
    await shop.expectVersion("one");
    await shop.expectMigrated("one");
    const installed = await shop.generations();
    const output = (await ns.secretOf(MAPPER)).metadata;

    await deploy("two");
    await shop.expectVersion("two");
    await shop.expectMigrated("two");
    await helm("rollback", "shop", "--wait");
    await shop.expectVersion("one");
    expect(await svcbindIn(ns, "status")).toMatchObject({ code: 0 });
    // One write for the upgrade and one for the rollback. svcbind added none.
    expect(await shop.generations()).toEqual(installed.map((generation) => generation + 2));
    expect((await ns.secretOf(MAPPER)).metadata).toEqual(output);

    await helm("uninstall", "shop");
    await shop.expectGone();
    shop.expectNoUnboundPod();
  });
});
