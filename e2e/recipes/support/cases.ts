import { readFileSync } from "node:fs";
import { allRecipes } from "@svcbind/mapper-recipe";
import { parse } from "yaml";
import { ref, secret, type Manifest } from "../../support/manifests.js";

const read = (name: string) =>
  parse(readFileSync(new URL(`../fixtures/${name}.yaml`, import.meta.url), "utf8"), { merge: true });
const fixtures: Record<string, any> = { ...read("databases"), ...read("other-services") };
const further: Record<string, any[]> = { ...read("variants/sql"), ...read("variants/others") };

/** What a fixture writes for a real certificate that covers *.shop.svc, and for one with a few names in *.shop only. */
const CERTIFICATES = new Map(
  Object.entries({ "COVERING-PEM": "shop", "FOREIGN-PEM": "other" }).map(([word, file]) => [
    word,
    readFileSync(new URL(`../fixtures/${file}.crt`, import.meta.url), "utf8"),
  ]),
);

function secretsOf(secrets: Record<string, Record<string, string> | null>): Manifest[] {
  return Object.entries(secrets).flatMap(([name, entries]) => {
    const texts = Object.entries(entries ?? {}).map(([key, text]) => [key, CERTIFICATES.get(text) ?? text]);
    return entries ? [secret(name, Object.fromEntries(texts))] : [];
  });
}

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
  /** Some fields of the Recipe's status. */
  says?: object;
  /** The service's spec when the Recipe was first Ready. */
  firstSpec?: object;
}

export const cases: Case[] = recipes.flatMap(({ name: recipe, spec: { service: served } }) => {
  const {
    apiVersion: usual,
    labels,
    secrets = {},
    objects = [],
    cases: variants = [],
  } = fixtures[recipe] ?? {};
  return [...variants, ...(further[recipe] ?? [])].map((example: any, index: number) => {
    const { apiVersion = usual, spec = {}, status, parameters, gives, fails, says, firstSpec } = example;
    const service = { apiVersion, kind: served.kind, metadata: { name: "db", labels }, spec, status };
    const mapper = {
      apiVersion: "mapping.service.binding/v1alpha2",
      kind: "Recipe",
      metadata: { name: "db" },
      spec: { service: ref(service), parameters },
    };
    const others = [...secretsOf({ ...secrets, ...example.secrets }), ...(example.objects ?? objects)];
    return { recipe, number: index + 1, service, others, mapper, gives, fails, says, firstSpec };
  });
});

export const defaultCase = (recipe: string) => cases.find((each) => each.recipe === recipe)!;
