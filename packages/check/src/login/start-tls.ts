import { once } from "node:events";
import type { Socket } from "node:net";
import { StageFailed, wrongProtocol } from "./failure.js";

/** Asks for TLS in a protocol that starts in plain text. Resolves to whether the server offers it. */
export type StartTls = (socket: Socket) => Promise<boolean>;

async function read(socket: Socket, size: number): Promise<Buffer> {
  for (;;) {
    const bytes = socket.read(size) as Buffer | null;
    if (bytes?.length === size) return bytes;
    if (bytes || socket.readableEnded || socket.destroyed) {
      const fix = "check the port, and that the server behind any proxy or mesh is up";
      throw new StageFailed("connection", "the other side closes the connection without a word", fix);
    }
    const settled = new AbortController();
    await Promise.race(["readable", "close"].map((event) => once(socket, event, { signal: settled.signal })));
    settled.abort();
  }
}

const POSTGRESQL_SSL_REQUEST = Buffer.from([0, 0, 0, 8, 0x04, 0xd2, 0x16, 0x2f]);

export const startPostgresqlTls: StartTls = async (socket) => {
  socket.write(POSTGRESQL_SSL_REQUEST);
  const answer = (await read(socket, 1)).toString();
  if (answer !== "S" && answer !== "N") throw wrongProtocol("connection");
  return answer === "S";
};

const MYSQL = { greeting: 10, error: 0xff, ssl: 0x800, protocol41: 0x200, longestGreeting: 1024 };

export const startMysqlTls: StartTls = async (socket) => {
  const size = (await read(socket, 4)).readUIntLE(0, 3);
  if (size < 3 || size > MYSQL.longestGreeting) throw wrongProtocol("connection");
  const greeting = await read(socket, size);
  if (greeting[0] === MYSQL.error) {
    const cause = `the server turns this client away (error ${greeting.readUInt16LE(1)})`;
    throw new StageFailed(
      "connection",
      cause,
      "check its limit of connections, and the hosts that it admits",
    );
  }
  // The capabilities follow the version's text, a connection id, eight bytes of salt and a filler.
  const capabilitiesAt = greeting.indexOf(0, 1) + 14;
  if (greeting[0] !== MYSQL.greeting || capabilitiesAt + 2 > size) throw wrongProtocol("connection");
  if (!(greeting.readUInt16LE(capabilitiesAt) & MYSQL.ssl)) return false;
  const request = Buffer.alloc(36);
  request.set([32, 0, 0, 1]);
  request.writeUInt32LE(MYSQL.ssl | MYSQL.protocol41, 4);
  socket.write(request);
  return true;
};
