import { isIPv6 } from "node:net";
import type { Bytes } from "../bytes.js";
import { Fault } from "../errors.js";
import { makeDict, type Value } from "../values.js";
import { PERCENT } from "./escaping.js";
import { fixed } from "./signature.js";

// Helm's urlParse is Go's net/url. Node's URL follows the browsers' standard, which rewrites hosts and paths.

function invalid(cause: string): Fault {
  return new Fault(`the argument of urlParse is not a URL: ${cause}`);
}

/** Undefined if a `%` is not followed by two hexadecimal digits. A `+` stays. */
function unescape(text: Bytes): Bytes | undefined {
  if (/%(?![\da-f]{2})/i.test(text)) return undefined;
  return text.replace(/%../g, (escape) => String.fromCharCode(parseInt(escape.slice(1), 16)));
}

function unescapePart(text: Bytes, part: string): Bytes {
  const plain = unescape(text);
  if (plain === undefined) throw invalid(`its ${part} has a % that starts no escape`);
  return plain;
}

function cut(text: Bytes, index: number): [before: Bytes, after?: Bytes] {
  return index < 0 ? [text] : [text.slice(0, index), text.slice(index + 1)];
}

/** Go escapes the user and the password anew, in its own way. */
function parseUserinfo(text: Bytes): Bytes {
  if (/[^\w.:~!$&'()*+,;=%@-]/.test(text))
    throw invalid("its user or password has a character that must be escaped");
  return cut(text, text.indexOf(":"))
    .map((part = "") =>
      unescapePart(part, "user or password").replace(
        /[^\w.~$&+,;=-]/g,
        (byte) => PERCENT[byte.charCodeAt(0)] ?? "",
      ),
    )
    .join(":");
}

function parseHost(text: Bytes, scheme: Bytes): { host: Bytes; hostname: Bytes } {
  if (/[^\w.~!$&'()*+,;=:[\]<>"%\x80-\xff-]|%(?!25)[0-7]/.test(text))
    throw invalid("its host has an invalid character");
  const host = unescapePart(text, "host");
  if (host.includes("[")) {
    const [, hostname = "", address = ""] = /^\[(([^%\]]*)(?:%[^[]+)?)\](?::\d*)?$/.exec(host) ?? [];
    if (!isIPv6(address))
      throw invalid("its host has brackets, and is not an IPv6 address with an optional port");
    return { host, hostname };
  }
  // Databases list several hosts, each with a port. Go allows that outside HTTP.
  const [hostname, port = ""] = cut(
    host,
    /^https?$/.test(scheme) ? host.indexOf(":") : host.lastIndexOf(":"),
  );
  if (/\D/.test(port))
    throw invalid("its port is not a number, or its password has a / ? or # that is not escaped");
  return { host, hostname };
}

function parseUrl(text: Bytes): Record<string, Bytes> {
  const [address, fragment = ""] = cut(text, text.indexOf("#"));
  if (/[^ -~\x80-\xff]/.test(address))
    throw invalid("it has a line break or another control character; use trim");
  const scheme = /^[a-z][a-z\d+.-]*(?=:)/i.exec(address)?.[0].toLowerCase() ?? "";
  const afterScheme = address.slice(scheme ? scheme.length + 1 : 0);
  const [rest, query = ""] = cut(afterScheme, afterScheme.indexOf("?"));
  const url = {
    scheme,
    query,
    fragment: unescapePart(fragment, "fragment"),
    userinfo: "",
    host: "",
    hostname: "",
    path: "",
    opaque: "",
  };
  if (scheme && !rest.startsWith("/")) return { ...url, opaque: rest };
  if (/^[^/:]*:/.test(rest)) throw invalid("it has no valid scheme before its first colon");

  const [start, authority] = (scheme || !rest.startsWith("///") ? /^\/\/([^/]*)/.exec(rest) : null) ?? [""];
  const path = unescapePart(rest.slice(start.length), "path");
  if (authority === undefined) return { ...url, path };
  const at = authority.lastIndexOf("@");
  const userinfo = parseUserinfo(authority.slice(0, Math.max(at, 0)));
  return { ...url, ...parseHost(authority.slice(at + 1), scheme), userinfo, path };
}

/** Parts that Helm lacks, and that authors ask for all the same. The port is nil where there are several. */
function furtherParts({ host = "", userinfo = "" }: Record<string, Bytes>): Map<Bytes, Value> {
  const [username, password = ""] = cut(userinfo, userinfo.indexOf(":"));
  return new Map([
    ["port", host.includes(",") ? null : (/:(\d*)$/.exec(host)?.[1] ?? "")],
    ["username", unescapePart(username, "user")],
    ["password", unescapePart(password, "password")],
  ]);
}

export const urlFunctions = {
  urlParse: fixed(["string"], ([text], { budget }) => {
    budget.spend(60 + 3 * text.length);
    const url = parseUrl(text);
    return makeDict(Object.entries(url), budget, "interface {}", "URL", furtherParts(url));
  }),
  uriunescape: fixed(["string"], ([text], { budget }) => {
    budget.spend(5 + 2 * text.length);
    const plain = unescape(text);
    if (plain === undefined) throw new Fault("the argument of uriunescape has a % that starts no escape");
    return plain;
  }),
};
