// A narrative's posts and reach over time, each on its own scale.

import { html, svg } from "./dom.js";
import { count, moment } from "./format.js";

const [WIDTH, HEIGHT] = [600, 100];

function curve(points, field, name) {
  const most = points.at(-1)[field];
  const x = (place) => ((WIDTH * place) / (points.length - 1)).toFixed(1);
  const y = (value) => (HEIGHT - (0.96 * HEIGHT * value) / Math.max(1, most)).toFixed(1);
  const steps = points.map((point, place) => `H${x(place)}V${y(point[field])}`).join("");
  const halfway = points.find((point) => 2 * point[field] >= most);
  const label = `${name} rose to ${most}, half of it by ${moment(halfway.time)}`;
  const hints = points.map((point, place) =>
    svg(
      "rect",
      { x: x(place - 0.5), width: x(1), height: HEIGHT },
      svg("title", {}, `${moment(point.time)}: ${point[field].toLocaleString("en")}`),
    ),
  );
  return html(
    "figure",
    { class: `curve ${field}` },
    html("figcaption", {}, name, html("b", {}, count(most))),
    svg(
      "svg",
      { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, preserveAspectRatio: "none", role: "img", "aria-label": label },
      svg("path", { class: "area", d: `M0 ${HEIGHT}${steps}V${HEIGHT}Z` }),
      svg("path", { class: "line", d: `M0 ${HEIGHT}${steps}` }),
      hints,
    ),
  );
}

export function spreadChart(points) {
  if (!points.length) return null;
  const ends = [points[0], points.at(-1)].map((point) => html("span", {}, moment(point.time)));
  return [curve(points, "posts", "Posts"), curve(points, "reach", "Reach"), html("p", { class: "ends muted" }, ends)];
}
