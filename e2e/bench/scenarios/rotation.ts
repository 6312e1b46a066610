import { setTimeout as sleep } from "node:timers/promises";
import { ref, type Manifest } from "../../support/manifests.js";
import {
  database,
  entriesOf,
  GO_TEMPLATE,
  isReady,
  namespacesOf,
  SECRET,
  TYPE_PROVIDER,
} from "../objects.js";
import { Observer } from "../observer.js";
import { checkOutputs, mapByHand, reportByHand, rotateByHand } from "../outputs.js";
import { median, type Figures, type Trial } from "../scenario.js";
import { account, jsonPath, mapped } from "./mappers.js";

// Lets the last status be written, so that one rotation does not slow the next.
const GAP_MS = 25;

/** The Secrets that a new password passes through. */
export const HOPS = ["source", "first", "second", "third"];

const app = { namespace: "chain", name: "app" };
const first = jsonPath(app);
const mappings = [{ name: "uri", value: "postgresql://{{ .username }}:{{ .password }}@{{ .host }}" }];
const second = { ...GO_TEMPLATE, metadata: app, spec: { service: ref(first), mappings } };
const third = { ...TYPE_PROVIDER, metadata: app, spec: { service: ref(second), type: "postgresql" } };

export const [CHAINED_APP, CHAIN] = [app, [first, second, third]];

function chain(password: string): [Manifest, Record<string, string>][] {
  const entries = mapped(app, password);
  const withUri = { ...entries, uri: `postgresql://app:${password}@app.example.com` };
  return [
    [first, entries],
    [second, withUri],
    [third, { ...withUri, type: "postgresql" }],
  ];
}

/** A new password, until the last of three mappers' Secrets holds it. Each mapper has its own process. */
export async function rotation({ site, side, samples }: Trial): Promise<Figures> {
  const { api } = site;
  await api.createAll(namespacesOf([app]));
  await api.createAll([database(app), account(app, "first")]);
  const names = side === "ours" ? ["jsonpath", "go-template", "type-provider"] : [];
  const controllers = await Promise.all(names.map((name) => site.run(name)));
  const links: Manifest[] = [];
  await (
    await Observer.of(api, TYPE_PROVIDER)
  ).time(1, isReady, async () => {
    for (const [mapper, entries] of chain("first"))
      links.push(await (side === "ours" ? api.create(mapper) : mapByHand(api, mapper, entries)));
  });

  const rotate = async (password: string): Promise<void> => {
    await api.replace(account(app, password));
    if (side === "ours") return;
    // The next Secret does not wait for a status.
    const reports: Promise<unknown>[] = [];
    for (const [index, [, entries]] of chain(password).entries())
      reports.push(reportByHand(api, links[index]!, await rotateByHand(api, links[index]!, entries)));
    await Promise.all(reports);
  };
  const observer = await Observer.of(api, SECRET);
  const timelines: number[][] = [];
  let password = "";
  while (timelines.length < samples) {
    password = `rotated-${timelines.length}`;
    const [startedAt, timeline] = [performance.now(), [] as number[]];
    const isReached = (secret: Manifest): boolean =>
      Object.values(entriesOf(secret)).includes(password) && timeline.push(performance.now() - startedAt) > 0;
    await observer.time(HOPS.length, isReached, () => rotate(password));
    timelines.push(timeline);
    await sleep(GAP_MS);
  }
  for (const link of chain(password)) await checkOutputs(api, [link]);
  const peaks = controllers.map(({ peakMiB }) => peakMiB);
  const hops = HOPS.map((_, index) => median(timelines.map((timeline) => timeline[index]!)));
  return {
    singleMs: hops.at(-1)!,
    ...Object.fromEntries(HOPS.map((hop, index) => [`${hop}Ms`, hops[index]!])),
    ...(side === "ours" && { peakMiB: Math.max(...peaks) }),
  };
}
