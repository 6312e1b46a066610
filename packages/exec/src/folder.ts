import { isUtf8 } from "node:buffer";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join, posix } from "node:path";
import { ROOT_VARIABLE } from "@svcbind/core";
import type { BoundContainerView } from "./bindings.js";
import type { LocalBinding } from "./localize.js";
import { LOOPBACK } from "./rewrite.js";

/** These make a program load code, and whoever may edit the workload chooses its variables. */
const LOADS_CODE =
  /^(?:PATH|HOME|SHELL|ENV|BASH_ENV|BASH_FUNC_.*|ZDOTDIR|PROMPT_COMMAND|PS4|PAGER|EDITOR|PSQLRC|PSQL_.*|(?:LD|DYLD|GIT|NPM_CONFIG|PYTHON|PERL5|RUBY|XDG)_?.*|NODE_(?:OPTIONS|PATH)|_?(?:JDK_)?JAVA_(?:TOOL_)?OPTIONS|CLASSPATH|DOTNET_STARTUP_HOOKS|OPENSSL_(?:CONF|MODULES)|KUBECONFIG)$/i;

/** Node's drivers check a server's name whatever the mode, and can be told which name that is. */
function nameCheckFor(names: readonly string[]): string {
  return `const tls = require("node:tls");
const check = tls.checkServerIdentity;
const names = ${JSON.stringify(names)};
tls.checkServerIdentity = (host, certificate) =>
  ["${LOOPBACK}", "localhost"].includes(host) && names.some((name) => !check(name, certificate))
    ? undefined
    : check(host, certificate);
`;
}

/** Holds a command's files, for its owner alone. */
export class PrivateFolder {
  readonly #path: string;

  /** A user's runtime directory is kept in memory, and ends with the login. */
  constructor(private readonly env: NodeJS.ProcessEnv) {
    this.#path = mkdtempSync(join(env.XDG_RUNTIME_DIR || tmpdir(), "svcbind-exec-"));
  }

  /** From each path in the container to its place here. */
  pathsFor({ root, bindings }: BoundContainerView): Map<string, string> {
    const directories = bindings.map(
      ({ directory }) => [posix.join(root, directory), join(this.#path, "bindings", directory)] as const,
    );
    const files = bindings
      .flatMap((binding) => binding.files)
      .map(({ path }) => [path, this.#placeOf(path)] as const);
    return new Map([...directories, ...files]);
  }

  /** Writes the bindings' files, and gives the command's whole environment. */
  fill(bindings: readonly LocalBinding[], say: (line: string) => void): NodeJS.ProcessEnv {
    const env = { ...this.env };
    for (const { directory, entries, variables, files } of bindings) {
      for (const [name, value] of entries)
        this.#write(join(this.#path, "bindings", directory, basename(name)), value);
      for (const { entry, path } of files) {
        const value = entries.get(entry);
        if (!value) continue;
        this.#write(this.#placeOf(path), value);
        say(`${directory}: ${path} is at ${this.#placeOf(path)}`);
      }
      for (const [name, entry] of variables) {
        const value = entries.get(entry);
        if (!value || !isUtf8(value) || value.includes(0) || /[=\0]/.test(name)) continue;
        if (LOADS_CODE.test(name))
          say(`Warning: ${directory}: ${name} is left out, since it can make a program load code`);
        else env[name] = value.toString();
      }
    }
    const names = bindings.flatMap(({ serverNames }) => serverNames);
    if (names.length > 0) {
      const script = join(this.#path, "server-names.cjs");
      this.#write(script, nameCheckFor(names));
      env.NODE_OPTIONS = `${env.NODE_OPTIONS ?? ""} --require ${JSON.stringify(script)}`.trim();
    }
    return { ...env, [ROOT_VARIABLE]: join(this.#path, "bindings") };
  }

  remove(): void {
    rmSync(this.#path, { recursive: true, force: true });
  }

  #placeOf(path: string): string {
    return join(this.#path, "files", posix.resolve("/", path.replaceAll("\\", "/")));
  }

  #write(path: string, content: string | Buffer): void {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    writeFileSync(path, content, { mode: 0o600 });
  }
}
