import { BINDING_KINDS, workloadMappingKind } from "@svcbind/core";
import { groupKind, SECRET, splitApiVersion, type KindDefinition, type TypeRef } from "@svcbind/kube";
import type { Mapper } from "@svcbind/mapper-sdk";
import { MAPPING_API_VERSION, type OtherKind } from "@svcbind/mapper-sdk/internal";
import { nearest, suggestion } from "@svcbind/conventions";

const groupOf = ({ apiVersion }: Pick<TypeRef, "apiVersion">): string => splitApiVersion(apiVersion).group;

const CORE_KINDS = [...BINDING_KINDS, workloadMappingKind];

/** Groups whose every kind is known. A vendor's group may hold its operator's kinds too. */
const OWN_GROUPS = new Set([...CORE_KINDS, { apiVersion: MAPPING_API_VERSION }].map(groupOf));

/** Kinds that nearly every chain holds, and that would be passed over in silence if mistyped. */
const COMMON_KINDS: readonly TypeRef[] = [SECRET, { apiVersion: "v1", kind: "ConfigMap" }];

/** Whether Kubernetes itself, or a project of its own, defines the kind. */
export function isBuiltIn(type: TypeRef): boolean {
  return /^[^.]*$|\.k8s\.io$/.test(groupOf(type));
}

export function apiVersionsOf(definition: KindDefinition): string[] {
  const others = (definition.otherVersions ?? []).map((version) => `${groupOf(definition)}/${version}`);
  return [definition.apiVersion, ...others];
}

export interface Mistake {
  field: keyof TypeRef;
  message: string;
}

/** The kinds that have a controller here. */
export class Kinds {
  readonly definitions: readonly KindDefinition[];
  readonly #mappers: Map<string, Mapper>;
  readonly #served: TypeRef[];

  constructor(readonly mappers: readonly Mapper[]) {
    this.#mappers = new Map(mappers.map((mapper) => [groupKind(mapper.definition), mapper]));
    this.definitions = [
      ...CORE_KINDS,
      ...[...this.#mappers.values()].flatMap(({ definition, otherKinds }) => [definition, ...otherKinds]),
    ];
    this.#served = this.definitions
      .flatMap((definition) =>
        apiVersionsOf(definition).map((apiVersion) => ({ apiVersion, kind: definition.kind })),
      )
      .concat(COMMON_KINDS);
  }

  definitionOf(type: TypeRef): KindDefinition | undefined {
    return this.definitions.find((definition) => groupKind(definition) === groupKind(type));
  }

  mapperOf(type: TypeRef): Mapper | undefined {
    return this.#mappers.get(groupKind(type));
  }

  /** A kind that belongs to a mapper's controller, and is no mapper itself. */
  otherKindOf(type: TypeRef): OtherKind | undefined {
    return this.mappers
      .flatMap(({ otherKinds }) => otherKinds)
      .find((each) => groupKind(each) === groupKind(type));
  }

  isBinding(type: TypeRef): boolean {
    return BINDING_KINDS.some((definition) => groupKind(definition) === groupKind(type));
  }

  /** What is wrong with a type that is nearly one of these. Any other is taken for an operator's. */
  mistakeIn(type: TypeRef): Mistake | undefined {
    const { apiVersion, kind } = type;
    const group = groupOf(type);
    const namesakes = this.#served.filter((served) => served.kind === kind);
    if (namesakes.some((served) => served.apiVersion === apiVersion)) return undefined;

    const meantGroup = namesakes.some((served) => groupOf(served) === group)
      ? group
      : (nearest(group, namesakes.map(groupOf)) ??
        (OWN_GROUPS.has(group) || group === "" ? namesakes.map(groupOf)[0] : undefined));
    if (meantGroup !== undefined) {
      const meant = namesakes
        .filter((served) => groupOf(served) === meantGroup)
        .map((served) => served.apiVersion);
      return {
        field: "apiVersion",
        message: `${apiVersion} has no ${kind}; did you mean ${meant.join(" or ")}?`,
      };
    }

    const siblings = [
      ...new Set(this.#served.filter((served) => groupOf(served) === group).map((served) => served.kind)),
    ];
    const isRespelled = siblings.some(
      (sibling) => sibling.toLowerCase() === kind.toLowerCase().replace(/s$/, ""),
    );
    if (!OWN_GROUPS.has(group) && !isRespelled && !(group === "" && nearest(kind, siblings)))
      return undefined;
    return { field: "kind", message: `${apiVersion} has no ${kind}${suggestion(kind, siblings)}` };
  }
}
