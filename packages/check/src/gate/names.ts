import { PREFIX } from "@svcbind/conventions";

export const GATE = {
  candidateLabel: `${PREFIX}/candidate`,
  candidateFor: `${PREFIX}/candidate-for`,
  verdict: `${PREFIX}/verdict`,
};
