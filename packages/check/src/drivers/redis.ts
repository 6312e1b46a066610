import { createClient, ErrorReply } from "@redis/client";
import { databaseRefused, loginRejected } from "../login/failure.js";
import type { LogIn } from "./driver.js";

/** The first word of an error is its code. */
const replyCode = (error: unknown): string | undefined =>
  error instanceof ErrorReply ? error.message.split(" ", 1)[0] : undefined;

export const logIn: LogIn = async ({ target: { username, password, database }, server, tls }) => {
  const socket = { host: server.host, port: server.port, reconnectStrategy: false } as const;
  const client = createClient({
    socket: tls ? { ...tls, ...socket, tls: true } : socket,
    RESP: 2,
    disableClientInfo: true,
  });
  client.on("error", () => {});
  /** `refusal` says what an error from the server means. Where it gives nothing, the check goes on. */
  async function send(
    command: string[],
    refusal: (code: string, error: Error) => Error | undefined,
  ): Promise<unknown> {
    try {
      return await client.sendCommand(command);
    } catch (error) {
      const code = replyCode(error);
      const problem = code === undefined ? (error as Error) : refusal(code, error as Error);
      if (problem) throw problem;
      return undefined;
    }
  }

  await client.connect();
  try {
    if (password !== undefined) {
      // Servers with no accounts answer a wrong password, and a full house, with a plain ERR.
      await send(["AUTH", ...(username ? [username] : []), password], (code, error) =>
        code === "WRONGPASS" || /password|'auth'/i.test(error.message) ? loginRejected(code) : error,
      );
    }
    // An account that may not PING has logged in all the same.
    await send(["PING"], (code, error) => {
      if (code === "NOAUTH") return loginRejected(code);
      return code === "NOPERM" ? undefined : error;
    });
    if (database !== undefined && database !== "0")
      await send(["SELECT", database], (code) => databaseRefused("database", code));
    const info = String(await send(["INFO", "server"], () => undefined));
    const versionOf = (product: string): string | undefined =>
      RegExp(`^${product}_version:(\\S+)`, "m").exec(info)?.[1];
    return { version: versionOf("valkey") ?? versionOf("dragonfly") ?? versionOf("redis") };
  } finally {
    if (client.isOpen) client.destroy();
  }
};
