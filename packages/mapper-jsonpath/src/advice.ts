/** What to do about something absent. */
export interface Advice {
  object: string;
  objectName: string;
  entry: string;
  value: string;
}

/** For the author of a JSONPath, who can change its spec. */
export const ADVICE_TO_AUTHOR: Advice = {
  object: "create it, correct the name, or set optional",
  objectName: "wait for it to be set, or correct its template",
  entry: "correct the key, or set optional",
  value: "wait for it to be set, correct the path, or set optional",
};

/** For the user of a recipe, who can change only the service, its Secrets and the parameters. */
export const ADVICE_TO_USER: Advice = {
  object: "wait for the operator to make it or, if it is one that you supply, create it",
  objectName: "correct the name in the service's spec or in the parameter that gives it",
  entry: "wait for the operator to write it or, if you supply that object, add the entry",
  value: "wait for the operator to publish it or, if it belongs in the spec, set it",
};
