// The navigation and the sidebar around a live stage, for a host that has none of its own.
import { followControls } from "./controls.js";
import { morph } from "./morph.js";

const NARROW = 760; // pixels, under which the sidebar folds away

export class Shell {
  constructor(parent, stage, narrow = NARROW) {
    Object.assign(this, { stage, narrow });
    this.element = parent.appendChild(Object.assign(document.createElement("div"), { className: "knn-shell" }));
    this.chrome = this.element.appendChild(Object.assign(document.createElement("div"), { className: "knn-chrome knn-look" }));
    this.element.appendChild(document.createElement("main")).append(stage.root);
    followControls(stage, this.chrome);
    new ResizeObserver(() => this.fold()).observe(this.element);
    stage.readTheme();
  }

  // `html` is undefined while it has not changed.
  show(html = this.html) {
    const isSettled = !this.stage.isSending("control");
    if (html === this.html && !(isSettled && this.isBehind)) return;
    [this.html, this.isBehind] = [html, !isSettled];
    morph(this.chrome, html, (input) => this.stage.mayOverwrite(input));
    this.fold();
  }

  fold() {
    const [sidebar, isNarrow] = [this.chrome.querySelector(".sidebar"), this.element.clientWidth < this.narrow];
    if (!sidebar || isNarrow === this.isNarrow) return;
    this.element.classList.toggle("narrow", (this.isNarrow = isNarrow));
    sidebar.open = !isNarrow;
  }
}
