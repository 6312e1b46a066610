import { expect, test } from "vitest";
import { unusable } from "../report.js";
import { serviceProblem } from "./services.js";

/** By `namespace/name`: whether each of the Service's endpoints is Ready. */
const SERVICES: Record<string, boolean[]> = {
  "shop/db": [],
  "data/db": [false],
  "data/cache": [false, true],
};

const client: any = {
  async list({ kind }: any, { namespace, fieldSelector, labelSelector }: any) {
    const name = (fieldSelector ?? labelSelector).split("=")[1];
    const states = SERVICES[`${namespace}/${name}`];
    if (!states) return [];
    return kind === "Service"
      ? [{ metadata: { namespace, name }, spec: { ports: [{ port: 5432 }] } }]
      : [{ endpoints: states.map((ready) => ({ conditions: { ready } })) }];
  },
};

test.each([
  ["db", 5432, "connection", 'Service "db" in namespace "shop" has no endpoints'],
  [
    "db.data.svc.cluster.local.",
    5432,
    "name",
    'Service "db" in namespace "data" has no endpoints that are Ready',
  ],
  ["cache.data", 6379, "connection", 'Service "cache" in namespace "data" has no port 6379'],
  ["bd.data.svc", 5432, "name", 'there is no Service "bd" in namespace "data"'],
  ["cache.data", 5432, "connection", undefined],
  ["example.com", 5432, "name", undefined],
  ["db", 5432, "login", undefined],
] as const)("%s:%d, failing at %s: %s", async (host, port, stage, cause) => {
  const report = unusable("orders", "", "");
  const failure = { ...report.failure!, stage };
  expect((await serviceProblem(client, "shop", { ...report, host, port, failure }))?.cause).toBe(cause);
});
