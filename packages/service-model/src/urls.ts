import { addressOf } from "./endpoints.js";
import { usesTls, type Endpoint, type Facts, type UrlOptions } from "./facts.js";

/** Escapes all but the unreserved characters of RFC 3986, so that a shell or a lax parser takes it too. */
export function escape(text: string): string {
  return encodeURIComponent(text).replaceAll(
    /[!'()*]/g,
    (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`,
  );
}

/** `user:password@`, or as much of it as there is. */
export function loginOf({ username = "", password }: Facts): string {
  const login = `${escape(username)}${password === undefined ? "" : `:${escape(password)}`}`;
  return login && `${login}@`;
}

/** `?a=1&b=2` of the options that have a value. Paths stay readable, as a query allows. */
export function queryOf(own: Record<string, string | undefined | false>, further: UrlOptions = []): string {
  const options = Object.entries(own).filter((option): option is [string, string] => Boolean(option[1]));
  const pairs = [...options, ...further.filter(([name]) => !own[name])].map(
    ([name, value]) => `${escape(name)}=${escape(value).replaceAll("%2F", "/").replaceAll("%3A", ":")}`,
  );
  return pairs.length > 0 ? `?${pairs.join("&")}` : "";
}

export function webUrlOf(facts: Facts, endpoint: Endpoint): string {
  return `${usesTls(facts) ? "https" : "http"}://${addressOf(endpoint)}`;
}
