import { readFileSync } from "node:fs";
import type { Agent } from "node:http";
import type { RequestOptions } from "node:https";
import type { ConnectionOptions } from "node:tls";
import { ConnectionError, messageOf } from "../errors.js";
import type { ExecCredential } from "./exec-plugin.js";
import type { Access, Impersonation } from "./kubeconfig.js";

export type Headers = Record<string, string | string[]>;

/** What proves who we are, and who the server is. */
export interface Credentials {
  headers: Headers;
  tls: Pick<ConnectionOptions, "ca" | "cert" | "key" | "servername" | "rejectUnauthorized">;
  /** A fresh agent, which leads through the proxy if there is one. */
  agent: Agent;
}

function impersonation(user: Impersonation | undefined): Headers {
  const extras = Object.entries(user?.["as-user-extra"] ?? {});
  return {
    ...(user?.as && { "impersonate-user": user.as }),
    ...(user?.["as-uid"] && { "impersonate-uid": user["as-uid"] }),
    ...(user?.["as-groups"].length && { "impersonate-group": user["as-groups"] }),
    ...Object.fromEntries(
      extras.map(([key, values]) => [`impersonate-extra-${encodeURIComponent(key)}`, values]),
    ),
  };
}

/** The credentials of one kubeconfig user, which files and plugins may rotate. */
export class CredentialSource {
  #fromPlugin: ExecCredential | undefined;

  constructor(private readonly access: Access) {}

  /** After a 401, a plugin is asked again even if what it gave has not expired. */
  forget(): void {
    this.#fromPlugin = undefined;
  }

  async read(): Promise<Credentials> {
    try {
      return await this.#read();
    } catch (error) {
      throw new ConnectionError(
        `cannot get credentials for ${this.access.server}: ${messageOf(error).trim()}`,
      );
    }
  }

  async #read(): Promise<Credentials> {
    const { library, entries } = this.access;
    const user = entries?.user;
    const plugin = await this.#askPlugin();
    const options: RequestOptions = plugin?.cert ? { cert: plugin.cert, key: plugin.key } : {};
    await library.applyToHTTPSOptions(options);

    const token = user?.tokenFile ? readFileSync(user.tokenFile, "utf8").trim() : plugin?.token;
    const basic = options.auth && `Basic ${Buffer.from(options.auth).toString("base64")}`;
    const authorization = token ? `Bearer ${token}` : ((options.headers as Headers).Authorization ?? basic);
    const { ca, cert, key, servername, rejectUnauthorized = true } = options;
    return {
      headers: { ...(authorization && { authorization }), ...impersonation(this.access.impersonation) },
      tls: { ca, cert, key, servername, rejectUnauthorized },
      agent: options.agent as Agent,
    };
  }

  async #askPlugin(): Promise<ExecCredential | undefined> {
    const { entries } = this.access;
    // As in kubectl, a token in the file makes the plugin needless.
    if (!entries?.user?.exec || entries.user.token || entries.user.tokenFile) return undefined;
    if (!this.#fromPlugin || this.#fromPlugin.expiresAt <= Date.now()) {
      const { runExecPlugin } = await import("./exec-plugin.js");
      this.#fromPlugin = await runExecPlugin(entries.user.exec, entries.cluster);
    }
    return this.#fromPlugin;
  }
}
