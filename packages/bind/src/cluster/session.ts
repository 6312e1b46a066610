import { setTimeout as sleep } from "node:timers/promises";
import { MAPPER_CATEGORY } from "@svcbind/conventions";
import { LiveReader } from "@svcbind/explain";
import type { Client, Discovery } from "@svcbind/kube";
import type { Mapper } from "@svcbind/mapper-sdk";
import type { Surroundings } from "../request.js";

const FIRST_PAUSE_MS = 10;
const LONGEST_PAUSE_MS = 500;

/** One command's way to the cluster. */
export interface Session {
  client: Client;
  discovery: Discovery;
  mappers: readonly Mapper[];
}

/** A fresh look, which remembers each answer. */
export async function lookAround(
  { client, discovery, mappers }: Session,
  listsFirst?: "namespace" | "cluster",
): Promise<Surroundings> {
  const { resources } = await discovery.all();
  return {
    reader: new LiveReader(client, discovery, listsFirst && { listsFirst }),
    mappers,
    mapperKinds: resources.filter(({ categories }) => categories.includes(MAPPER_CATEGORY)),
  };
}

/** Asks often at first, since controllers answer within milliseconds. False if the signal aborts before a yes. */
export async function waitUntil(isDone: () => Promise<boolean>, signal: AbortSignal): Promise<boolean> {
  for (let pause = FIRST_PAUSE_MS; !(await isDone()); pause = Math.min(pause * 1.2, LONGEST_PAUSE_MS)) {
    if (signal.aborted) return false;
    await sleep(pause);
  }
  return true;
}
