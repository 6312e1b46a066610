import { rootCertificates } from "node:tls";
import { render } from "../../../e2e/support/render.js";

const MAPPING = "mapping.service.binding/v1alpha2";

export const PEM = `${rootCertificates[0]}\n`;

export const secret = (name: string, stringData: object) => ({
  apiVersion: "v1",
  kind: "Secret",
  metadata: { name },
  stringData,
});

export const clusterRecipe = (name: string, spec: object) => ({
  apiVersion: MAPPING,
  kind: "ClusterRecipe",
  metadata: { name },
  spec,
});

/** Renders a Recipe for the service, in the namespace `shop`. */
export async function run(service: any, spec: object = {}, others: object[] = []) {
  const { apiVersion, kind, metadata } = service;
  const recipe = {
    apiVersion: MAPPING,
    kind: "Recipe",
    metadata: { name: "orders" },
    spec: { service: { apiVersion, kind, name: metadata.name }, ...spec },
  };
  const { mappers, secrets } = await render(JSON.parse(JSON.stringify([service, recipe, ...others])), {
    namespace: "shop",
  });
  const { status } = mappers.find((each) => each.kind === "Recipe") as any;
  const { reason, message } = status.conditions[0];
  const data = Object.entries<string>((secrets[0] as any)?.data ?? {});
  const entries = Object.fromEntries(
    data.map(([name, text]) => [name, Buffer.from(text, "base64").toString()]),
  );
  return { outcome: `${reason} ${message}`, entries, status };
}
