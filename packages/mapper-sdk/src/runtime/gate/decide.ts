import { NotReady, type KubeObject } from "@svcbind/kube";
import * as z from "zod";
import { hasData, type Output } from "../output/output.js";
import { annotationOf, parseAnnotation } from "../output/provenance.js";
import { GATE } from "./candidate.js";

/** Nothing is broken, but the gate has yet to answer. */
export const AWAITING_GATE = "AwaitingGate";
export const GATE_PATIENCE_MS = 30_000;

const verdictSchema = z.object({ hold: z.boolean(), until: z.string().optional(), message: z.string() });

export type GateStep =
  { action: "offer" | "hold"; problem: NotReady; until: Date } | { action: "pass"; isChecked: boolean };

const awaiting = (): NotReady =>
  new NotReady(AWAITING_GATE, "new entries wait for the gate to log in with them, for 30 seconds at most");

/** What becomes of a change. Only a rejection that the gate keeps renewing holds it for long. */
export function decideGate(output: Output, candidate: KubeObject | undefined, now: Date): GateStep {
  if (!candidate || !hasData(candidate, output))
    return { action: "offer", problem: awaiting(), until: new Date(now.getTime() + GATE_PATIENCE_MS) };

  const verdict = parseAnnotation(candidate, GATE.verdict, verdictSchema);
  if (verdict && !verdict.hold) return { action: "pass", isChecked: true };
  const offered = Date.parse(annotationOf(candidate, GATE.offered) ?? "");
  const until = new Date(verdict ? (verdict.until ?? Number.NaN) : offered + GATE_PATIENCE_MS);
  if (!(until > now)) return { action: "pass", isChecked: false };
  return {
    action: "hold",
    problem: verdict ? new NotReady("LoginRejected", verdict.message) : awaiting(),
    until,
  };
}
