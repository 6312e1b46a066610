import { TIMES_FLOOR, type Row } from "./rows.js";
import { duration } from "./table.js";

const [WIDTH, LEFT, RIGHT, TOP, STEP] = [880, 250, 660, 76, 42];
const [INK, FAINT, GRID, BAR] = ["#1f2328", "#59636e", "#d8dee4", "#6aa5e8"];

function text(x: number, y: number, content: string, attributes = ""): string {
  return `<text x="${x}" y="${y}" ${attributes}>${content}</text>`;
}

function line(x1: number, y1: number, x2: number, y2: number, stroke: string, width: number): string {
  return `<path d="M${x1} ${y1}L${x2} ${y2}" stroke="${stroke}" stroke-width="${width}"/>`;
}

/** An SVG of the times that have a floor: a bar for the median, and a line for the spread. */
export function plot(all: readonly Row[]): string {
  const rows = all.filter(({ unit }) => unit === TIMES_FLOOR);
  const end = Math.ceil(Math.max(2, ...rows.map(({ most }) => most)) * 2 + 0.1) / 2;
  const x = (ratio: number): number => Math.round(LEFT + ((RIGHT - LEFT) * ratio) / end);
  const bottom = TOP + rows.length * STEP;
  const height = bottom + 40;

  const ticks = Array.from({ length: end * 2 + 1 }, (_, index) => index / 2).flatMap((ratio) => [
    line(x(ratio), TOP, x(ratio), bottom, ratio === 1 ? FAINT : GRID, 1),
    text(x(ratio), bottom + 20, ratio === 1 ? "floor" : `${ratio} ×`, `text-anchor="middle" fill="${FAINT}"`),
  ]);
  const bars = rows.flatMap(({ label, value, least, most, oursMs, againstMs }, index) => {
    const y = TOP + (index + 0.5) * STEP;
    return [
      text(LEFT - 12, y + 4, label, 'text-anchor="end"'),
      line(LEFT, y, x(value), y, BAR, 20),
      line(x(least), y, x(most), y, INK, 2),
      text(RIGHT + 14, y + 4, `${value.toFixed(2)} ×`, 'font-weight="bold"'),
      text(RIGHT + 68, y + 4, `${duration(oursMs!)} / ${duration(againstMs!)}`, `fill="${FAINT}"`),
    ];
  });
  const legend = "Shorter is better. Bar: the median pair. Black line: all pairs.";
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${height}" font-family="sans-serif" font-size="13" fill="${INK}">`,
    `<rect width="${WIDTH}" height="${height}" fill="#fff"/>`,
    text(
      20,
      30,
      "svcbind's time, against a client that makes only the necessary writes",
      'font-size="16" font-weight="bold"',
    ),
    text(20, 52, legend, `fill="${FAINT}"`),
    ...ticks,
    ...bars,
    "</svg>\n",
  ].join("\n");
}
