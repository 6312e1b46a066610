import { conditionOf, isObserved } from "@svcbind/kube";
import { MEMO_ANNOTATION, outputName } from "@svcbind/mapper-sdk/internal";
import type { Manifest } from "../support/manifests.js";
import { evidenceOf, type Change } from "./journal.js";
import type { Report } from "./report.js";
import { isStrangers, type Users } from "./users.js";
import { PINNED } from "./world/accounts.js";
import { GENERATED } from "./world/mappers.js";
import { POD_BINDING, REQUIRES } from "./world/pods.js";
import type { Slot } from "./world/slot.js";

/** What is known of one tenant's Password. */
interface PasswordHistory {
  /** It has not been Ready since it was created. */
  isNew: boolean;
  /** It has not been Ready since its rotation was edited. */
  isAsked: boolean;
  made: string[];
  typed: Set<string>;
}

/** What is known of one tenant's Recipe, whose spec never names an account. */
interface AccountHistory {
  account?: string | undefined;
  /** The kinds of those of the resource and its Secret that have a record of the choice. */
  records: Set<string>;
}

const isResourceOf = (slot: Slot, { kind, metadata }: Manifest) =>
  kind === slot.kind && metadata.name === slot.name;
const isOutputOf = (slot: Slot, object: Manifest) =>
  object.kind === "Secret" && object.metadata.name === outputName(slot) && !isStrangers(object);

/** Judges each stored write by what must hold of passwords, accounts and Pods. */
export class CredentialInvariants {
  /** How many writes each invariant has had a say in. */
  readonly seen = { "new passwords": 0, "losses of a chosen account": 0, Pods: 0, "touches of Pods": 0 };
  /** An earlier release promises less, so its writes are only followed. */
  isJudging = true;
  readonly #passwords = new Map<string, PasswordHistory>();
  readonly #accounts = new Map<string, AccountHistory>();

  constructor(
    private readonly report: Pick<Report, "violation">,
    private readonly users: Pick<Users, "made">,
  ) {}

  readonly check = (change: Change) => {
    const object = (change.after ?? change.before)!;
    const broken = this.#ofPassword(change, object) ?? this.#ofAccount(change, object) ?? this.#ofPod(change);
    if (broken && this.isJudging) this.report.violation(broken, evidenceOf(change));
  };

  #ofPassword(change: Change, object: Manifest) {
    const { before, after } = change;
    const { namespace } = object.metadata;
    const history = this.#passwords.get(namespace) ?? {
      isNew: true,
      isAsked: false,
      made: [],
      typed: new Set(),
    };
    this.#passwords.set(namespace, history);
    if (after && isResourceOf(GENERATED, after)) {
      if (!before) history.isNew = true;
      else if (after.spec.rotation !== before.spec.rotation) history.isAsked = true;
      else if (isObserved(after) && conditionOf(after)?.status === "True")
        history.isNew = history.isAsked = false;
    }

    const [was, is] = [before?.data?.password, after?.data?.password];
    if (!isOutputOf(GENERATED, object) || was === is) return undefined;
    if (this.users.made(change)) return void history.typed.add(is);
    if (!is) return "no Password is lost";
    if (is === history.made.at(-1) || history.typed.has(is)) return undefined;
    const isAllowed = !history.made.includes(is) && (history.isAsked || (history.isNew && !before));
    history.made.push(is);
    this.seen["new passwords"]++;
    return isAllowed ? undefined : "no Password is replaced unasked";
  }

  #ofAccount(change: Change, object: Manifest) {
    const { before, after } = change;
    if (!isResourceOf(PINNED, object) && !isOutputOf(PINNED, object)) return undefined;
    const history = this.#accounts.get(object.metadata.namespace) ?? { records: new Set() };
    this.#accounts.set(object.metadata.namespace, history);
    history.records[after?.metadata.annotations?.[MEMO_ANNOTATION] ? "add" : "delete"](object.kind);
    // A user who has taken away every record has asked for a new choice.
    if (history.records.size === 0 && (!after || this.users.made(change))) history.account = undefined;

    const isGone = (side: Manifest | undefined) => side && conditionOf(side)?.reason === "ChoiceGone";
    if (isGone(after) && !isGone(before)) this.seen["losses of a chosen account"]++;
    const [earlier, account] = [history.account, after?.data?.username];
    history.account = account ?? earlier;
    return earlier && account && account !== earlier ? "no Recipe changes account unasked" : undefined;
  }

  #ofPod({ before, after }: Change) {
    if (after?.kind !== "Pod" || !after.metadata.annotations[REQUIRES]) return undefined;
    this.seen[before ? "touches of Pods" : "Pods"]++;
    const isBound = JSON.stringify(after.spec.containers).includes(`/bindings/${POD_BINDING.name}`);
    return isBound ? undefined : "no Pod that requires a binding is admitted without it";
  }
}
