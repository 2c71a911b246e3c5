// One view of the notebook's widget: a shell around a live stage, wired to the kernel.
import { LiveStage } from "../../ui/web/js/live.js";
import { Shell } from "../../ui/web/js/shell.js";

const PIECE = 2 ** 20; // bytes; Jupyter's server hangs up on a message of over 10 MB, as an upload may be
const FOLD_UNDER = 925; // pixels, under which the sidebar would push the answer below the picture
const LOW_UNDER = 520; // pixels of height
const SILENCE = 5000; // ms
const NUDGE = 10; // ms
const UNANSWERED = "Python does not answer. Wait for the running cell, or run this one again if the kernel has restarted.";

// The address, the history and the storage are the notebook's. The kernel keeps the work.
const NO_ADDRESS = { kept: {}, greet() {}, keep() {}, follow() {}, moved() {}, write() {} };

class NotebookView {
  constructor(model, parent) {
    Object.assign(this, { model, view: `${Math.random()}`, page: "explore", address: NO_ADDRESS });
    this.keyboard = this.frame = parent.appendChild(Object.assign(document.createElement("div"), { className: "knn-notebook", tabIndex: -1 }));
    this.stage = new LiveStage(this);
    this.shell = new Shell(this.frame, this.stage, FOLD_UNDER);
    this.keepToItself();
    this.presentOnTop();
    this.observers = [new MutationObserver(this.dress), new ResizeObserver(this.dress)]; // it may not be on the page yet
    this.observers[0].observe(document.body, { attributeFilter: ["data-jp-theme-light"] });
    this.observers[1].observe(this.frame);
    model.on("change:height", this.dress);
    model.on("msg:custom", this.receive);
    this.dress();
    this.stage.wire.connect((text) => this.post(text));
  }

  post(text) {
    const bytes = new TextEncoder().encode(text);
    for (let start = 0; start < bytes.length; start += PIECE) {
      this.tell({ more: start + PIECE < bytes.length }, [bytes.slice(start, start + PIECE).buffer]);
    }
    this.silence ??= setTimeout(() => this.stage.setOffline(UNANSWERED), SILENCE);
    // Jupyter's server holds the reply back until its "busy" is acknowledged, which takes 40 ms if nothing else is sent.
    const { flying } = this.stage.wire;
    setTimeout(() => this.stage.wire.flying === flying && this.tell({}), NUDGE);
  }

  tell(content, buffers) {
    try {
      this.model.send({ view: this.view, ...content }, undefined, buffers);
    } catch {
      this.stage.setOffline(UNANSWERED); // the kernel has gone
    }
  }

  // Every view hears every reply.
  receive = ({ view, reply, changed }) => {
    if (view !== this.view) return changed && this.stage.send();
    this.silence = clearTimeout(this.silence);
    this.stage.setOffline(null);
    const hasFocus = () => this.frame.matches(":focus-within");
    const hadFocus = hasFocus();
    this.stage.wire.receive(reply);
    if (hadFocus && !hasFocus()) this.frame.focus({ preventScroll: true }); // the control has gone, but the keys stay ours
  };

  go(page) {
    this.stage.turnTo(page);
  }

  heard() {
    for (const radio of this.frame.querySelectorAll("[type=radio][data-do]")) radio.name = this.view; // a name spans the page
  }

  dress = () => {
    const theme = { true: "light", false: "dark" }[document.body.dataset.jpThemeLight];
    if (theme) this.shell.element.dataset.theme = theme;
    this.frame.style.setProperty("--height", `${this.model.get("height")}px`);
    this.frame.classList.toggle("low", this.model.get("height") < LOW_UNDER);
    this.stage.readTheme();
  };

  keepToItself() {
    const { frame } = this;
    frame.dataset.lmSuppressShortcuts = true;
    frame.addEventListener("keydown", (event) => {
      event.stopPropagation();
      if (!(event.ctrlKey || event.metaKey) || event.key.toLowerCase() !== "s") return;
      event.preventDefault();
      frame.parentElement.dispatchEvent(new KeyboardEvent("keydown", event)); // saving is the notebook's
    });
    // The wheel scrolls the notebook until the widget has the focus.
    frame.addEventListener("wheel", (event) => frame.matches(":focus-within") || event.stopPropagation(), { capture: true, passive: true });
    frame.addEventListener("click", (event) => { // another widget has the same ids
      const id = event.target.closest("label")?.htmlFor;
      if (!id) return;
      event.preventDefault();
      frame.querySelector(`#${CSS.escape(id)}`).focus();
    });
  }

  // A notebook's panels confine whatever is fixed, but not a popover.
  presentOnTop() {
    const { stage, frame, shell: { element } } = this;
    const { present } = stage;
    stage.present = (on) => {
      element.popover = on ? "manual" : null;
      if (on) element.togglePopover(true);
      present(on);
      if (on) frame.focus({ preventScroll: true });
    };
  }

  leave() {
    this.stage.play(false);
    this.stage.wire.connect(null);
    for (const observer of this.observers) observer.disconnect();
    for (const drawing of this.stage.drawings) drawing.dispose();
    this.model.off("change:height", this.dress);
    this.model.off("msg:custom", this.receive);
    this.tell({ left: true });
  }
}

export default {
  render({ model, el }) {
    const view = new NotebookView(model, el);
    return () => view.leave();
  },
};
