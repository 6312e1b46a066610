import { readFileSync } from "node:fs";
import { allRecipes } from "@svcbind/mapper-recipe";
import { parse } from "yaml";
import { ref, secret, type Manifest } from "../../support/manifests.js";

const read = (name: string) =>
  parse(readFileSync(new URL(`../fixtures/${name}.yaml`, import.meta.url), "utf8"));
const fixtures: Record<string, any> = { ...read("databases"), ...read("other-services") };

export const recipes = allRecipes().filter(({ spec }) => spec.service.group !== "");

export interface Case {
  recipe: string;
  /** The first case of a recipe, number 1, is its operator's default object. */
  number: number;
  service: Manifest;
  /** The Secrets and other objects that the operator would have made. */
  others: Manifest[];
  mapper: Manifest;
  /** Some of the entries. Null stands for one that must be absent. */
  gives?: Record<string, string | null>;
  /** A pattern for the reason, a space and the message. */
  fails?: string;
}

export const cases: Case[] = recipes.flatMap(({ name: recipe, spec: { service: served } }) => {
  const {
    apiVersion: usual,
    labels,
    secrets = {},
    objects = [],
    cases: variants = [],
  } = fixtures[recipe] ?? {};
  return variants.map(
    ({ apiVersion = usual, spec = {}, status, parameters, gives, fails }: any, index: number) => {
      const service = { apiVersion, kind: served.kind, metadata: { name: "db", labels }, spec, status };
      const mapper = {
        apiVersion: "mapping.service.binding/v1alpha2",
        kind: "Recipe",
        metadata: { name: "db" },
        spec: { service: ref(service), parameters },
      };
      const others = [
        ...Object.entries<any>(secrets).map(([name, entries]) => secret(name, entries)),
        ...objects,
      ];
      return { recipe, number: index + 1, service, others, mapper, gives, fails };
    },
  );
});

export const defaultCase = (recipe: string) => cases.find((each) => each.recipe === recipe)!;
