import assert from "node:assert/strict";
import { apps, namespacesOf, type App } from "../objects.js";
import { checkOutputs } from "../outputs.js";
import { entriesFor, publishedFor, recipeFor } from "../postgresql.js";
import { median, MOST_COMMAND_SAMPLES, type Figures, type Trial } from "../scenario.js";
import { workload } from "./bindings.js";

const serviceOf = ({ namespace, name }: App) => ({
  apiVersion: "v1",
  kind: "Service",
  metadata: { namespace, name: `${name}-rw` },
  spec: { clusterIP: "None", ports: [{ port: 5432 }] },
});

/** The whole of `svcbind bind`, from its start to its exit with the workload bound. */
export async function bind({ site, samples }: Trial): Promise<Figures> {
  const { api } = site;
  const all = apps("app", Math.min(samples, MOST_COMMAND_SAMPLES), 1);
  await api.createAll(namespacesOf(all));
  await api.createAll(all.flatMap((app) => [...publishedFor(app), serviceOf(app), workload(app)]));
  await Promise.all([site.run("recipe"), site.run("core")]);

  const times: number[] = [];
  for (const { namespace, name } of all) {
    const args = [`cluster/${name}`, `deploy/${name}`, "--for=django", `--namespace=${namespace}`];
    const { ms, output } = await site.command("bind", ...args);
    assert.match(output, /DATABASE_URL/);
    times.push(ms);
  }
  await checkOutputs(
    api,
    all.map((app) => [recipeFor({ ...app, name: `${app.name}-${app.name}` }), entriesFor(app)]),
  );
  return { singleMs: median(times) };
}
