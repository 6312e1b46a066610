import { NotReady, type KubeObject } from "@svcbind/mapper-sdk";
import { Absence } from "./absence.js";
import { compileChoice } from "./choice.js";
import type { Pass } from "./pass.js";
import type { Variable } from "./spec.js";
import { transform } from "./transform.js";

/** Gives any JSON value, or an Absence. */
type Reading = (object: KubeObject) => unknown;

/** The result defines the variable in the scope, unless an earlier item of that name has given it a value. */
export function compileVariable(variable: Variable, pass: Pass): () => Promise<void> {
  const { service, scope, paths, sources } = pass;
  const { name, transform: edits } = variable;
  const owner = `variable ${JSON.stringify(name)}`;
  sources.check(owner, variable.source);
  const applies = paths.guard(owner, variable);
  const readFrom = compileReading(variable, owner, pass);

  return async () => {
    if (scope.has(name) || !applies(service)) return;
    const object = await sources.get(variable.source);
    const found = object instanceof Absence ? object : readFrom(object);
    const value =
      edits && !(found instanceof Absence)
        ? transform(paths.print(owner, found), edits, (length) => paths.charge(owner, length))
        : found;
    // Operators written in Go often store an empty string for a field that is not set.
    const isEmpty = value === undefined || value === "";
    scope.set(
      name,
      isEmpty ? new Absence("ValueNotFound", `${owner} is empty`, "wait for it to be set") : value,
    );
  };
}

function compileReading({ name, path, value, choose, fail }: Variable, owner: string, pass: Pass): Reading {
  const { service, scope, paths } = pass;
  if (choose) {
    const chooseIn = compileChoice(name, choose, owner, pass);
    return (object) => {
      const chosen = chooseIn(object);
      if (chosen instanceof Absence) return chosen;
      if (choose.item !== undefined && chosen.item) scope.set(choose.item, chosen.item);
      return chosen.name;
    };
  }
  if (fail !== undefined) {
    const messageIn = paths.template(owner, "fail", fail);
    return () => {
      const message = messageIn(service);
      if (message instanceof Absence) throw message.toError(owner);
      pass.markPublic(message);
      throw new NotReady("ServiceUnsupported", message);
    };
  }
  if (path === undefined) return () => value;

  const textIn = paths.path(owner, path);
  if (path.includes("{")) return textIn;
  const matchesIn = paths.query(owner, "path", path);
  return (object) => {
    const [match, ...more] = matchesIn(paths.visible(object));
    return match == null || more.length > 0 ? textIn(object) : match;
  };
}
