// Shows the parts that Python renders: one piece of HTML, and the layers of the plots inside it.
import { morph } from "./morph.js";
import { Plot } from "./plot.js";

export class Stage {
  constructor(root) {
    Object.assign(this, { root, plots: new Map(), parts: {}, theme: {} });
    this.readTheme();
    root.addEventListener("pointerover", (event) => this.highlight(event.target));
    root.addEventListener("focusin", (event) => this.highlight(event.target));
    document.fonts.ready.then(() => this.readTheme());
  }

  // What a live stage overrides.
  adopt(_plot) {}
  resized() {}
  painted() {}
  isSending(_action) {
    return false;
  }

  readTheme() {
    const style = getComputedStyle(this.root);
    for (const name of ["ink", "paper", "accent"]) this.theme[name] = style.getPropertyValue(`--${name}`).trim();
    this.theme.font = style.fontFamily;
    for (const plot of this.plots.values()) plot.redraw(true);
  }

  show({ html, ...layers }) {
    Object.assign(this.parts, layers);
    if (html !== undefined) {
      const isTyping = (input) => input === document.activeElement && input.dataset.typing !== undefined;
      morph(this.root, html, (input) => !isTyping(input) && !this.isSending("set") && !input.matches(":active"));
      this.theme.shapes ??= JSON.parse(this.root.querySelector("[data-shapes]").dataset.shapes);
      this.findPlots();
    }
    for (const plot of this.plots.values()) this.feed(plot, layers);
    this.paintSoon();
  }

  forget() {
    this.parts = {};
    for (const plot of this.plots.values()) plot.clear();
  }

  feed(plot, parts) {
    for (const [name, value] of Object.entries(parts)) {
      const [owner, layer] = name.split(".");
      if (owner === plot.name) plot.receive(layer, value);
    }
  }

  findPlots() {
    for (const [name, plot] of this.plots) {
      if (plot.element.isConnected) continue;
      plot.observer.disconnect();
      this.plots.delete(name);
      this.resized();
    }
    for (const element of this.root.querySelectorAll("[data-plot]")) {
      if (this.plots.has(element.dataset.plot)) continue;
      const plot = new Plot(element, this);
      this.plots.set(plot.name, plot);
      this.feed(plot, this.parts);
      this.adopt(plot);
    }
  }

  // Pointing at a neighbour in the list marks it on the plot.
  highlight(target) {
    const at = target.closest("[data-at]")?.dataset.at;
    if (at === this.highlighted) return;
    this.highlighted = at;
    this.plots.get("main")?.highlight(at && JSON.parse(at));
  }

  paintSoon() {
    this.nextFrame ??= requestAnimationFrame(() => {
      this.nextFrame = null;
      for (const plot of this.plots.values()) plot.paint();
      this.painted();
    });
  }
}
