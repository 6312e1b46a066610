import { describe, expect, test } from "vitest";
import { binding, expectMounts, podSpecOf } from "../core/support/bindings.js";
import { DEPLOY } from "../core/support/deploy.js";
import { deployment, ref, secret, useCluster, type Manifest } from "../support/index.js";
import { Webhook } from "./support/webhook.js";

const cluster = useCluster({ controllers: ["core", "type-provider"] });

const ENV_FROM = { annotations: { "svcbind.service.binding/env-from": "" } };
const SPEC_ENV = { env: [{ name: "URL", key: "URL" }] };
const REFERENCE = { name: "URL", valueFrom: { secretKeyRef: { name: "hand-made", key: "URL" } } };
const LITERAL = { name: "URL", value: "postgresql://old" };
const OTHER = { name: "LOG", value: "info" };

const app = (env: object[] | null | undefined) =>
  deployment("app", { containers: [{ name: "app", image: "example.com/app:1", env }] });

describe.each(Object.keys(DEPLOY) as (keyof typeof DEPLOY)[])("under %s", (way) => {
  test.each([
    ["a reference beside another variable", [OTHER, REFERENCE], [OTHER], SPEC_ENV, {}],
    ["the only variable, a literal", [LITERAL], undefined, SPEC_ENV, {}],
    ["a literal that leaves a null, by env-from", [LITERAL], null, {}, ENV_FROM],
  ])(
    "%s moves to a binding and back, and each step is one whole template",
    async (_, own, rest, spec, metadata) => {
      const webhook = await Webhook.install(cluster);
      const { ns } = webhook;
      await webhook.run();
      const variable = (workload: Manifest) =>
        podSpecOf(workload).containers[0].env.filter(({ name }: Manifest) => name === "URL");
      async function release(env: object[] | null | undefined) {
        const generation = (await ns.find(app(env)))?.metadata.generation ?? 0;
        const { code, stderr } = await DEPLOY[way](cluster, ns, app(env));
        expect(code, stderr).toBe(0);
        const workload = await ns.get(app(env));
        expect(workload.metadata.generation).toBe(generation + 1);
        return workload;
      }

      await release(own);
      const mapper = await ns.create({
        apiVersion: "mapping.service.binding/v1alpha2",
        kind: "TypeProvider",
        metadata: { name: "db" },
        spec: {
          service: ref(await ns.create(secret("source", { URL: "postgresql://new" }))),
          type: "postgresql",
        },
      });
      const { name } = (await ns.expectReady(mapper)).status.binding;
      const workloads = { apiVersion: "apps/v1", kind: "Deployment", selector: {} };
      const db = await ns.create(binding("db", workloads, { service: ref(mapper), ...spec }, metadata));
      await webhook.expectBinding(deployment("probe"));
      await ns.expectCondition(db, { status: metadata === ENV_FROM ? "True" : "False", message: /URL/ });

      const moved = await release(rest);
      expect(variable(moved)).toMatchObject([{ valueFrom: { secretKeyRef: { name } } }]);
      await ns.expectCondition(db, { status: "True", message: /selector$/ });
      expect((await ns.get(moved)).spec).toEqual(moved.spec);

      const back = await release(own);
      expect(variable(back)).toEqual(own.slice(-1));
      await ns.delete(db);
      expect(podSpecOf(await expectMounts(ns, back, [])).containers[0].env).toEqual(own);
    },
  );
});
