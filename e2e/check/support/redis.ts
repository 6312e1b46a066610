import { once } from "node:events";
import { createServer, type AddressInfo, type Server, type Socket } from "node:net";
import { onTestFinished } from "vitest";

/** Listens on loopback until the test ends, and gives the port. */
export async function listening(server: Server) {
  const sockets = new Set<Socket>();
  server.on("connection", (socket) => sockets.add(socket.on("error", () => {})));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return `${(server.address() as AddressInfo).port}`;
}

/** As much of Redis as a login needs. `tried` has each password that it was sent. */
export async function scriptedRedis(...passwords: string[]) {
  const state = { passwords, tried: [] as string[] };
  const server = createServer((socket) =>
    socket.on("data", (bytes) => {
      const words = bytes.toString().split("\r\n");
      if (words[2] !== "AUTH")
        return void socket.write(words[2] === "INFO" ? "+redis_version:7.4.0\r\n" : "+PONG\r\n");
      const password = words.at(-2)!;
      state.tried.push(password);
      socket.write(state.passwords.includes(password) ? "+OK\r\n" : `-WRONGPASS not ${password}\r\n`);
    }),
  );
  const entries = { type: "redis", host: "127.0.0.1", port: await listening(server), username: "app" };
  return Object.assign(state, { server, entries });
}
