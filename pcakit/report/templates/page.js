for (const chart of document.querySelectorAll(".chart")) {
  const figures = JSON.parse(chart.nextElementSibling.textContent);
  const menu = chart.parentElement.querySelector("select");
  // The buttons are listed one by one, so that none which sends data elsewhere can appear.
  const modeBarButtons = [["toImage", "zoom2d", "pan2d", "resetScale2d"]];
  const draw = () => {
    const { data, layout } = structuredClone(figures[menu?.selectedIndex ?? 0]);
    // On a touch screen a drag must scroll the page.
    if (matchMedia("(pointer: coarse)").matches) layout.dragmode = false;
    Plotly.newPlot(chart, data, layout, { responsive: true, displaylogo: false, modeBarButtons }).then(() => {
      chart.on("plotly_afterplot", () => placeLabels(chart));
      placeLabels(chart);
    });
  };
  menu?.addEventListener("change", draw);
  draw();
}

for (const slider of document.querySelectorAll(".slider")) {
  const input = slider.querySelector("input");
  const stops = [...slider.querySelectorAll(".stop")];
  const show = () => {
    stops.forEach((stop, index) => (stop.hidden = index !== input.valueAsNumber));
    if (stops.length) slider.querySelector("output").textContent = stops[input.value].dataset.label;
    else slider.style.setProperty("--hidden", `${100 - input.value}%`);
  };
  input.addEventListener("input", show);
  show();
}

// A table that is too wide for the screen shows each row as a paragraph of labelled cells.
const fitTables = () => {
  for (const frame of document.querySelectorAll(".scroll")) {
    frame.classList.remove("stacked");
    frame.classList.toggle("stacked", frame.scrollWidth > frame.clientWidth);
  }
};
addEventListener("resize", fitTables);
fitTables();

// Paper has its own width, and printing sends no resize event.
matchMedia("print").addEventListener("change", () => {
  fitTables();
  document.querySelectorAll(".chart").forEach((chart) => Plotly.relayout(chart, { autosize: true }));
});
