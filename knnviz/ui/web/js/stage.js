// Shows the parts that Python renders: one piece of HTML, and the layers of the plots inside it.
import { morph } from "./morph.js";
import { Chart } from "./chart.js";
import { decodeImages } from "./painter.js";
import { Plot } from "./plot.js";

export class Stage {
  constructor(root) {
    Object.assign(this, { root, plots: new Map(), charts: new Map(), placed: [], scale: 1, parts: {}, theme: {} });
    this.readTheme();
    root.addEventListener("pointerover", (event) => this.highlight(event.target));
    root.addEventListener("focusin", (event) => this.highlight(event.target));
    root.addEventListener("transitionend", ({ target }) => target === root && this.readTheme());
    document.fonts.ready.then(() => this.readTheme());
  }

  // What a live stage overrides.
  adopt(_plot) {}
  resized() {}
  painted() {}
  isSending(_action) {
    return false;
  }

  get drawings() {
    return [...this.plots.values(), ...this.charts.values()];
  }

  readTheme() {
    const style = getComputedStyle(this.root);
    for (const name of ["ink", "paper", "accent"]) this.theme[name] = style.getPropertyValue(`--${name}`).trim();
    this.theme.font = style.fontFamily;
    for (const drawing of this.drawings) drawing.redraw();
  }

  show({ html, ...layers }) {
    Object.assign(this.parts, layers);
    Object.values(layers).filter(Array.isArray).forEach(decodeImages); // meanwhile, so that they make the same frame
    if (html !== undefined) {
      for (const notice of this.placed.splice(0)) notice.remove();
      morph(this.root, html, (input) => this.mayOverwrite(input));
      this.theme.shapes ??= JSON.parse(this.root.querySelector("[data-shapes]").dataset.shapes);
      this.find(this.plots, "plot", Plot);
      this.find(this.charts, "chart", Chart);
      this.placeNotices();
    }
    for (const drawing of this.drawings) this.feed(drawing, layers);
    this.paintSoon();
  }

  // Not while the user is at it, or while Python has yet to hear of it.
  mayOverwrite(input) {
    const isTyping = input === document.activeElement && input.dataset.typing !== undefined;
    return !isTyping && !this.isSending("set") && !this.isSending("control") && !input.matches(":active");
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

  // Gives each element with this data attribute its Plot or Chart, and lets go of those that have left the page.
  find(known, attribute, Drawing) {
    for (const [name, drawing] of known) {
      if (this.root.contains(drawing.element)) continue;
      drawing.dispose();
      known.delete(name);
      this.resized();
    }
    for (const element of this.root.querySelectorAll(`[data-${attribute}]`)) {
      if (known.has(element.dataset[attribute])) continue;
      const drawing = new Drawing(element, this);
      known.set(drawing.name, drawing);
      this.feed(drawing, this.parts);
      if (Drawing === Plot) this.adopt(drawing);
    }
  }

  // A refusal stands beside its control, where that is in a part of the page that has room for it.
  placeNotices() {
    for (const notice of this.root.querySelectorAll("#notices > [data-beside]")) {
      const control = notice.dataset.beside && this.root.querySelector(`[data-explains] #${CSS.escape(notice.dataset.beside)}`);
      if (control && !control.closest("details:not([open])")) {
        const cell = control.closest(".roles td:nth-child(2)")?.nextElementSibling;
        if (cell) cell.append(notice);
        else (control.closest(".table-input")?.lastElementChild ?? control.closest("label") ?? control).after(notice);
        this.placed.push(notice);
      }
      if (notice.textContent !== this.lastNotice) notice.scrollIntoView({ block: "nearest" });
      this.lastNotice = notice.textContent;
    }
    if (!this.root.querySelector("[data-beside]")) this.lastNotice = null;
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
