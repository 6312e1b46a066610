import { isAbsolute, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { fieldAt, messageOf, StartupError, textAt } from "@svcbind/kube";
import type { Mapper } from "@svcbind/mapper-sdk";
import type { Command } from "commander";
import { moduleResolve } from "import-meta-resolve";
import { existsSync, readFileSync } from "node:fs";

export function addMapperFlag(command: Command): Command {
  return command.option(
    "--mapper <package>",
    "also load a vendor's mapper, by package name or path; repeatable",
    (specifier: string, earlier?: string[]) => [...(earlier ?? []), specifier],
  );
}

/** Resolves as an `import` in the working directory would. A package's folder stands for the package. */
function locate(specifier: string): URL {
  const from = (folder: string): URL => pathToFileURL(resolve(folder, "package.json"));
  if (!specifier.startsWith(".") && !isAbsolute(specifier) && !existsSync(specifier))
    return moduleResolve(specifier, from("."));
  if (!existsSync(from(specifier))) return pathToFileURL(specifier);
  const manifest = JSON.parse(readFileSync(from(specifier), "utf8")) as {
    name: string;
    main?: string;
    exports?: unknown;
  };
  return moduleResolve(
    manifest.exports ? manifest.name : `./${manifest.main ?? "index.js"}`,
    from(specifier),
  );
}

/** A vendor's build holds its own copy of the SDK, and those before 0.3 name roles differently and lack some fields. */
function asMapper(value: unknown): Mapper | undefined {
  const stated = textAt(value, "role");
  const writer = fieldAt(value, "isGenerator") ? "generator" : "service";
  const role = stated === "map" ? writer : stated === "forward" ? "forwarder" : stated;
  if (role !== "service" && role !== "generator" && role !== "import" && role !== "forwarder")
    return undefined;
  return { otherKinds: [], deadlineSeconds: 20, ...(value as object), role } as unknown as Mapper;
}

/** The mappers that a package exports by default: one, or an array. */
export async function loadVendorMappers(specifiers: readonly string[] = []): Promise<Mapper[]> {
  const mappers: Mapper[] = [];
  for (const specifier of specifiers) {
    let exported: unknown[];
    try {
      exported = [((await import(locate(specifier).href)) as { default?: unknown }).default].flat();
    } catch (error) {
      throw new StartupError(`cannot load --mapper ${specifier}: ${messageOf(error).split("\n")[0]}`);
    }
    for (const mapper of exported.map(asMapper)) {
      if (!mapper)
        throw new StartupError(`--mapper ${specifier} must export the result of defineMapper as its default`);
      mappers.push(mapper);
    }
  }
  return mappers;
}
