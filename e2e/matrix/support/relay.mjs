// relay.mjs SOCKET PORT COMMAND...: runs the command, and meanwhile leads the port to the socket outside its network.
import { spawn } from "node:child_process";
import { connect, createServer } from "node:net";
import { pipeline } from "node:stream";

const [socket, port, command, ...args] = process.argv.slice(2);

createServer((client) => pipeline(client, connect(socket), client, () => {})).listen(port, "127.0.0.1", () =>
  spawn(command, args, { stdio: "inherit" }).on("exit", (code) => process.exit(code ?? 1)),
);
