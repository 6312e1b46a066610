import type { Socket } from "node:net";
import { StageFailed, wrongProtocol } from "./failure.js";

/** Asks for TLS in a protocol that starts in plain text. Resolves to whether the server offers it. */
export type StartTls = (socket: Socket) => Promise<boolean>;

/** What the server sends, up to the point where it waits for the client. */
async function receive(socket: Socket, isWhole: (bytes: Buffer) => boolean): Promise<Buffer> {
  let bytes = Buffer.alloc(0);
  for await (const chunk of socket.iterator({ destroyOnReturn: false })) {
    bytes = Buffer.concat([bytes, chunk as Buffer]);
    if (isWhole(bytes)) return bytes;
  }
  const fix = "check the port, and that the server behind any proxy or mesh is up";
  throw new StageFailed("connection", "the other side closes the connection", fix);
}

const POSTGRESQL_SSL_REQUEST = Buffer.from([0, 0, 0, 8, 0x04, 0xd2, 0x16, 0x2f]);

export const startPostgresqlTls: StartTls = async (socket) => {
  socket.write(POSTGRESQL_SSL_REQUEST);
  const answer = (await receive(socket, () => true)).toString();
  if (answer !== "S" && answer !== "N") throw wrongProtocol("connection");
  return answer === "S";
};

const MYSQL = { header: 4, greeting: 10, error: 0xff, ssl: 0x800, protocol41: 0x200, longestGreeting: 1024 };

export const startMysqlTls: StartTls = async (socket) => {
  const packet = await receive(socket, (bytes) => {
    if (bytes.length < MYSQL.header) return false;
    const size = bytes.readUIntLE(0, 3);
    if (size < 3 || size > MYSQL.longestGreeting) throw wrongProtocol("connection");
    return bytes.length >= MYSQL.header + size;
  });
  const greeting = packet.subarray(MYSQL.header);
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
  if (greeting[0] !== MYSQL.greeting || capabilitiesAt + 2 > greeting.length)
    throw wrongProtocol("connection");
  if (!(greeting.readUInt16LE(capabilitiesAt) & MYSQL.ssl)) return false;
  const request = Buffer.alloc(36);
  request.set([32, 0, 0, 1]);
  request.writeUInt32LE(MYSQL.ssl | MYSQL.protocol41, 4);
  socket.write(request);
  return true;
};
