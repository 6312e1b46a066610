import { Fault } from "../errors.js";

/** A large library, which takes no memory until a template names a function that needs it. */
class Library<Module> {
  #module: Module | undefined;

  constructor(
    private readonly functionNames: RegExp,
    private readonly importModule: () => Promise<Module>,
  ) {}

  async loadFor(sources: readonly string[]): Promise<void> {
    if (this.#module || !sources.some((source) => this.functionNames.test(source))) return;
    this.#module = await this.importModule();
  }

  get module(): Module {
    if (!this.#module)
      throw new Fault("this function is not loaded; the program must await loadFunctions(source)");
    return this.#module;
  }
}

export const re2js = new Library(/regex[A-Z]/, () => import("re2js"));
export const yaml = new Library(/fromYaml/, () => import("./yaml-syntax.js"));

/** Loads what these templates need for `fromYaml` and regular expressions. Await it before rendering them. */
export async function loadFunctions(...sources: string[]): Promise<void> {
  await Promise.all([re2js.loadFor(sources), yaml.loadFor(sources)]);
}
