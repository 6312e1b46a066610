import { NotReady } from "@svcbind/mapper-sdk";

/** Why there is no value. Unlike an error, `optional` or a default excuses it. */
export class Absence {
  constructor(
    readonly reason: string,
    readonly cause: string,
    readonly fix?: string,
  ) {}

  /** The same absence, as the cause of another. */
  within(context: string): Absence {
    return new Absence(this.reason, `${context}: ${this.cause}`, this.fix);
  }

  /** The failure of the source or mapping that needed the value. */
  toError(owner: string): NotReady {
    return new NotReady(this.reason, { cause: `${owner}: ${this.cause}`, fix: this.fix });
  }
}

/** A source that is not read, because of its `when` or `unless`. Mappings that read it are left out. */
export class SkippedSource extends Absence {
  constructor(id: string) {
    super("SourceNotFound", `source ${JSON.stringify(id)} is skipped by its condition`);
  }
}
