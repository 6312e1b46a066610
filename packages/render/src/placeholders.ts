import { rootCertificates } from "node:tls";
import { describeDiagnosis, describeRef, fieldAt, isRecord, isSecret, SECRET } from "@svcbind/kube";
import type { KubeObject, ObjectRef, Reader } from "@svcbind/kube";
import type { Mapper } from "@svcbind/mapper-sdk";
import { bindingNameOf, ON_MISSING_ENTRY, outputSecret, serviceOf } from "@svcbind/mapper-sdk/internal";
import type { Preview } from "@svcbind/mapper-sdk/internal";
import { idOf, outputRefOf } from "./identity.js";

/** What an unknown value stands as. A failure that differs between these says nothing of the real value. */
const SHAPES = ["placeholder0", "1", "{}", "postgresql://user:password@placeholder:1/database"] as const;

/** Each says that an operator has yet to write something. */
const AWAITS_OPERATOR = ["SourceNotFound", "ValueNotFound", "ServiceMissingBinding"];

/** These find fault with the files, whatever the Secrets will hold. */
const MISTAKES = /^(Invalid(Spec|Parameter|Recipe|Template|Path)|(Recipe|Preset|Service|Kind)NotFound|Cycle)/;

type Run = (reader: Reader) => Promise<Preview>;

function valueFor(name: string, shape: string): string {
  if (/port$/i.test(name)) return "1";
  if (/\.(crt|pem)$|cert(ificate)?$/i.test(name)) return `${rootCertificates[0]}\n`;
  return /^ur[il]$/i.test(name) ? SHAPES[3] : shape;
}

/** Stands in for what operators will make, so that a folder from Git can be checked with no cluster. */
export class Placeholders {
  /** Secrets that are absent, with the entries that were asked of each. */
  readonly #assumed = new Map<string, { ref: ObjectRef; names: Set<string> }>();
  /** Outputs that may have more entries than they show. */
  readonly #open = new Set<string>();
  readonly #unchecked = new Map<string, string>();

  readonly #outputs: ReadonlySet<string>;

  constructor(mappers: readonly KubeObject[]) {
    this.#outputs = new Set(mappers.map((mapper) => idOf(outputRefOf(mapper))));
  }

  get remarks(): string[] {
    const assumed = [...this.#assumed.values()].map(({ ref }) => `${ref.namespace}/${ref.name}`).sort();
    return [
      ...(assumed.length > 0 ? [`assumed that these Secrets will be made: ${assumed.join(", ")}`] : []),
      ...this.#unchecked.values(),
    ];
  }

  /** Whether the Secret may have entries that nothing in the files tells of. */
  isOpen(secret: ObjectRef): boolean {
    return this.#open.has(idOf(secret)) || this.#assumed.has(idOf(secret));
  }

  /** Runs a mapper with absent Secrets filled in. One that only a cluster can decide counts as Ready. */
  async preview(mapper: Mapper, object: KubeObject, reader: Reader, run: Run): Promise<Preview> {
    const preview = await this.#untilNothingIsMissed(reader, run);
    const output = outputRefOf(object);
    const secrets = (preview.reads ?? []).filter((ref) => isSecret(ref) && idOf(ref) !== idOf(output));
    // A Secret that was not read by key alone may have passed on anything.
    const readsWhole = secrets.some((ref) => this.#assumed.get(idOf(ref))?.names.size === 0);
    const service = await this.#serviceOf(mapper, object, reader);
    const binding = service && bindingNameOf(service);
    const isFedOpen = readsWhole || (binding !== undefined && this.isOpen({ ...output, name: binding }));
    const { problem } = preview;
    if (!problem) {
      if (isFedOpen && fieldAt(object, "spec", "inherit") !== false) this.#open.add(idOf(output));
      return preview;
    }

    const awaitsOperator = AWAITS_OPERATOR.includes(problem.reason) && service?.status === undefined;
    const awaitsOwner = mapper.role === "import" && service === undefined;
    const isUndecided =
      awaitsOperator || awaitsOwner || isFedOpen || (await this.#dependsOnValues(preview, reader, run));
    if (MISTAKES.test(problem.reason) || !isUndecided) return preview;

    const named = `${object.kind} ${output.namespace}/${object.metadata.name}`;
    this.#unchecked.set(named, `only a cluster can check ${named}: ${describeDiagnosis(problem)}`);
    this.#open.add(idOf(output));
    const secret = outputSecret(object, { entries: new Map(), notes: {} }, undefined);
    return { status: assumedStatus(object, output.name), secret };
  }

  async #serviceOf(mapper: Mapper, object: KubeObject, reader: Reader): Promise<KubeObject | undefined> {
    const ref = serviceOf(object, mapper);
    return (
      ref &&
      this.#filling(reader, SHAPES[0])
        .get(ref)
        .catch(() => undefined)
    );
  }

  async #untilNothingIsMissed(reader: Reader, run: Run): Promise<Preview> {
    const count = (): number => [...this.#assumed.values()].reduce((sum, { names }) => sum + names.size, 0);
    for (;;) {
      const before = count();
      const preview = await run(this.#filling(reader, SHAPES[0]));
      if (count() === before) return preview;
    }
  }

  async #dependsOnValues({ problem }: Preview, reader: Reader, run: Run): Promise<boolean> {
    for (const shape of SHAPES.slice(1))
      if ((await run(this.#filling(reader, shape))).problem?.cause !== problem?.cause) return true;
    return false;
  }

  #filling(reader: Reader, shape: string): Reader {
    return {
      resource: (type, namespace) => reader.resource(type, namespace),
      list: (type, namespace, selector) => reader.list(type, namespace, selector),
      get: async (ref) => {
        const found = await reader.get(ref);
        if (!isSecret(ref) || (!found && this.#outputs.has(idOf(ref)))) return found;
        return found ? reshaped(found, shape) : this.#assume(ref, shape);
      },
    };
  }

  #assume(ref: ObjectRef, shape: string): KubeObject {
    const { names } = this.#assumed.get(idOf(ref)) ?? { names: new Set<string>() };
    this.#assumed.set(idOf(ref), { ref, names });
    return {
      ...SECRET,
      metadata: { name: ref.name, ...(ref.namespace && { namespace: ref.namespace }) },
      data: Object.fromEntries([...names].map((name) => [name, btoa(valueFor(name, shape))])),
      [ON_MISSING_ENTRY]: (name: string) => void names.add(name),
    };
  }
}

/** Placeholders that an earlier mapper has passed on take the shape too. */
function reshaped(secret: KubeObject, shape: string): KubeObject {
  if (shape === SHAPES[0] || !isRecord(secret.data)) return secret;
  const data = Object.entries(secret.data).map(([name, value]) => [
    name,
    value === btoa(SHAPES[0]) ? btoa(shape) : value,
  ]);
  return { ...secret, data: Object.fromEntries(data) };
}

function assumedStatus({ metadata }: KubeObject, name: string): Record<string, unknown> {
  const message = `only a cluster can make ${describeRef({ kind: "Secret", name })}`;
  return {
    observedGeneration: metadata.generation,
    conditions: [{ type: "Ready", status: "True", reason: "Assumed", message }],
    binding: { name },
  };
}

/** The operators' services that bindings name directly, as they will be once each has named its Secret. */
export async function provisionedServices(
  bindings: readonly KubeObject[],
  reader: Reader,
): Promise<KubeObject[]> {
  const refs = bindings.flatMap((binding) => serviceOf(binding) ?? []);
  const services = await Promise.all(refs.map((ref) => reader.get(ref).catch(() => undefined)));
  return services.flatMap((service) =>
    service?.apiVersion.includes(".") && service.status === undefined
      ? { ...service, status: { binding: { name: outputRefOf(service).name } } }
      : [],
  );
}
