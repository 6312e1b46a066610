import { expect, test } from "vitest";
import { FIRST_PASSWORD, startOrders } from "./support/orders.js";
import { exec, kubectl, patiently, rollout, svcbindIn, useNamespace } from "./support/target.js";
import { application, sql } from "./support/workloads.js";

const ns = useNamespace("bind");

test("one command ends in a verified login, and unbind leaves nothing of it", async () => {
  await startOrders(ns);
  await sql(ns, `CREATE ROLE shop_a LOGIN PASSWORD '${FIRST_PASSWORD}'`);
  await ns.apply(application("shop"));
  await rollout(ns, "shop");

  const pair = ["secret/orders-db", "deploy/shop", "--timeout=240"];
  const { code, stdout, stderr } = await svcbindIn(ns, "bind", ...pair, "--for", "libpq", "--check");
  expect(code, stdout + stderr).toBe(0);
  expect(stdout).toMatch(/account "shop_a"[^]*logged in[^]*server verified/);
  await patiently(async () =>
    expect(
      await exec(ns, "deploy/shop", "sh", "-c", 'echo "$PGSSLMODE"; psql -Atc "SELECT current_user"'),
    ).toMatch(/^verify-full\nshop_a/),
  );

  expect(await svcbindIn(ns, "unbind", ...pair)).toMatchObject({ code: 0, stderr: "" });
  expect(await kubectl("get", "recipes", "-n", ns.name, "-o", "name")).not.toContain("shop");
  await rollout(ns, "shop");
});
