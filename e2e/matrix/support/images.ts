import { cp, mkdir, readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { cachedFolder, fromConda, fromDebian, fromMaven, maven, THRIFTY_JVM } from "../../servers/cache.js";
import { programsOf } from "../../servers/index.js";
import { run } from "../../servers/run.js";

/** What a container image would hold. The command gets the service's type as its last argument. */
export interface Image {
  command: string[];
  env?: Record<string, string>;
  /** Unpacked Debian packages, to lay over /usr. */
  layer?: string;
  /** A folder to show as /rails, /app or the like. */
  folders?: Record<string, string>;
}

export const BOOT_3 = "3.5.16";
export const BOOT_4 = "4.2.0";
export const QUARKUS = "3.33.2";
export const CLOUD_BINDINGS = "2.0.4";

const sourceOf = (name: string) => fileURLToPath(new URL(`../apps/${name}`, import.meta.url));

/** A copy of an application's source in which `build` has run, once for each state of that source. */
async function built(
  name: string,
  variant: string[],
  build: (folder: string) => Promise<unknown>,
  only?: string[],
) {
  const files = await readdir(sourceOf(name), { recursive: true, withFileTypes: true });
  const parts = files.filter((file) => file.isFile() && (only?.includes(file.name) ?? true));
  const paths = parts.map((file) => join(file.parentPath, file.name));
  const texts = await Promise.all(paths.sort().map((path) => readFile(path, "utf8")));
  return cachedFolder(`shop-${name}`, [variant, texts], async (folder) => {
    await cp(sourceOf(name), folder, { recursive: true });
    await build(folder);
  });
}

const JAVA = ["java", ...THRIFTY_JVM, "-Xmx256m"];

interface SpringOptions {
  cloudBindings?: boolean;
  r2dbc?: boolean;
  /** Leaves out the jars whose names begin so. */
  without?: string | undefined;
}

export async function spring(
  version: string,
  { cloudBindings, r2dbc, without }: SpringOptions = {},
): Promise<Image> {
  const profiles = [`-Pboot${version[0]}`, ...(r2dbc ? ["-Pr2dbc"] : [])];
  const folder = await built("spring", [version, ...profiles], async (folder) => {
    const pom = join(folder, "pom.xml");
    await writeFile(pom, (await readFile(pom, "utf8")).replace("BOOT_VERSION", version));
    await maven(folder, ...profiles, "compile", "dependency:copy-dependencies", "-DincludeScope=runtime");
  });
  const pathWith = (start: string) => [`${start}/shop.jar`, `${folder}/target/dependency/*`];
  // An archive of the classes that one start has loaded halves the cost of each later one.
  const start = await cachedFolder("shop-spring-start", folder, async (start) => {
    await mkdir(start);
    await run("jar", ["cf", `${start}/shop.jar`, "-C", `${folder}/target/classes`, "."]);
    const archiving = [`-XX:ArchiveClassesAtExit=${start}/classes.jsa`, "-cp", pathWith(start).join(":")];
    // It starts, and then fails for want of a service.
    await run("unshare", ["--map-root-user", "--net", ...JAVA, ...archiving, "shop.Shop", "nothing"]).catch(
      () => {},
    );
  });
  const path = pathWith(start);
  if (without) {
    const jars = (await readdir(`${folder}/target/dependency`)).filter((jar) => !jar.startsWith(without));
    path.splice(1, 1, ...jars.map((jar) => `${folder}/target/dependency/${jar}`));
  }
  if (cloudBindings) {
    const jars = await fromMaven("cloud-bindings", [
      `org.springframework.cloud:spring-cloud-bindings:${CLOUD_BINDINGS}`,
    ]);
    path.push(`${jars}/spring-cloud-bindings-${CLOUD_BINDINGS}.jar`);
  }
  return {
    command: [...JAVA, `-XX:SharedArchiveFile=${start}/classes.jsa`, "-cp", path.join(":"), "shop.Shop"],
  };
}

// On a busy machine, a first handshake outlasts the defaults.
const PATIENT_QUARKUS = [
  "-Dquarkus.datasource.jdbc.acquisition-timeout=40S",
  "-Dquarkus.elasticsearch.connection-timeout=40S",
];

export async function quarkus(extension: string, main: string, jvmFlags: string[] = []): Promise<Image> {
  const flags = [`-Dquarkus=${QUARKUS}`, `-Dextension=${extension}`, `-Dmain=${main}`];
  const build = (folder: string) => maven(folder, ...flags, "compile", "jar:jar", "quarkus:build");
  const folder = await built("quarkus", flags, build, ["pom.xml", `${main}.java`]);
  return {
    command: [
      ...JAVA,
      ...PATIENT_QUARKUS,
      ...jvmFlags,
      "-jar",
      `${folder}/target/quarkus-app/quarkus-run.jar`,
    ],
  };
}

export async function python(script: string): Promise<Image> {
  const prefix = await fromConda("python", ["python=3.14", "pip", "mariadb-connector-c"]);
  const requirements = `${sourceOf("python")}/requirements.txt`;
  // mysqlclient is compiled against MariaDB's library, as it is in Debian's Python images.
  const env = {
    ...process.env,
    MYSQLCLIENT_CFLAGS: `-I${prefix}/include/mariadb`,
    MYSQLCLIENT_LDFLAGS: `-L${prefix}/lib/mariadb -Wl,-rpath,${prefix}/lib/mariadb -lmariadb`,
  };
  const install = ["-m", "pip", "install", "--no-compile", "--no-cache-dir", "-r", requirements, "--target"];
  const packages = await cachedFolder("shop-python", await readFile(requirements, "utf8"), (folder) =>
    run(`${prefix}/bin/python`, [...install, folder], { env }),
  );
  return {
    command: [`${prefix}/bin/python`, `${sourceOf("python")}/${script}`],
    env: { PYTHONPATH: packages },
  };
}

export async function rails(): Promise<Image> {
  const gems = ["railties", "activerecord", "pg", "mysql2", "redis", "bunny"];
  const layer = await fromDebian("rails", ["ruby", ...gems.map((gem) => `ruby-${gem}`)]);
  return {
    command: ["ruby", "/rails/shop.rb"],
    env: { RAILS_ENV: "production" },
    layer,
    folders: { "/rails": sourceOf("rails") },
  };
}

export async function laravel(): Promise<Image> {
  const layer = await fromDebian("laravel", [
    "php-cli",
    "php-laravel-framework",
    "php-pgsql",
    "php-mysql",
    "php-redis",
  ]);
  const php = (await readdir(`${layer}/usr/bin`)).find((name) => /^php\d/.test(name))!;
  const extensions = ["ctype", "mbstring", "pdo", "pdo_pgsql", "mysqlnd", "pdo_mysql", "igbinary", "redis"];
  return {
    command: [
      php,
      "-n",
      ...extensions.map((name) => `-dextension=${name}`),
      `${sourceOf("laravel")}/shop.php`,
    ],
    layer,
  };
}

export async function node(): Promise<Image> {
  const folder = await built("node", [], (cwd) =>
    run("npm", ["install", "--ignore-scripts", "--no-audit", "--no-fund"], { cwd }),
  );
  return { command: [process.execPath, `${folder}/shop.mjs`] };
}

export async function go(): Promise<Image> {
  const folder = await built("go", [], (cwd) =>
    run("go", ["build", "-mod=mod", "-gcflags=all=-N -l", "-o", "shop"], { cwd }),
  );
  return { command: [`${folder}/shop`] };
}

/** `connection` is a shell word. With none, psql reads only its variables. */
export async function psql(connection = ""): Promise<Image> {
  const query = `"SELECT 'logged in: ' || current_user"`;
  return { command: ["sh", "-c", `${await programsOf("postgresql")}/psql -XAtwc ${query} ${connection}`] };
}
