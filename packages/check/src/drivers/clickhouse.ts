import { databaseRefused, loginRejected, wrongProtocol } from "../login/failure.js";
import type { LogIn } from "./driver.js";
import { basicLogin, httpGet } from "./http.js";

// Newer servers give the last for everything.
const REJECTIONS = ["192", "193", "194", "195", "516"];
const NO_SUCH_DATABASE = ["81", "291", "497"];

/** Over HTTP, where the server makes a GET read-only. */
export const logIn: LogIn = async (request) => {
  const { database } = request.target;
  const query = new URLSearchParams({ query: "select version()", ...(database && { database }) });
  const { status, body } = await httpGet(request, `/?${query.toString()}`, basicLogin(request.target));
  if (status === 200) {
    if (!/^\d[\w.-]*\n$/.test(body)) throw wrongProtocol("login");
    return { version: body.trim() };
  }
  const code = /^Code: (\d+)/.exec(body)?.[1] ?? "";
  if (REJECTIONS.includes(code)) throw loginRejected(`code ${code}`);
  if (NO_SUCH_DATABASE.includes(code)) throw databaseRefused("database", `code ${code}`);
  throw new Error(`HTTP ${status}`);
};
