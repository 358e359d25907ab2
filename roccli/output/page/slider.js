"use strict";
// Every value was worked out by roccli. This only shows those of the chosen stop.
for (const panel of document.querySelectorAll(".panel")) {
  const { fields, texts, places, unreachable } = JSON.parse(panel.querySelector("script").textContent);
  const slider = panel.querySelector("input");
  const move = (selector, attributes) => {
    for (const [name, value] of Object.entries(attributes)) panel.querySelector(selector).setAttribute(name, value);
  };
  const show = () => {
    // Stops run from calling no row positive to calling all; the slider runs with the scores.
    const stop = "reversed" in slider.dataset ? slider.max - slider.value : Number(slider.value);
    for (const element of panel.querySelectorAll("[data-field]")) {
      element.textContent = texts[stop][fields.indexOf(element.dataset.field)];
    }
    const [cut, rocX, rocY, prX, prY] = places[stop];
    move(".cut", { x1: cut, x2: cut });
    move(".on-roc", { cx: rocX, cy: rocY });
    move(".on-pr", { cx: prX, cy: prY ?? 0, r: prY === null ? 0 : 6 });
    panel.querySelector(".reproduce").hidden = stop === 0 && unreachable;
    slider.setAttribute("aria-valuetext", texts[stop][0]);
  };
  slider.addEventListener("input", show);
  show();
}
