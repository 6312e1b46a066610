import { createReadStream } from "node:fs";
import { readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import { compareText } from "@svcbind/kube";
import { InputError, systemCause } from "../diagnostics.js";
import { LIMITS, MEBIBYTE } from "./limits.js";

export interface TextFile {
  name: string;
  text: string;
}

async function filesIn(folder: string, recursive: boolean): Promise<string[]> {
  const entries = await readdir(folder, { withFileTypes: true });
  const files: string[] = [];
  for (const entry of entries.sort((a, b) => compareText(a.name, b.name))) {
    const path = join(folder, entry.name);
    // Editors, macOS and Git keep files of their own under such names.
    if (entry.name.startsWith(".")) continue;
    if (entry.isDirectory()) files.push(...(recursive ? await filesIn(path, true) : []));
    else if (/\.(ya?ml|json)$/i.test(entry.name)) files.push(path);
  }
  return files;
}

/** The files that one argument of `-f` stands for. */
export async function expandPath(path: string, recursive: boolean): Promise<string[]> {
  if (path === "-") return [path];
  const place = { file: path };
  if (/^https?:\/\//.test(path)) throw new InputError(place, "is a URL; download it, or pipe it to -f -");
  let files: string[];
  try {
    files = (await stat(path)).isDirectory() ? await filesIn(path, recursive) : [path];
  } catch (error) {
    throw new InputError(place, systemCause(error));
  }
  if (files.length > 0) return files;
  const hint = recursive ? "" : "; add -R to read the folders inside it";
  throw new InputError(place, `holds no .yaml, .yml or .json file${hint}`);
}

/** Reads a file, or with `-` the given stream. Like kubectl, it follows a byte-order mark. */
export async function readText(path: string, stdin: () => AsyncIterable<Buffer>): Promise<TextFile> {
  const file = path === "-" ? "standard input" : path;
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of path === "-" ? stdin() : (createReadStream(path) as AsyncIterable<Buffer>)) {
      chunks.push(chunk);
      size += chunk.length;
      if (size > LIMITS.fileMebibytes * MEBIBYTE) {
        throw new InputError({ file }, `is past the limit of ${LIMITS.fileMebibytes} MiB; split it`);
      }
    }
  } catch (error) {
    throw new InputError({ file }, systemCause(error));
  }

  const bytes = Buffer.concat(chunks);
  try {
    return {
      name: file,
      text: new TextDecoder(getBOMEncoding(bytes) ?? "utf-8", { fatal: true }).decode(bytes),
    };
  } catch {
    throw new InputError({ file }, "holds bytes that are not UTF-8; save the file as UTF-8");
  }
}
