// Reports the pointer and the keys on a plot. Zoom and pan show at once; Python then redraws for the new view.

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
const ZOOM_KEYS = { "+": 0.6, "=": 0.6, "-": 1 / 0.6 };

export function zoomPlot(plot, factor, about, send) {
  const fixed = about ? [about.x, about.y] : plot.view.map(([low, high]) => (low + high) / 2);
  showView(plot, plot.view.map((bounds, axis) => bounds.map((end) => fixed[axis] + (end - fixed[axis]) * factor)), send);
}

function showView(plot, view, send) {
  if (view.some(([low, high]) => high - low <= 1e-10 * Math.abs(high) + 1e-300 || high - low > 1e99)) return;
  plot.setView(view);
  send({ do: "view", view: view.flat() });
}

function panPlot(plot, right, down, send) {
  const shares = [-right / plot.box.width, down / plot.box.height];
  showView(plot, plot.view.map(([low, high], axis) => [low, high].map((end) => end + shares[axis] * (high - low))), send);
}

export function followGestures(plot, send, onHover) {
  const { element } = plot;
  const pointers = new Map();
  const can = (ability) => plot.view && element.dataset.can?.split(" ").includes(ability);
  const report = (action, event) => {
    const { x, y } = plot.valueAt(event);
    send({ do: action, x, y });
  };
  let mode = null; // "point", "pan", or "tap": a finger that may yet be joined by a second

  element.addEventListener("pointerdown", (event) => {
    if (!can("point") || !plot.valueAt(event).inside || event.button > 1) return;
    const inset = plot.onInset(event);
    if (inset) return inset.closes && send({ do: "set", keys: { inset: "0" } });
    element.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, event);
    onHover(null);
    const pans = can("zoom") && (event.shiftKey || event.button === 1 || pointers.size > 1);
    mode = pans ? "pan" : event.pointerType === "touch" ? "tap" : "point";
    if (mode === "point") report("press", event);
  });

  element.addEventListener("pointermove", (event) => {
    const last = pointers.get(event.pointerId);
    if (!last) {
      const inset = plot.onInset(event);
      plot.canvases.at(-1).style.cursor = inset ? (inset.closes ? "pointer" : "default") : "";
      return can("hover") && onHover(inset ? null : plot.rowAt(plot.valueAt(event)));
    }
    const [right, down] = [event.clientX - last.clientX, event.clientY - last.clientY];
    if (mode === "tap") {
      const mayScroll = getComputedStyle(element).touchAction !== "none" && Math.abs(down) > Math.abs(right);
      if (Math.hypot(right, down) < 6 || mayScroll) return;
      mode = "point";
      report("press", last);
    }
    pointers.set(event.pointerId, event);
    if (mode === "point") return report("drag", event);
    const other = [...pointers.values()].find((pointer) => pointer !== event);
    if (!other) return panPlot(plot, right, down, send);
    const gap = (pointer) => Math.hypot(pointer.clientX - other.clientX, pointer.clientY - other.clientY) || 1;
    zoomPlot(plot, gap(last) / gap(event), plot.valueAt(other), send);
  });

  for (const type of ["pointerup", "pointercancel"]) {
    element.addEventListener(type, (event) => {
      if (!pointers.delete(event.pointerId)) return;
      if (mode === "tap" && type === "pointerup") report("press", event);
      send({ do: "release" });
    });
  }
  element.addEventListener("pointerleave", () => can("hover") && onHover(null));

  element.addEventListener(
    "wheel",
    (event) => {
      if (!can("zoom") || !plot.valueAt(event).inside) return;
      event.preventDefault();
      const pixels = event.deltaY * (event.deltaMode ? 30 : 1) * (event.ctrlKey ? 4 : 1);
      zoomPlot(plot, Math.exp(Math.min(Math.max(pixels, -300), 300) / 450), plot.valueAt(event), send);
    },
    { passive: false },
  );

  element.addEventListener("keydown", (event) => {
    if (!can("point") || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key in ARROWS) send({ do: "arrow", step: ARROWS[event.key], far: event.shiftKey });
    else if (event.key === "Enter") send({ do: "enter" });
    else if (event.key in ZOOM_KEYS && can("zoom")) zoomPlot(plot, ZOOM_KEYS[event.key], null, send);
    else if (event.key === "0" && can("zoom")) send({ do: "set", keys: { view: "" } });
    else return;
    event.preventDefault();
  });
}
