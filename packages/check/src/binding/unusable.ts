/** The entries give nothing to try. The message names entries, and never holds a value. */
export class UnusableBinding extends Error {
  constructor(
    cause: string,
    readonly fix: string,
  ) {
    super(cause);
  }
}
