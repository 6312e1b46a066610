import { readFileSync } from "node:fs";
import http from "node:http";
import https from "node:https";

const { port, upstream, login, pair } = JSON.parse(readFileSync(process.argv[2], "utf8"));

function guard(request, response) {
  const { method, url: path, headers } = request;
  if (headers.authorization !== `Basic ${Buffer.from(login).toString("base64")}`) {
    response.writeHead(401, { "www-authenticate": 'Basic realm="OpenSearch Security"' }).end("Unauthorized");
    return;
  }
  const forwarded = http.request({ host: "127.0.0.1", port: upstream, method, path, headers }, (answer) =>
    answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
  );
  request.pipe(forwarded.on("error", () => response.destroy()));
}

const pem = pair && readFileSync(pair);
const server = pem ? https.createServer({ cert: pem, key: pem }, guard) : http.createServer(guard);
server.listen(port, "127.0.0.1", () => console.log("listening"));
