import { expect, test } from "vitest";
import { ref, secret, type Manifest } from "../support/manifests.js";
import { render } from "../support/render.js";

const broker = (tls?: object) => ({
  apiVersion: "rabbitmq.com/v1beta1",
  kind: "RabbitmqCluster",
  metadata: { name: "bus" },
  spec: { tls },
});
const encoded = (name: string, entries: Record<string, string>) => ({
  ...secret(name, {}),
  stringData: undefined,
  data: Object.fromEntries(Object.entries(entries).map(([key, value]) => [key, btoa(value)])),
});
const login = encoded("bus-default-user", { username: "app", password: "pw" });
const recipe = {
  apiVersion: "mapping.service.binding/v1alpha2",
  kind: "Recipe",
  metadata: { name: "bus" },
  spec: { service: ref(broker()), directory: "/bindings/bus" },
};

async function outcome(objects: Manifest[]) {
  const { mappers, secrets } = await render([login, recipe, ...objects]);
  const [{ reason, message }] = (mappers[0] as Manifest).status.conditions;
  return { reason, message, output: secrets[0] as Manifest };
}

test("a Recipe that has verified its server keeps doing so when the authority's Secret goes", async () => {
  const secure = broker({ secretName: "tls" });
  const { output } = await outcome([secure, encoded("tls", { "ca.crt": "CA-PEM" })]);
  expect(output.data).toHaveProperty(["ca.crt"]);

  expect(await outcome([secure, output])).toMatchObject({
    reason: "EntryNotFound",
    message: expect.stringContaining('delete Secret "bus-recipe"'),
    output: { data: output.data },
  });
  expect((await outcome([secure])).reason).toBe("Mapped");
  expect((await outcome([broker(), output])).reason).toBe("Mapped");
});
