import fc from "fast-check";

const PIECES = [
  ..."0 1 7 9 _ . e E x o b + - : , # ' \" \\ | > & * ! % @ ? [ ] { } ~ = << --- ... y no null .inf 2001-01-01 __proto__ é 😀".split(
    " ",
  ),
  " ",
  "\n",
  "\t",
  "\r",
  "\0",
  "\x1b",
  "\x7f",
  "\x85",
  "\xa0",
  "\u2028",
  "\uFEFF",
];

/** Text made of what means something to YAML. */
export const awkwardText = fc.string({ unit: fc.constantFrom(...PIECES), maxLength: 6 });
