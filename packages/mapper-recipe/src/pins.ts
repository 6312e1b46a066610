import type { Memo } from "@svcbind/mapper-sdk";

/** What a Recipe has chosen, by the parameter that would name it. */
export type Choices = Readonly<Record<string, string>>;

/** What the choices were made for. */
export interface Request {
  /** The service's kind and name. */
  service: string;
  parameters: Readonly<Record<string, string>>;
}

const PREFIX = "recipe.";
const SERVICE = `${PREFIX}service`;
const GIVEN_USER = `${PREFIX}user`;
const CHOICE = `${PREFIX}choice.`;

/** A step marks a name that it read in a Secret, so that it stays out of the status. */
const FROM_SECRET = "secret:";

/** The database that the steps gave without choosing. It is kept apart, or a `choose` would look for it among its own. */
export const STATED_DATABASE = "stated:database";

export const parameterOf = (key: string): string => key.slice(key.indexOf(":") + 1);

export const publicChoices = (choices: Choices): Choices =>
  Object.fromEntries(
    Object.entries(choices).flatMap(([key, name]) =>
      key.startsWith(FROM_SECRET) ? [] : [[parameterOf(key), name]],
    ),
  );

export const hasPins = (memo: Memo): boolean => SERVICE in memo;

/** What a vendor's step has remembered. */
export const withoutPins = (memo: Memo): Memo =>
  Object.fromEntries(Object.entries(memo).filter(([key]) => !key.startsWith(PREFIX)));

/**
 * The choices that still bind. Only an edit that is about a choice releases it: another service releases all, and a
 * parameter its own. Another `user` also releases the database, which often is that user's.
 */
export function pinsIn(memo: Memo, { service, parameters }: Request): Choices {
  if (memo[SERVICE] !== service) return {};
  const pinnedUser = memo[`${CHOICE}user`] ?? memo[`${CHOICE}${FROM_SECRET}user`];
  const isOtherUser =
    parameters.user !== memo[GIVEN_USER] && (pinnedUser === undefined || parameters.user !== pinnedUser);
  return Object.fromEntries(
    Object.entries(memo).flatMap(([name, value]) => {
      const key = name.slice(CHOICE.length);
      const isReleased =
        Object.hasOwn(parameters, parameterOf(key)) || (isOtherUser && parameterOf(key) === "database");
      return name.startsWith(CHOICE) && !isReleased ? [[key, value]] : [];
    }),
  );
}

/** A choice that a parameter names needs no pin, and ends with the parameter. */
export function pinsFor(choices: Choices, { service, parameters }: Request): Memo {
  if (Object.keys(choices).length === 0) return {};
  const pins = Object.entries(choices).filter(([key]) => !Object.hasOwn(parameters, parameterOf(key)));
  return {
    [SERVICE]: service,
    ...(parameters.user !== undefined && { [GIVEN_USER]: parameters.user }),
    ...Object.fromEntries(pins.map(([key, name]) => [CHOICE + key, name])),
  };
}
