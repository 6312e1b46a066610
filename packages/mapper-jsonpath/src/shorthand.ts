import { remembering } from "./remembering.js";

const QUOTED = String.raw`"(?:\\.|[^"\\])*"?|'(?:\\.|[^'\\])*'?`;
const QUOTED_OR_VARIABLE = new RegExp(String.raw`\\.|${QUOTED}|\$([a-zA-Z]\w*)`, "gs");
const BRACES = new RegExp(String.raw`\{(?:\\.|${QUOTED}|[^}])*`, "gs");

const expandVariables = remembering((text) =>
  text.replace(QUOTED_OR_VARIABLE, (token, name?: string) => (name ? `.variables.${name}` : token)),
);
const expandBraces = remembering((text) => text.replace(BRACES, expandExpression));

/** Spells `$name` out as `.variables.name`, except in quotes. */
export function expandExpression(text: string): string {
  return text.includes("$") ? expandVariables(text) : text;
}

/** The same within a template's braces. The text around them is literal. */
export function expandTemplate(text: string): string {
  return text.includes("$") ? expandBraces(text) : text;
}

/** For a text that is a template if it has braces, and else one expression. */
export function expandPath(text: string): string {
  return text.includes("{") ? expandTemplate(text) : expandExpression(text);
}
