import { once } from "node:events";
import { writeFile } from "node:fs/promises";
import { createServer, Socket, type AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Workspace } from "../../packages/control-plane/src/index.js";
import { createAuthority, issue, type KeyPair } from "./authority.js";

/** Each character here means something in a URL, a shell, a properties file, a placeholder or a JAAS line. */
export const PASSWORD = `p@ss:/?#[w]&=+%41 ;,'"\\$x\${y}<!>*(0)`;
export const USERNAME = "app";
export const DATABASE = "orders";

export interface ServerOptions {
  /** Default: a new one. */
  authority?: KeyPair;
  /** The names in the server's certificate. Default: localhost and 127.0.0.1. */
  names?: readonly string[];
  expired?: boolean;
  password?: string;
  /** With `false`, the server speaks only plain text. Otherwise it refuses plain text. */
  tls?: boolean;
  /** PostgreSQL and Kafka then know the account by the server's `client` certificate, and take no password. */
  byCertificate?: boolean;
}

/** What a server is started with. */
export interface Site {
  /** The folder that the server's `install` gave. */
  installed: string;
  port: number;
  password: string;
  tls: boolean;
  byCertificate: boolean;
  /** The files of the authority, the certificate, its key, and the last two together. */
  pem: Record<"ca" | "cert" | "key" | "pair", string>;
  /** A path in a folder that goes when the server stops. */
  path: (name: string) => string;
  write: (name: string, text: string) => Promise<string>;
  /** Starts the server's process. */
  launch: (command: string, args: readonly string[], env?: NodeJS.ProcessEnv) => Daemon;
}

/** A server's process. Each wait fails with its last words if it ends first. */
export interface Daemon {
  until(ready: () => Promise<boolean>): Promise<void>;
  untilSaid(text: string): Promise<void>;
  untilListening(port: number): Promise<void>;
}

export type Admin = (command: string) => Promise<string>;

export interface ServerKind {
  /** A binding's `type`. */
  type: string;
  title: string;
  database?: string;
  install(): Promise<string>;
  /** Returns once the account can log in. */
  start(site: Site): Promise<Admin | void>;
}

export type Server = Awaited<ReturnType<typeof start>>;

export async function start(kind: ServerKind, options: ServerOptions) {
  const {
    names = ["localhost", "127.0.0.1"],
    password = PASSWORD,
    tls = true,
    byCertificate = false,
  } = options;
  const installed = await kind.install();
  const authority = options.authority ?? (await createAuthority());
  const { cert, key } = await issue(authority, names, options);
  const workspace = new Workspace(join(tmpdir(), "svcbind-server-"));
  const path = (name: string) => join(workspace.path, name);
  const write = (name: string, text: string) =>
    writeFile(path(name), text, { mode: 0o600 }).then(() => path(name));
  try {
    const port = await freePort();
    const pem = {
      ca: await write("ca.pem", authority.cert),
      cert: await write("cert.pem", cert),
      key: await write("key.pem", key),
      pair: await write("pair.pem", key + cert),
    };
    const launch: Site["launch"] = (command, args, env) => {
      let said = "";
      const program = workspace.run(command, args, {
        name: kind.title,
        cwd: workspace.path,
        env: { PATH: `${installed}/bin:${process.env.PATH}`, HOME: workspace.path, LANG: "C.UTF-8", ...env },
        onOutput: (text) => (said += text),
      });
      return {
        until: (ready) => program.until(ready),
        untilSaid: (text) => program.until(async () => said.includes(text)),
        untilListening: (port) => program.until(() => accepts(port)),
      };
    };
    const admin = await kind.start({
      installed,
      port,
      password,
      tls,
      byCertificate,
      pem,
      path,
      write,
      launch,
    });
    return {
      type: kind.type,
      title: kind.title,
      host: "localhost",
      port,
      username: USERNAME,
      password,
      database: kind.database ?? DATABASE,
      authority: authority.cert,
      client: byCertificate ? await issue(authority, [USERNAME]) : undefined,
      admin: admin ?? (() => Promise.reject<string>(new Error(`${kind.title} takes no commands here.`))),
      stop: () => workspace.close(),
    };
  } catch (error) {
    await workspace.close();
    throw error;
  }
}

export async function freePort() {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), "close");
  return port;
}

async function accepts(port: number) {
  const socket = new Socket().connect(port, "127.0.0.1");
  await once(socket, "connect");
  socket.destroy();
  return true;
}

/** What to put before the command of a server that refuses to run as root. */
export const UNPRIVILEGED = process.getuid?.() === 0 ? ["unshare", "--map-user=nobody"] : [];
