import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { allRecipes } from "@svcbind/mapper-recipe";
import { expect, test } from "vitest";
import { anchors, PAGES as pages, prose } from "./support/markdown.js";
import { conditionReasons } from "../support/source-scan.js";
import { root } from "../support/index.js";

const read = (path: string) => readFileSync(join(root, path), "utf8");

test("links between pages lead somewhere", () => {
  const broken = pages.flatMap((page) =>
    [
      ...prose(read(page))
        .replaceAll(/`[^`\n]*`/g, "")
        .matchAll(/\](?:\(|: (?=\.))(?!https?:)([^)#\n]*)(?:#([^)]*))?/g),
    ].flatMap(([link, path, anchor]) => {
      const target = path ? join(dirname(page), path) : page;
      const leads = existsSync(join(root, target)) && (!anchor || anchors(read(target)).includes(anchor));
      return leads ? [] : [`${page}: ${link}`];
    }),
  );
  expect(broken).toEqual([]);
});

test("the README lists every page", () => {
  const readme = read("README.md");
  expect(pages.filter((page) => page.startsWith("docs/") && !readme.includes(`(${page})`))).toEqual([]);
});

test("troubleshooting covers every reason for which something is not Ready", () => {
  const fine = [
    "Mapped",
    "Selected",
    "Projected",
    "NoMatchingWorkloads",
    "Resolved",
    "RevisionTracked",
    "Current",
    "Exported",
    "Rotated",
    "AuthorityChanged",
    "ImportStarted",
    "AwaitingRotation",
    "Pending",
    "Assumed",
  ];
  const text = read("docs/guides/troubleshooting.md") + read("docs/reference/commands/explain.md");
  expect(
    conditionReasons().filter((reason) => !fine.includes(reason) && !text.includes(`\`${reason}\``)),
  ).toEqual([]);
});

test("the guide lists every built-in recipe, with its kind and parameters", () => {
  const rows = read("docs/guides/recipes.md").replaceAll(/ +/g, " ");
  const operators = allRecipes().filter(({ spec }) => spec.service.group !== "");
  const missing = operators.filter(({ name, spec: { service, parameters = [] } }) => {
    const cells = [
      `\`${name}\``,
      `${service.kind}.${service.group}`,
      parameters.map((each) => each.name).join(", "),
    ];
    return !rows.includes(`| ${cells.join(" | ")} |`.replace("  ", " "));
  });
  expect(missing.map(({ name }) => name)).toEqual([]);
});
