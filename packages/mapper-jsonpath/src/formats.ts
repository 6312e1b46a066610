import { NotReady } from "@svcbind/mapper-sdk";
import type { Format } from "./spec.js";

function unquoted(text: string): string {
  return /^(["'])(.*)\1$/s.exec(text)?.[2] ?? text;
}

/** Lines of a name and a value. The last of a name counts, and a value keeps `#`, `$` and `\` as they are. */
function settings(text: string, line: RegExp): Record<string, string> {
  const matches = text.split("\n").map((each) => line.exec(each.trim()));
  return Object.fromEntries(
    matches.flatMap((match) => (match ? [[match[1]!, unquoted(match[2]!)] as const] : [])),
  );
}

/** `--name=value`, `--name value`, and `--name` alone, which means "true". */
function flags(text: string): Record<string, string> {
  const words = (JSON.parse(text) as unknown[]).map(String);
  const pairs = words.flatMap((word, index) => {
    const [, name, value] = /^--?([^=]+)(?:=(.*))?$/s.exec(word) ?? [];
    const following = words[index + 1];
    const separate = following === undefined || following.startsWith("-") ? "true" : following;
    return name === undefined ? [] : [[name, value ?? separate] as const];
  });
  return Object.fromEntries(pairs);
}

function address(text: string): object {
  // Under a scheme of its own, the parser drops no default port.
  const url = new URL(`address://${text.replace(/^[\w+.-]+:\/\//, "")}`);
  return {
    host: url.hostname.replace(/^\[(.*)\]$/, "$1"),
    port: url.port,
    path: decodeURIComponent(url.pathname.slice(1)),
    query: Object.fromEntries(url.searchParams),
  };
}

type Libraries = typeof import("./format-libraries.js");

const PARSERS: Record<Format, (text: string, libraries: Libraries) => unknown> = {
  yaml: (text, { parseYaml }) => parseYaml(text),
  ini: (text, { parseIni }) => parseIni(text),
  env: (text) => settings(text, /^(?:export\s+)?(\w+)=(.*)$/),
  conf: (text) => settings(text, /^([^#\s]+)\s+(\S.*)$/),
  flags,
  url: address,
};

/** A text that does not parse is an error and not an absence, or a default would hide the setting in it. */
export async function parseText(format: Format, text: string, owner: string): Promise<unknown> {
  // Loaded on first use, since most processes never parse a text.
  const libraries = await import("./format-libraries.js");
  try {
    return PARSERS[format](text, libraries);
  } catch {
    // A parser's own message quotes the text, which may be a Secret's.
    throw new NotReady("InvalidValue", {
      cause: `${owner} is not valid as ${format}`,
      fix: "correct that text",
    });
  }
}
