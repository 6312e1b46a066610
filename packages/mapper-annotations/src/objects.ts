import { NotReady, type Entries, type Inputs } from "@svcbind/mapper-sdk";
import { describeRef } from "@svcbind/mapper-sdk/internal";
import { wrongShape } from "./elements.js";
import { ANNOTATION_LIMITS, pastLimit } from "./limits.js";
import { VALUE_NOT_FOUND } from "./path.js";

const OBJECT_NAME = /^[a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?$/;

/** The Secrets and ConfigMaps that one mapper's annotations name, each decoded once. */
export class NamedObjects {
  readonly #entries = new Map<string, Entries | undefined>();

  constructor(private readonly read: Inputs) {}

  async entries(kind: "Secret" | "ConfigMap", name: unknown): Promise<Entries> {
    if (name === "") throw new NotReady(VALUE_NOT_FOUND, `the ${kind}'s name is empty`);
    // The text is not shown: a mistaken path may have matched a password.
    if (typeof name !== "string" || !OBJECT_NAME.test(name)) {
      throw wrongShape(
        `the path must give the plain name of a ${kind}, which is read in this namespace only`,
      );
    }

    const described = describeRef({ kind, name });
    if (!this.#entries.has(described)) {
      if (this.#entries.size === ANNOTATION_LIMITS.objects) {
        throw pastLimit(ANNOTATION_LIMITS.objects, "Secrets and ConfigMaps");
      }
      const object = await this.read.find({ apiVersion: "v1", kind, name });
      this.#entries.set(described, object && (await this.read.entries(object)));
    }
    const entries = this.#entries.get(described);
    if (!entries) throw new NotReady("SourceNotFound", `${described} does not exist in this namespace`);
    return entries;
  }
}
