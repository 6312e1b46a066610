import { NotReady, z } from "@svcbind/mapper-sdk";
import {
  asNamedRef,
  fieldAt,
  identityOf,
  MAPPING_API_VERSION,
  upstreamRefs,
} from "@svcbind/mapper-sdk/internal";
import type { KubeObject } from "@svcbind/mapper-sdk";
import type { NamedRef } from "@svcbind/mapper-sdk/internal";

const MAX_LINKS = 32;
const names = z.record(z.string(), z.string());

/** What the Recipe in a chain says of its output. */
const loginSchema = z.object({
  recipe: z.string().optional().describe("The recipe that the chain's Recipe follows."),
  choices: names.optional().describe("What that Recipe has chosen, by parameter."),
  type: z.string().optional().describe("The type of service."),
  account: z.string().optional().describe("The account, where that Recipe's status names it."),
  database: z.string().optional().describe("The database, where that Recipe's status names it."),
  administrator: z.boolean().optional().describe("Whether the account is an administrator's."),
});

export const originSchema = loginSchema
  .extend({
    chain: z
      .array(
        z.object({
          apiVersion: z.string().describe("The group and version."),
          kind: z.string().describe("The kind."),
          name: z.string().describe("The name, in the export's namespace."),
        }),
      )
      .describe("The exported object, then what it reads, up to the service itself."),
    parameters: names.optional().describe("That Recipe's parameters."),
  })
  .describe("What the export is of, for a consumer who may not read its namespace.");

export type ServiceOrigin = z.output<typeof originSchema>;

/** Follows `spec.service` within one namespace. The chain ends early at a link that cannot be read. */
export async function traceOrigin(
  start: NamedRef,
  find: (ref: NamedRef) => Promise<KubeObject | undefined>,
): Promise<ServiceOrigin> {
  const origin: ServiceOrigin = { chain: [] };
  let next = asNamedRef(start);
  let isMapper = start.apiVersion !== "v1";
  while (next && origin.chain.length < MAX_LINKS) {
    origin.chain.push(next);
    if (!isMapper) break;
    const link: KubeObject | undefined = await find(next).catch((error: unknown) =>
      error instanceof NotReady ? undefined : Promise.reject(error),
    );
    if (!link) break;
    // The Recipe nearest to the service comes last, and names the recipe that chose the account.
    if (link.apiVersion === MAPPING_API_VERSION && link.kind === "Recipe") {
      const [spec, status] = [link.spec, link.status ?? {}] as Record<string, unknown>[];
      Object.assign(origin, loginSchema.safeParse({ recipe: spec?.recipe, ...status }).data);
      if (spec?.parameters) origin.parameters = { ...names.parse(spec.parameters), ...origin.parameters };
    }
    next = asNamedRef(fieldAt(link, "spec", "service")) ?? asNamedRef(fieldAt(link, "status", "service"));
    const identity = next && identityOf(next);
    isMapper =
      next?.apiVersion === MAPPING_API_VERSION ||
      upstreamRefs(link).some((ref) => identityOf(ref) === identity);
  }
  return origin;
}

/** An export that keeps the account or the database at home does not name it in the status either. */
export function sharedOrigin(origin: ServiceOrigin, allowed: readonly string[] | undefined): ServiceOrigin {
  if (!allowed) return origin;
  const { account, database, choices, parameters, ...rest } = origin;
  const [sharesUser, sharesDatabase] = [allowed.includes("username"), allowed.includes("database")];
  const shared = (given: Record<string, string>): Record<string, string> =>
    Object.fromEntries(
      Object.entries(given).filter(
        ([name]) => (name !== "user" || sharesUser) && (name !== "database" || sharesDatabase),
      ),
    );
  return {
    ...rest,
    ...(account && sharesUser && { account }),
    ...(database && sharesDatabase && { database }),
    ...(choices && { choices: shared(choices) }),
    ...(parameters && { parameters: shared(parameters) }),
  };
}
