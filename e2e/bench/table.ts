import type { Row } from "./rows.js";

export const digits = (value: number): string => String(Number(value.toPrecision(3)));

export function duration(ms: number): string {
  return ms < 1000 ? `${digits(ms)} ms` : `${digits(ms / 1000)} s`;
}

function cellsOf({ label, unit, value, least, most, goal, oursMs, againstMs }: Row): string[] {
  return [
    label,
    `${digits(value)} ${unit}`.trim(),
    least === most ? "" : `${digits(least)} to ${digits(most)}`,
    goal === undefined ? "" : `${goal}, ${value <= goal ? "met" : "missed"}`,
    oursMs && againstMs ? `${duration(oursMs)} / ${duration(againstMs)}` : "",
  ];
}

/** In Markdown, which reads well in a terminal too. Each earlier release gets a column of its medians. */
export function formatTable(rows: readonly Row[], releases: ReadonlyMap<string, Row[]>): string {
  const header = ["Measure", "Median", "Spread", "Goal, at most", "Times", ...releases.keys()];
  const body = rows.map((row) => [
    ...cellsOf(row),
    ...[...releases.values()].map((others) => {
      const other = others.find(({ label }) => label === row.label);
      return other ? digits(other.value) : "";
    }),
  ]);
  const widths = header.map((_, column) =>
    Math.max(...[header, ...body].map((cells) => cells[column]!.length)),
  );
  return [header, widths.map((width) => "-".repeat(width)), ...body]
    .map((cells) => `| ${cells.map((cell, column) => cell.padEnd(widths[column]!)).join(" | ")} |`)
    .join("\n");
}
