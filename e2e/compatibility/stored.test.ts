import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { crd, eventually, parseManifests, useCluster, type Manifest } from "../support/index.js";
import { expectPasswordsKept, isBinding, isOurs } from "./support/stored.js";

// Each file is what a release left in a cluster, as a backup holds it. upgrade.slow.ts records one. Never edit it.
const folder = new URL("fixtures/stored/", import.meta.url);
const cluster = useCluster({ crds: [crd("db.example.com/v1", "Database")] });

test.each(readdirSync(folder))("%s opens whole, changes nothing, and unbinds exactly", async (file) => {
  const [{ namespace, stored, unbound }] = parseManifests(readFileSync(new URL(file, folder), "utf8")) as [
    Manifest,
  ];
  const ns = await cluster.namespace(namespace);
  const restored: Manifest[] = [];
  for (const object of stored) restored.push(await ns.create(object));
  await cluster.run(["all", "-n", ns.name]);

  for (const object of stored.filter(isOurs)) {
    const { spec, status } = await ns.expectReady(object);
    expect(spec).toEqual(object.spec);
    await eventually(async () => expect((await ns.get(object)).status.revision).toBe(object.status.revision));
    expect(status.binding).toEqual(object.status.binding);
  }
  await expectPasswordsKept(ns, stored);
  for (const object of restored.filter(({ kind }) => kind === "Secret")) {
    const { data, type, metadata } = await ns.get(object);
    expect([data, type, metadata.uid]).toEqual([object.data, object.type, object.metadata.uid]);
  }
  const workloadWrites = (await cluster.writes("svcbind", ns.name)).filter(({ resource }) =>
    ["deployments", "cronjobs"].includes(resource ?? ""),
  );
  expect(workloadWrites).toEqual([]);

  for (const binding of stored.filter(isBinding)) await ns.delete(binding);
  expect(unbound.length).toBeGreaterThan(0);
  for (const original of unbound) {
    await eventually(async () => {
      const { spec, metadata } = await ns.get(original);
      expect([spec, metadata.labels, metadata.annotations]).toEqual([
        original.spec,
        original.metadata.labels,
        original.metadata.annotations,
      ]);
    });
  }
});
