import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { anchors, codeBlocks, prose } from "./support/markdown.js";
import { conditionReasons, filesUnder } from "../support/source-scan.js";
import { parseManifests, root, svcbind, type Manifest } from "../support/index.js";

const read = (path: string) => readFileSync(join(root, path), "utf8");
const pages = [
  "README.md",
  "SECURITY.md",
  ...["docs", "e2e", "examples", "packages"].flatMap(filesUnder),
].filter((path) => path.endsWith(".md"));

function examplesIn(page: string) {
  return codeBlocks(read(page)).flatMap(({ language, text }) =>
    language === "yaml" ? [text] : [...text.matchAll(/<<'YAML'\n([^]*?)^YAML$/gm)].map(([, yaml]) => yaml!),
  );
}

/** Bare objects for what a page's examples name and do not show. A mapper with no service would never read its mappings. */
function standIns(objects: Manifest[]) {
  const has = ({ kind, name }: any) =>
    objects.some((object) => object.kind === kind && object.metadata.name === name);
  return objects.flatMap(({ spec, metadata: { namespace } }): Manifest[] => {
    const { apiVersion, kind, name } = spec?.service ?? {};
    if (!name || has(spec.service) || apiVersion.startsWith("mapping.service.binding/")) return [];
    const secret = { apiVersion: "v1", kind: "Secret", metadata: { name, namespace } };
    return kind === "Secret"
      ? [secret]
      : [secret, { apiVersion, kind, metadata: { name, namespace }, status: { binding: { name } } }];
  });
}

test.each(pages.filter((page) => examplesIn(page).length > 0))("the YAML in %s renders", async (page) => {
  // Fragments and chart values are parsed too, but only whole objects can be rendered.
  const whole = examplesIn(page).filter((yaml) =>
    parseManifests(yaml).every((object) => object.kind && object.metadata?.name),
  );
  const objects = whole.flatMap(parseManifests);
  const filler = { apiVersion: "v1", kind: "ConfigMap", metadata: { name: "not-empty" } };
  const input = [
    ...whole,
    ...[filler, ...standIns(objects)].map((object) => `\n${JSON.stringify(object)}\n`),
  ].join("---\n");

  const { code, stdout, stderr } = await svcbind(["render", "-f", "-", "-o", "json"], { input });
  expect(code, stderr).toBeLessThan(2);
  const reasons = JSON.parse(stdout).items.flatMap(
    ({ status }: Manifest) => status?.conditions?.[0].reason ?? [],
  );
  const fineOrLackingInput =
    /^(Mapped|Selected|Projected|NoMatchingWorkloads|\w+NotFound|ServiceMissingBinding|TemplateFailed)$/;
  expect(
    reasons.filter((reason: string) => !fineOrLackingInput.test(reason)),
    stderr,
  ).toEqual([]);
});

test("links between pages lead somewhere", () => {
  const broken = pages.flatMap((page) =>
    [
      ...prose(read(page))
        .replaceAll(/`[^`\n]*`/g, "")
        .matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g),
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
  const fine = ["Mapped", "Selected", "Projected", "NoMatchingWorkloads", "Resolved", "RevisionTracked"];
  const text = read("docs/guides/troubleshooting.md") + read("docs/reference/commands/explain.md");
  expect(
    conditionReasons().filter((reason) => !fine.includes(reason) && !text.includes(`\`${reason}\``)),
  ).toEqual([]);
});
