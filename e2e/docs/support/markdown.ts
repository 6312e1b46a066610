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
