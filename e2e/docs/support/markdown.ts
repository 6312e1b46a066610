import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parseManifests, root } from "../../support/index.js";
import { filesUnder } from "../../support/source-scan.js";

export const PAGES = [
  "README.md",
  "SECURITY.md",
  ...["docs", "e2e", "examples", "packages"].flatMap(filesUnder),
].filter((path) => path.endsWith(".md"));

const FENCE = /^( *)```(\w*)\n([^]*?)^\1```$/gm;

export function codeBlocks(markdown: string) {
  return [...markdown.matchAll(FENCE)].map(([, indent, language, text]) => ({
    language: language!,
    text: text!.replaceAll(new RegExp(`^${indent}`, "gm"), ""),
  }));
}

export const prose = (markdown: string) => markdown.replaceAll(FENCE, "");

/** The anchors that GitHub gives a page's headings. */
export function anchors(markdown: string) {
  return [...prose(markdown).matchAll(/^#+ (.+)$/gm)].map(([, heading]) =>
    heading!
      .toLowerCase()
      .replaceAll(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );
}

/** A page's YAML texts, from its blocks and from the here-documents of its commands. */
export function yamlOf(page: string) {
  return codeBlocks(readFileSync(join(root, page), "utf8")).flatMap(({ language, text }) =>
    language === "yaml" ? [text] : [...text.matchAll(/<<'YAML'\n([^]*?)^YAML$/gm)].map(([, yaml]) => yaml!),
  );
}

/** What that YAML holds: whole objects, and fragments too. */
export const examplesOf = (page: string) => yamlOf(page).flatMap(parseManifests);
