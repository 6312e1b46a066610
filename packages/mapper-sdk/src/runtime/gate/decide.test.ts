import { expect, test } from "vitest";
import { candidateSecret, GATE } from "./candidate.js";
import { decideGate } from "./decide.js";

const mapper = {
  apiVersion: "mapping.example.com/v1",
  kind: "Probe",
  metadata: { namespace: "shop", name: "db" },
};
const outputOf = (password: string) => ({
  entries: new Map([["password", Buffer.from(password)]]),
  notes: {},
});
const at = (second: number) => new Date(second * 1000);

function offered(password: string, verdict?: object | string) {
  const candidate = candidateSecret(mapper, outputOf(password), at(0), undefined);
  if (verdict)
    candidate.metadata.annotations![GATE.verdict] =
      typeof verdict === "string" ? verdict : JSON.stringify(verdict);
  return candidate;
}

const rejection = { hold: true, until: at(100), message: "the server refuses the account", tries: 1 };
const waits = (action: string, reason: string, second: number) => ({
  action,
  problem: { reason },
  until: at(second),
});

test.each([
  ["a new change", undefined, 5, waits("offer", "AwaitingGate", 35)],
  [
    "other data than was accepted",
    offered("old", { hold: false, message: "" }),
    5,
    waits("offer", "AwaitingGate", 35),
  ],
  ["no answer yet", offered("new"), 29, waits("hold", "AwaitingGate", 30)],
  ["no answer in time", offered("new"), 30, { action: "pass", isChecked: false }],
  ["an answer that cannot be read", offered("new", "{"), 30, { action: "pass", isChecked: false }],
  ["an acceptance", offered("new", { hold: false, message: "" }), 1, { action: "pass", isChecked: true }],
  ["a rejection", offered("new", rejection), 99, waits("hold", "LoginRejected", 100)],
  ["a rejection that has lapsed", offered("new", rejection), 100, { action: "pass", isChecked: false }],
  [
    "a rejection with no end",
    offered("new", { hold: true, message: "" }),
    1,
    { action: "pass", isChecked: false },
  ],
])("%s", (_, candidate, second, step) => {
  expect(decideGate(outputOf("new"), candidate, at(second))).toMatchObject(step);
});
