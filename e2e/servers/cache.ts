import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { mkdir, readdir, rm, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import { run } from "./run.js";

const CACHE = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "svcbind");

/**
 * A folder in the user's cache that `fill` has filled once for these `inputs`. It is filled in place, under a lock,
 * because most of what goes there remembers its own path.
 */
export async function cachedFolder(
  name: string,
  inputs: unknown,
  fill: (folder: string) => Promise<unknown>,
) {
  const digest = createHash("sha256").update(JSON.stringify(inputs)).digest("hex").slice(0, 8);
  const folder = join(CACHE, `${name}-${digest}`);
  const done = `${folder}.done`;
  const isFilled = () => existsSync(done) && existsSync(folder);
  if (isFilled()) return folder;

  await mkdir(CACHE, { recursive: true });
  // The lock ends with the holder's input, and so with this process, however that ends.
  const holder = spawn("flock", [`${folder}.lock`, "sh", "-c", "echo; read -r _"]);
  try {
    await Promise.all([once(holder, "spawn"), once(holder.stdout, "data")]);
    if (isFilled()) return folder;
    console.error(`Installing ${name}, once, into ${folder}`);
    await Promise.all([folder, done].map((path) => rm(path, { recursive: true, force: true })));
    await fill(folder);
    await writeFile(done, "");
    return folder;
  } finally {
    holder.stdin.end();
  }
}

/** The prefix of an environment of conda-forge's packages. */
export function fromConda(name: string, packages: readonly string[]) {
  return cachedFolder(name, packages, (folder) =>
    run("micromamba", [
      "create",
      "-qy",
      "-p",
      folder,
      "--override-channels",
      "-c",
      "conda-forge",
      ...packages,
    ]),
  );
}

/** A folder with Debian's packages unpacked in it, and those of their dependencies that this machine lacks. */
export function fromDebian(name: string, packages: readonly string[]) {
  return cachedFolder(name, packages, async (folder) => {
    // With lists and archives of its own, apt needs no root and changes nothing on the machine.
    const state = join(folder, "apt");
    await mkdir(join(state, "partial"), { recursive: true });
    await mkdir(join(state, "archives/partial"), { recursive: true });
    const options = [`Dir::State::lists=${state}`, `Dir::Cache=${state}`, "Debug::NoLocking=1"];
    const apt = (...args: string[]) => run("apt-get", ["-qq", ...options.flatMap((o) => ["-o", o]), ...args]);
    await apt("update");
    await apt("install", "--download-only", "--reinstall", "--no-install-recommends", ...packages);
    for (const file of await readdir(join(state, "archives"))) {
      if (file.endsWith(".deb")) await run("dpkg-deb", ["-x", join(state, "archives", file), folder]);
    }
    await rm(state, { recursive: true });
  });
}

/** A folder with the jars of a `group:artifact:version` from Maven Central, and of all that it needs. */
export function fromMaven(name: string, coordinates: readonly string[]) {
  return cachedFolder(name, coordinates, async (folder) => {
    const identity = (coordinate: string) => {
      const [group, artifact, version] = coordinate.split(":");
      return `<groupId>${group}</groupId><artifactId>${artifact}</artifactId><version>${version}</version>`;
    };
    const dependencies = coordinates.map((coordinate) => `<dependency>${identity(coordinate)}</dependency>`);
    await mkdir(folder);
    await writeFile(
      join(folder, "pom.xml"),
      `<project><modelVersion>4.0.0</modelVersion>${identity(`svcbind:${name}:1`)}
        <dependencies>${dependencies.join("")}</dependencies></project>`,
    );
    await maven(
      folder,
      "dependency:copy-dependencies",
      "-DincludeScope=runtime",
      `-DoutputDirectory=${folder}`,
    );
  });
}

/** Short runs gain nothing from the optimizing compiler or a parallel collector. */
export const THRIFTY_JVM = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData"];

export function maven(cwd: string, ...args: string[]) {
  const env = { ...process.env, MAVEN_OPTS: [process.env.MAVEN_OPTS ?? "", ...THRIFTY_JVM].join(" ") };
  return run("mvn", ["--batch-mode", "--quiet", ...args], { cwd, env });
}
