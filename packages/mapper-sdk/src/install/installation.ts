import { CONTROLLER_LABEL } from "@svcbind/conventions";
import { groupKind, type PolicyRule } from "@svcbind/kube";
import { EVENTS_RULE, leaseGrant, READ, ruleOn, userRoles } from "@svcbind/conventions/install";
import type { ChartOption, Declaration, Grant, Installation, Placement } from "@svcbind/conventions/install";
import * as z from "zod";
import type { FixedRead, Mapper } from "../contract/mapper.js";
import { copiesMemo } from "../runtime/output/memo.js";
import { MAPPER_READS_LABEL } from "../runtime/output/provenance.js";
import { authorPolicy } from "./author-policy.js";

function readRule({ apiGroup, resource }: FixedRead): PolicyRule {
  return { apiGroups: [apiGroup], resources: [resource], verbs: READ };
}

function otherKindRules({ otherKinds }: Mapper, namespaced: boolean): PolicyRule[] {
  return otherKinds
    .filter((kind) => kind.namespaced === namespaced)
    .flatMap((kind) => [ruleOn(kind, READ), ...(kind.status ? [ruleOn(kind, ["patch"], "status")] : [])]);
}

function namespacedRules(mapper: Mapper): PolicyRule[] {
  const { definition } = mapper;
  const verbs = copiesMemo(mapper) ? [...READ, "patch"] : READ;
  const rules = [ruleOn(definition, verbs), ruleOn(definition, ["patch"], "status"), EVENTS_RULE];
  rules.push(...otherKindRules(mapper, true));
  if (mapper.role !== "forwarder") {
    // Some clusters ask for this before they accept an owner reference that blocks deletion.
    rules.push(ruleOn(definition, ["update"], "finalizers"));
    rules.push({ apiGroups: [""], resources: ["secrets"], verbs: [...READ, "create", "update", "delete"] });
    const mayNameConfigMap =
      (mapper.role === "service" && mapper.bindingOptional) || mapper.references.length > 0;
    if (mayNameConfigMap) rules.push(readRule({ apiGroup: "", resource: "configmaps" }));
  }
  const isGranted = ({ apiGroup, resource }: FixedRead): boolean =>
    rules.some((rule) => rule.apiGroups[0] === apiGroup && rule.resources[0] === resource);
  return [
    ...rules,
    ...mapper.alsoReads.filter((read) => !read.clusterScoped && !isGranted(read)).map(readRule),
  ];
}

function readSecretsOption(name: string): ChartOption {
  const rules = [readRule({ apiGroup: "", resource: "secrets" })];
  return { value: `mappers.${name}.readSecrets`, grant: { suffix: "-secrets", scope: "watched", rules } };
}

export function mapperInstallation(mapper: Mapper, placement: Placement): Installation {
  const { name, definition, otherKinds } = mapper;
  const kinds = [definition, ...otherKinds];
  const grants: Grant[] = [
    { suffix: "", scope: "watched", rules: namespacedRules(mapper) },
    { suffix: "-reads", scope: "watched", rules: { aggregate: [MAPPER_READS_LABEL] } },
    leaseGrant(placement, name),
  ];
  const clusterRules = [
    ...mapper.alsoReads.filter((read) => read.clusterScoped).map(readRule),
    ...otherKindRules(mapper, false),
  ];
  if (clusterRules.length > 0) grants.push({ suffix: "-cluster", scope: "cluster", rules: clusterRules });
  return {
    name,
    kinds,
    grants,
    objects: userRoles(
      placement,
      name,
      kinds.filter((kind) => kind.namespaced),
      [CONTROLLER_LABEL, MAPPER_READS_LABEL],
    ),
    authorPolicy: authorPolicy(mapper, placement),
    ...(mapper.role !== "forwarder"
      ? { secretKinds: [groupKind(definition)] }
      : { options: [readSecretsOption(name)] }),
  };
}

/** What the chart needs to offer a mapper under `mappers.NAME`. */
export function mapperDeclaration(mapper: Mapper): Declaration {
  const readSecrets = z
    .boolean()
    .default(false)
    .describe("Let it read Secrets, so that it can choose among them.");
  return {
    description: mapper.definition.description,
    values: mapper.role === "forwarder" ? { readSecrets } : {},
    installation: (placement) => mapperInstallation(mapper, placement),
  };
}
