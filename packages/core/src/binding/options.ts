import { posix } from "node:path";
import { NotReady } from "@svcbind/kube";
import {
  ENV_FROM_ANNOTATION,
  FILE_MODE_ANNOTATION,
  FILES_ANNOTATION,
  RESTART_ANNOTATION,
} from "../api/names.js";
import { CORE_LIMITS, enforceLimit } from "../limits.js";
import type { FixedFile } from "../projection/record.js";

/** What a binding asks for in annotations, since the specification's schema has no room for it. */
export interface BindingOptions {
  mode: number | undefined;
  /** Undefined if the binding leaves that to the default. */
  restart: boolean | undefined;
  /** The prefix of the variables. It may be empty. */
  envFrom: string | undefined;
  files: FixedFile[];
}

function invalid(annotation: string, flaw: string): NotReady {
  return new NotReady("InvalidSpec", `the annotation ${annotation} ${flaw}`);
}

function modeOf(text: string | undefined): number | undefined {
  if (text === undefined) return undefined;
  // Three bare digits are read as chmod reads them.
  const digits = /^(?:0o?)?([0-7]{3})$/.exec(text)?.[1];
  if (!digits) throw invalid(FILE_MODE_ANNOTATION, 'must be an octal mode, such as "0440"');
  return Number.parseInt(digits, 8);
}

function prefixOf(text: string | undefined): string | undefined {
  const prefix = text?.trim();
  // Kubernetes before 1.32 takes no other characters.
  if (!prefix || /^[A-Za-z_][-.\w]{0,252}$/.test(prefix)) return prefix;
  throw invalid(ENV_FROM_ANNOTATION, 'must be empty, or the start of a variable\'s name, such as "DB_"');
}

function fileOf(item: string): FixedFile {
  const refuse = (flaw: string): NotReady =>
    invalid(FILES_ANNOTATION, `has ${JSON.stringify(item.slice(0, 300))}, ${flaw}`);
  const equals = item.indexOf("=");
  if (equals < 0) throw refuse("which is not ENTRY=/PATH");
  const [entry, path] = [item.slice(0, equals).trim(), item.slice(equals + 1).trim()];
  if (!/^\.?[-\w][-.\w]{0,252}$/.test(entry)) throw refuse("whose entry cannot be a key of a Secret");
  if (/\s\S*=\//.test(path)) throw refuse("which looks like two files; put a comma between them");
  const isFile = /^\/[^:\p{Cc}]{1,4095}$/u.test(path) && !/\/\.{0,2}$|\/\.\.\//.test(path);
  if (!isFile) throw refuse("whose path is not the absolute path of a file");
  return { entry, path: posix.normalize(path) };
}

function filesOf(text = ""): FixedFile[] {
  // A YAML block scalar gives a line for each file, and a final line break.
  const items = text
    .split(/[,\n]/)
    .map((item) => item.trim())
    .filter(Boolean);
  enforceLimit(items.length, CORE_LIMITS.files, `the annotation ${FILES_ANNOTATION} has`, "files");
  const files = items.map(fileOf);
  for (const file of files) {
    const other = files.find((each) => each !== file && `${each.path}/`.startsWith(`${file.path}/`));
    if (other) throw invalid(FILES_ANNOTATION, `has two files at ${file.path}, or one inside the other`);
  }
  return files;
}

/** Throws NotReady (`InvalidSpec`, `LimitExceeded`). */
export function optionsOf(annotations: Record<string, string> = {}): BindingOptions {
  const restart = annotations[RESTART_ANNOTATION];
  if (restart !== undefined && restart !== "true" && restart !== "false")
    throw invalid(RESTART_ANNOTATION, 'must be "true" or "false"');
  return {
    mode: modeOf(annotations[FILE_MODE_ANNOTATION]),
    restart: restart === undefined ? undefined : restart === "true",
    envFrom: prefixOf(annotations[ENV_FROM_ANNOTATION]),
    files: filesOf(annotations[FILES_ANNOTATION]),
  };
}
