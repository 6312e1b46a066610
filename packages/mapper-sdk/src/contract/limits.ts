export const LIMITS = {
  /** All values of an output together. Kubernetes allows a Secret no more. */
  outputBytes: 1024 * 1024,
  outputEntries: 1024,
  /** Mappers in a row. */
  chainDepth: 32,
  /** Mappers that one mapper depends on, directly or not. */
  upstreamMappers: 256,
  /** One run of a mapper's code, unless the mapper states its own deadline, and the most that it may state. */
  defaultDeadlineSeconds: 20,
  deadlineSeconds: 120,
  /** A memo, as JSON. */
  memoBytes: 4096,
} as const;
