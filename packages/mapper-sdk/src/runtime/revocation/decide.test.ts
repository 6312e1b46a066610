import { NotReady } from "@svcbind/kube";
import { describe, expect, test } from "vitest";
import { GRANTS_ANNOTATION, REVOKED_ANNOTATION } from "../output/provenance.js";
import { decideRevocation, type Fresh, type Holding, type Withdrawal } from "./decide.js";

const NOW = 1000;
const ROOT = "shop/db-bindingimport";
const SOME: Withdrawal = { extent: "some" };
const ALL: Withdrawal = { extent: "all", diagnosis: { cause: "it ended" } };

const outputOf = (value: string, ...names: string[]) => ({
  entries: new Map(names.map((name) => [name, Buffer.from(value)])),
  notes: {},
});
const emptied = { entries: new Map(), notes: { [REVOKED_ANNOTATION]: "true" } };
const made = { output: outputOf("new", "host", "password") };
const failed = (reason = "Broken") => ({ problem: new NotReady(reason, "it is broken") });

/** The entries that are written, or "stays", then the reason, and the record. */
function decide(holding: Partial<Holding>, fresh: Partial<Fresh>, isPaused: boolean) {
  const { output, problem } = decideRevocation(
    {
      output: outputOf("old", "host", "password"),
      hasHadOutput: true,
      record: { epochs: { [ROOT]: 1 } },
      behind: undefined,
      root: undefined,
      ...holding,
    },
    { epochs: {}, behind: undefined, ...fresh },
    isPaused,
    NOW,
  );
  const written =
    output && [...output.entries].map(([name, value]) => `${value.toString()} ${name}`).join(", ");
  return [written ?? "stays", problem?.reason, JSON.parse(output?.notes[GRANTS_ANNOTATION] ?? "{}")];
}

const [NEW, OLD] = ["new host, new password", "old host, old password"];

test.each([
  ["nothing is withdrawn", {}, made, false, NEW, undefined],
  ["it is broken", {}, failed(), false, "stays", "Broken"],
  ["it is paused", {}, made, true, OLD, undefined],
  ["its input is emptied", {}, { ...failed(), behind: ALL }, true, "", "Revoked"],
  ["it is broken when the grant ends", { behind: ALL }, failed(), false, "", "Revoked"],
  ["it has moved to another source when the grant ends", { behind: ALL }, made, true, NEW, undefined],
  ["it is broken when an entry is withdrawn", { behind: SOME }, failed(), false, "", "Revoked"],
  [
    "it waits for a link when an entry is withdrawn",
    { behind: SOME },
    failed("UpstreamPending"),
    false,
    "stays",
    "UpstreamPending",
  ],
  ["it is paused when an entry is withdrawn", { behind: SOME }, made, true, NEW, undefined],
  [
    "it is paused, and a link has yet to catch up",
    { behind: SOME },
    { ...made, behind: SOME },
    true,
    OLD,
    undefined,
  ],
  ["it is paused when the grant returns", { output: emptied }, made, true, NEW, undefined],
  ["it is broken when the grant returns", { output: emptied }, failed(), false, "", "Revoked"],
  [
    "it never had an output",
    { output: undefined, hasHadOutput: false },
    { behind: ALL },
    false,
    "stays",
    "Revoked",
  ],
])("a later mapper, when %s", (_, holding, fresh, isPaused, written, reason) => {
  expect(decide(holding, fresh, isPaused).slice(0, 2)).toEqual([written, reason]);
});

describe("an import", () => {
  const under = (grant: any, lent = ["host", "password"]) => ({
    root: { key: ROOT, lent, grant, isMoved: false },
  });
  const [whole, hostOnly] = [{ namespace: "data" }, { namespace: "data", entries: ["host"] }];
  const at = (epoch: number, more = {}) => ({ epochs: { [ROOT]: epoch }, ...more });
  const host = { output: outputOf("new", "host") };

  test.each([
    ["its source rotates", under(whole), made, false, [NEW, undefined, at(1)]],
    ["its grant cannot be known", under(undefined), failed(), false, ["stays", "Broken", {}]],
    ["its grant ends", under("ended"), failed(), true, ["", "Revoked", at(NOW)]],
    [
      "its grant has long ended",
      { ...under("ended", []), output: emptied },
      failed(),
      false,
      ["", "Revoked", at(1)],
    ],
    ["its grant ends, and another export grants", under("ended"), made, true, [NEW, undefined, at(NOW)]],
    ["an entry is withdrawn", under(hostOnly), host, false, ["new host", undefined, at(NOW)]],
    ["an entry is withdrawn in a pause", under(hostOnly), host, true, ["old host", undefined, at(NOW)]],
    [
      "an entry is withdrawn from a broken service",
      under(hostOnly),
      failed(),
      false,
      ["old host", "Broken", at(NOW)],
    ],
    [
      "its source drops an entry",
      under(whole),
      host,
      false,
      ["new host", undefined, at(1, { dropped: ["password"] })],
    ],
    [
      "it moves to another export",
      { root: { ...under(whole).root, isMoved: true } },
      made,
      false,
      [NEW, undefined, at(NOW)],
    ],
    [
      "it is paused before it moves",
      { root: { ...under(whole).root, isMoved: true } },
      made,
      true,
      [OLD, undefined, {}],
    ],
    [
      "it is made anew",
      { ...under(undefined, []), output: undefined, record: { epochs: {} } },
      made,
      false,
      [NEW, undefined, at(NOW)],
    ],
    [
      "its lender stops borrowing",
      { ...under(whole), record: { epochs: { [ROOT]: 1, "data/a": 5 } } },
      made,
      false,
      [NEW, undefined, at(NOW)],
    ],
    [
      "an entry is withdrawn while its Secret is lost",
      { ...under(hostOnly), output: undefined },
      failed(),
      false,
      ["", "Revoked", at(NOW)],
    ],
    [
      "the clock is behind its epoch",
      { ...under("ended"), record: at(2000) },
      failed(),
      false,
      ["", "Revoked", at(2001)],
    ],
  ])("when %s", (_, holding, fresh, isPaused, expected) => {
    expect(decide(holding, fresh, isPaused)).toEqual(expected);
  });
});
