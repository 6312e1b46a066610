import { BINDING_KINDS, holdsOn, targetOf } from "@svcbind/core";
import { parseClusterHost, WORKLOAD_KINDS } from "@svcbind/explain";
import { compareText, groupResource, NotReady, refOf, SECRET, splitApiVersion, textAt } from "@svcbind/kube";
import type { KubeObject, ObjectRef, Resource, TypeRef } from "@svcbind/kube";
import { clusterRecipeKind } from "@svcbind/mapper-recipe";
import { serviceOf, writerOf } from "@svcbind/mapper-sdk/internal";
import { isMadeFromTemplate } from "../chains.js";
import { SERVICE } from "../kinds.js";
import { originIn } from "../login.js";
import { ifReadable, listIfReadable } from "../lookups.js";
import { Rehearsal } from "../plan/rehearsal.js";
import { recipeFor } from "../plan/route.js";
import { describeTarget, isKind, isSame, type Surroundings } from "../request.js";
import { containersOf, inputsOf, type Input } from "./inputs.js";
import { isCredential, matchesOf, type Known, type Match } from "./match.js";
import { connectionIn, isHeadless, operatorService, plainService } from "./services.js";
import type { OperatorService, PlainService } from "./services.js";

/** `svcbind scan -o json` prints these, so their fields are public. None holds a Secret's value. */
export interface ScanReport {
  workloads: ScannedWorkload[];
  services: ScannedService[];
  /** What the caller may not list. */
  unseen: string[];
}

export interface ScannedWorkload extends ObjectRef {
  /** A credential with no Secret is written in the workload or in a ConfigMap. */
  credentials: { container: string; variable?: string; file?: string; secret?: string; key?: string }[];
  suggestions: { service: ObjectRef; command: string }[];
}

export interface ScannedService extends ObjectRef {
  type: string | undefined;
  /** The recipe that binds it, or the flags that it takes. */
  by: string;
  boundTo: string[];
}

export interface ScanScope {
  /** Undefined for all of them. */
  namespace: string | undefined;
  /** The namespace that a command need not name. */
  current: string;
  /** Every kind that the cluster serves. */
  kinds: readonly Resource[];
  /** The names of the CRDs that declare a Provisioned Service. */
  provisioned: readonly string[];
}

/** One link of a binding's chain. */
interface BoundService {
  link: ObjectRef;
  binding: KubeObject;
  target: string;
}

const isAt = (a: ObjectRef, b: ObjectRef): boolean => isSame(a, b) && a.namespace === b.namespace;

const shellWord = (word: string): string =>
  /^[-\w./:=@,+]+$/.test(word) ? word : `'${word.replaceAll("'", String.raw`'\''`)}'`;

function kindWord(type: TypeRef, kinds: readonly Resource[]): string {
  const namesakes = kinds.filter(({ kind }) => kind.toLowerCase() === type.kind.toLowerCase());
  const isBuiltIn = !splitApiVersion(type.apiVersion).group.includes(".");
  const own = namesakes.find((each) => isKind(each, type));
  return own && namesakes.length > 1 && !isBuiltIn ? groupResource(own) : type.kind.toLowerCase();
}

function commandFor(
  { service, flags, replaces }: Match,
  workload: KubeObject,
  isAgain: boolean,
  scope: ScanScope,
): string {
  const { namespace = "", name } = workload.metadata;
  const containers = new Set([...replaces.keys()].map(({ container }) => container));
  const variables = [...replaces]
    .filter(([input]) => !input.isFile)
    .map(([input, entry]) => `${input.name}=${entry}`);
  const directory = [service.name, flags[1]]
    .join("-")
    .toLowerCase()
    .replaceAll(/[^a-z0-9.]+/g, "-");
  const words = [
    "svcbind",
    "bind",
    `${service.namespace === namespace ? "" : `${service.namespace}/`}${kindWord(service, scope.kinds)}/${service.name}`,
    `${kindWord(workload, scope.kinds)}/${name}`,
    ...(namespace === scope.current ? [] : ["-n", namespace]),
    ...(isAgain ? ["--name", directory] : []),
    ...flags,
    ...(variables.length === 0 ? ["--restart-on-change"] : []),
    ...[...new Set(variables)].flatMap((each) => ["--env", each]),
    ...(containers.size < containersOf(workload).length
      ? [...containers].flatMap((each) => ["--container", each])
      : []),
  ];
  return words.map(shellWord).join(" ");
}

async function scanWorkload(
  workload: KubeObject,
  known: Known,
  bound: readonly BoundService[],
  around: Surroundings,
  scope: ScanScope,
): Promise<ScannedWorkload[]> {
  // A mapper's output follows its service already, as under a chart's existingSecret.
  const isMapped = async ({ secret }: Input): Promise<boolean> => {
    const object =
      secret &&
      (await ifReadable(around.reader.get({ ...SECRET, namespace: known.namespace, name: secret.name })));
    return object !== undefined && writerOf(object) !== undefined;
  };
  const inputs: Input[] = [];
  for (const input of await inputsOf(workload, around.reader))
    if (!(await isMapped(input))) inputs.push(input);
  const credentials = inputs.filter(isCredential).map(({ container, name, isFile, secret }) => ({
    container,
    ...(name && { [isFile ? "file" : "variable"]: name }),
    ...(secret && { secret: secret.name }),
    ...(secret?.key && { key: secret.key }),
  }));
  if (credentials.length === 0) return [];
  const isBound = ({ service }: Match): boolean =>
    bound.some(
      ({ link, binding }) =>
        isAt(link, service) && binding.metadata.namespace === known.namespace && holdsOn(binding, workload),
    );
  const matches = (await matchesOf(inputs, known)).filter((match) => !isBound(match));
  const suggestions = matches.map((match, index) => {
    const isAgain = matches.slice(0, index).some(({ service }) => service.name === match.service.name);
    return { service: match.service, command: commandFor(match, workload, isAgain, scope) };
  });
  return [{ ...refOf(workload), credentials, suggestions }];
}

/** An operator's own Services, Secrets and Pods are parts of its service. */
function isPartOf({ object, sample }: OperatorService, part: KubeObject): boolean {
  const { namespace = "", name, ownerReferences = [] } = part.metadata;
  if (namespace !== object.metadata.namespace) return false;
  const host = sample.facts && parseClusterHost(sample.facts.endpoints[0]!.host, namespace);
  return (
    ownerReferences.some((owner) => isSame(owner, refOf(object))) ||
    (isKind(part, SECRET) && sample.secrets.includes(name)) ||
    (isKind(part, SERVICE) && host?.service === name && host.namespace === namespace)
  );
}

async function boundServices(
  bindings: readonly KubeObject[],
  { reader }: Surroundings,
): Promise<BoundService[]> {
  const found = bindings.map(async (binding) => {
    const { namespace = "" } = binding.metadata;
    const service = serviceOf(binding);
    const { chain } = service ? await originIn(namespace, service, reader) : { chain: [] };
    const at = chain.findIndex(({ kind }) => kind === "BindingImport");
    const bindingImport = at < 0 ? undefined : await ifReadable(reader.get({ ...chain[at]!, namespace }));
    const home = textAt(bindingImport, "spec", "from", "namespace");
    const target = describeTarget(targetOf(binding));
    return chain.map((link, index) =>
      at >= 0 && index > at
        ? { link: { ...link, namespace: home }, binding, target: `${target} in ${namespace}` }
        : { link: { ...link, namespace }, binding, target },
    );
  });
  return (await Promise.all(found)).flat();
}

const inOrder = <T extends ObjectRef>(refs: T[]): T[] =>
  refs.sort((a, b) =>
    compareText(`${a.namespace} ${a.kind} ${a.name}`, `${b.namespace} ${b.kind} ${b.name}`),
  );

function byNamespace(objects: readonly KubeObject[]): Map<string, KubeObject[]> {
  const groups = new Map<string, KubeObject[]>();
  for (const object of objects) {
    const { namespace = "" } = object.metadata;
    groups
      .set(namespace, groups.get(namespace) ?? [])
      .get(namespace)!
      .push(object);
  }
  return groups;
}

/** Finds credentials that no binding gives, and services that one could. It writes nothing. */
export async function scan(scope: ScanScope, around: Surroundings): Promise<ScanReport> {
  const { reader } = around;
  const unseen: string[] = [];
  const list = async (types: readonly TypeRef[]): Promise<KubeObject[]> => {
    const lists = types.map(({ apiVersion, kind }) =>
      reader.list({ apiVersion, kind }, scope.namespace, {}).catch((error: unknown) => {
        if (!(error instanceof NotReady)) throw error;
        if (error.reason !== "KindNotFound") unseen.push(error.message);
        return [];
      }),
    );
    return (await Promise.all(lists)).flat();
  };
  const clusterRecipes = await listIfReadable(reader, clusterRecipeKind, undefined);
  const served = scope.kinds.filter((kind) => {
    const isOperators =
      kind.namespaced && kind.apiVersion !== "v1" && !around.mapperKinds.some((each) => isKind(each, kind));
    return (
      isOperators &&
      (scope.provisioned.includes(groupResource(kind)) || recipeFor(kind, undefined, clusterRecipes))
    );
  });
  const [running, services, secrets, bindings, resources] = await Promise.all([
    list(WORKLOAD_KINDS),
    list([SERVICE]),
    list([SECRET]),
    list(BINDING_KINDS),
    list(served),
  ]);

  const rehearsal = new Rehearsal(around, clusterRecipes);
  const operators: OperatorService[] = [];
  for (const object of resources)
    operators.push(
      await operatorService(
        object,
        served.find((kind) => isKind(object, kind))!,
        rehearsal,
      ),
    );
  const isOwn = (object: KubeObject): boolean => !operators.some((operator) => isPartOf(operator, object));
  const workloads = byNamespace(running.filter((each) => !isMadeFromTemplate(each)));
  const fronts = services.flatMap(
    (each) => plainService(each, workloads.get(each.metadata.namespace ?? "") ?? []) ?? [],
  );
  const plain = fronts.filter(({ object }) => isOwn(object));
  const servers = new Set(fronts.flatMap((each) => each.servers));

  const bound = await boundServices(bindings, around);
  const scanned: ScannedWorkload[] = [];
  for (const [namespace, own] of workloads) {
    const known = {
      namespace,
      operators,
      plain: plain.filter(({ object }) => object.metadata.namespace === namespace),
    };
    for (const workload of own.filter((each) => !servers.has(each) && isOwn(each)))
      scanned.push(...(await scanWorkload(workload, known, bound, around, scope)));
  }

  const row = (object: KubeObject, type: string | undefined, by: string): ScannedService => {
    const ref = refOf(object);
    const users = bound.filter(({ link }) => isAt(link, ref));
    return { ...ref, type, by, boundTo: [...new Set(users.map(({ target }) => target))] };
  };
  const byRecipe = (object: KubeObject): string => {
    const recipe = recipeFor(object, undefined, clusterRecipes);
    return recipe ? `recipe ${recipe.name}` : "its binding";
  };
  const isSpare = (service: PlainService): boolean =>
    isHeadless(service) &&
    plain.some((other) => !isHeadless(other) && other.servers.some((each) => service.servers.includes(each)));
  const rows = [
    ...operators.map(({ object, sample }) => row(object, sample.entries.get("type"), byRecipe(object))),
    ...plain
      .filter((each) => !isSpare(each))
      .map(({ object, type }) => row(object, type, `--type ${type} --password-from`)),
    ...secrets.filter(isOwn).flatMap((secret) => {
      const connection = connectionIn(secret);
      return connection ? row(secret, connection.type, connection.flags.join(" ") || "its entries") : [];
    }),
  ];
  return { workloads: inOrder(scanned), services: inOrder(rows), unseen: unseen.sort() };
}
