// Plotly lets labels collide, and only the browser knows how large they are drawn.

const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;

// Moves to try, in order, for a label of a given width and height.
const nearTip = (w, h) => [0, 0.5, 1, 1.5, 2, 2.5, 3, 4].flatMap((step) => [[0, -step * h], [0, step * h]]);
const roundPoint = (w, h) => [[0, 0], [0, h + 9], [w / 2 + 6, h - 1], [-w / 2 - 6, h - 1]];
const besideRule = (w, h) => [[0, 0], [-w - 8, 0], [0, h], [-w - 8, h]];

function placeLabels(chart) {
  const frame = chart.querySelector(".nsewdrag")?.getBoundingClientRect();
  if (!frame) return;
  const kinds = [
    { selector: ".shape-label-text", moves: besideRule },
    { selector: ".annotation-text", moves: nearTip, slides: true },
    // A point's name that finds no room is still shown on hover.
    { selector: ".textpoint text", moves: roundPoint, optional: true },
  ];
  const labels = kinds.flatMap((kind) =>
    [...chart.querySelectorAll(kind.selector)].map((node) => ({ node, ...kind })),
  );
  for (const { node } of labels) node.style.translate = node.style.visibility = "";
  const boxes = labels.map(({ node }) => node.getBoundingClientRect());
  const taken = [];
  labels.forEach(({ node, moves, slides, optional }, index) => {
    const { x, y, width, height } = boxes[index];
    const inside = (box) => box.left >= frame.left - 10 && box.right <= frame.right + 1;
    const left = slides ? Math.max(frame.left, Math.min(x, frame.right - width)) : x;
    const place = moves(width, height)
      .map(([dx, dy]) => new DOMRect(left + dx, y + dy, width, height))
      .find((box) => inside(box) && !taken.some((other) => overlap(box, other)));
    if (place) node.style.translate = `${place.x - x}px ${place.y - y}px`;
    if (place || !optional) taken.push(place ?? boxes[index]);
    else node.style.visibility = "hidden";
  });
}
