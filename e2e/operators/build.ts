import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, posix } from "node:path";
import { cachedFolder } from "../servers/cache.js";
import { OPERATORS } from "./catalog/index.js";

export interface Build {
  name: string;
  version: string;
  /** The module's folder. */
  source: string;
  program: string;
}

const go = (cwd: string, ...args: string[]) =>
  execFileSync("go", args, {
    cwd,
    env: { ...process.env, CGO_ENABLED: "0", GOGC: "600" },
    encoding: "utf8",
    stdio: ["ignore", "pipe", "inherit"],
  });

// An operator that runs for a minute gains nothing from optimization.
const QUICKLY = ["-gcflags=all=-N -l -dwarf=false", "-ldflags=-s -w"];

function copyWith(source: string, copy: string, replacements: Record<string, string>) {
  // Go keeps its modules read-only, and a copy would be so too.
  execFileSync("cp", ["-R", "--no-preserve=mode", source, copy]);
  for (const [path, text] of Object.entries(replacements)) writeFileSync(join(copy, path), text);
  return copy;
}

/** Builds an operator from its published module, once, into the user's cache. */
export async function build(name: string, wanted?: string): Promise<Build> {
  const operator = OPERATORS[name]!;
  const download = go(
    tmpdir(),
    "mod",
    "download",
    "-json",
    `${operator.module}@${wanted ?? operator.version}`,
  );
  const { Dir: source, Version: version } = JSON.parse(download);

  const folder = await cachedFolder(`operator-${name}`, version, async (into) => {
    mkdirSync(into);
    const output = ["-o", join(into, "operator")];
    if (!operator.sharesLibraries || version !== operator.version) {
      const tree = operator.replacements
        ? copyWith(source, join(into, "source"), operator.replacements)
        : source;
      return go(tree, "build", ...QUICKLY, ...output, `./${operator.main}`);
    }

    const shared = Object.values(OPERATORS).filter((each) => each.sharesLibraries);
    const required = shared.map((each) => `require ${each.module} ${each.version}\n`);
    writeFileSync(join(into, "go.mod"), `module shared\ngo 1.26\n${required.join("")}`);
    return go(into, "build", "-mod=mod", ...QUICKLY, ...output, posix.join(operator.module, operator.main));
  });
  return { name, version, source, program: join(folder, "operator") };
}
