import { DATABASE, SECRETS } from "./operator.js";
import { refTo, type Slot } from "./slot.js";

const apiVersion = "mapping.service.binding/v1alpha2";

export const USUAL_ACCOUNT = "app";

/** In each broken form, a recipe that chose afresh would arrive at another account, or at none. */
const shared: Slot = {
  ...DATABASE,
  name: "db-shared",
  weight: 4,
  brokenOneIn: 2,
  sound: () => ({ spec: { users: [USUAL_ACCOUNT] } }),
  broken: (_, random) => ({ spec: { users: random.pick([[], ["other"], ["other", "another"]]) } }),
};

const recipe: Slot = {
  apiVersion,
  kind: "ClusterRecipe",
  name: "accounts",
  isClusterScoped: true,
  sound: (random) => ({
    spec: {
      service: { group: "example.com", kind: DATABASE.kind },
      onlyByName: true,
      parameters: [{ name: "user" }],
      steps: [
        {
          kind: "JSONPath",
          spec: {
            inherit: false,
            variables: [
              { name: "user", choose: { from: ".spec.users", fallbacks: ["root"], parameter: "user" } },
            ],
            sources: [{ id: "login", ...refTo(random.pick(SECRETS)) }],
            mappings: [
              { name: "username", path: ".variables.user" },
              { name: "password", source: "login", key: "password" },
            ],
          },
        },
      ],
    },
  }),
};

export const PINNED: Slot = {
  apiVersion,
  kind: "Recipe",
  name: "pinned",
  sound: () => ({ spec: { service: refTo(shared), recipe: recipe.name } }),
};

export const ACCOUNTS = [shared, recipe, PINNED];
