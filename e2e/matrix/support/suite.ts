import { afterAll, beforeAll, describe, test } from "vitest";
import { createAuthority, startServer, type Server } from "../../servers/index.js";
import type { Cluster } from "../../support/index.js";
import { APPLICATIONS, SERVICES, type Service, type ServiceName } from "./cells.js";
import {
  bindShop,
  entriesOf,
  expectLogin,
  expectRefusal,
  HOST,
  UNKNOWN_AUTHORITY,
  WRONG_NAME,
} from "./shop.js";

/** A test for each wanted pair of service and application, named "SERVICE APPLICATION". */
export function describeMatrix(
  cluster: Cluster,
  isWanted: (service: ServiceName, application: string) => boolean,
) {
  for (const [name, service] of Object.entries(SERVICES) as [ServiceName, Service][]) {
    const applications = Object.entries(APPLICATIONS).filter(
      ([key, { services }]) => services.includes(name) && isWanted(name, key),
    );
    if (applications.length === 0) continue;

    describe.for([name])("%s", () => {
      let server: Server;
      beforeAll(async () => {
        // Kafka sends its clients on to localhost.
        server = await startServer(service.server, {
          names: [HOST, "localhost"],
          byCertificate: service.byCertificate,
        });
        await service.prepare?.(server);
      }, 1_200_000);
      afterAll(() => server?.stop());

      test.concurrent.for(applications)("%s", { timeout: 1_800_000 }, async ([, application]) => {
        const image = await application.image(name);
        const entries = entriesOf(server, service.facts?.(server));
        const shop = await bindShop(cluster, entries, application.for);
        if (service.byCertificate && application.keyMode) await shop.setFileMode(application.keyMode);
        const attempt = async (changes: Record<string, string>) => {
          await shop.change(changes);
          return shop.run(image, entries.type === "mariadb" ? "mysql" : entries.type!);
        };

        expectLogin(await attempt({}));
        expectRefusal(await attempt({ "ca.crt": (await createAuthority()).cert }), UNKNOWN_AUTHORITY);
        const misnamed = await attempt({ host: "other.example.test" });
        if (application.trustsAnyName?.includes(name)) expectLogin(misnamed);
        else expectRefusal(misnamed, WRONG_NAME);
      });
    });
  }
}
