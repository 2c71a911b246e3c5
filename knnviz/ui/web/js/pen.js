// The drawing pad. It shows the pen's strokes at once and reports them, as places from (0, 0) to (1, 1).

const PEN_KEYS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const PEN_STEP = 0.07;

// A frame on another site may have no storage.
function keptStrokes(subject) {
  try {
    return JSON.parse(sessionStorage.getItem("knnviz-pen"))[subject] ?? [];
  } catch {
    return [];
  }
}

function keepStrokes(subject, strokes) {
  try {
    sessionStorage.setItem("knnviz-pen", JSON.stringify({ [subject]: strokes }));
  } catch {}
}

export class Pen {
  constructor(root, send) {
    Object.assign(this, { root, send, strokes: [], at: [0.29, 0.15], isDown: false, held: new Set(), pointer: null });
    const on = (type, act) => root.addEventListener(type, (event) => event.target.matches("[data-pad]") && act(event));
    on("pointerdown", (event) => {
      if (event.button || this.pointer !== null) return;
      event.target.setPointerCapture((this.pointer = event.pointerId));
      this.at = this.placeOf(event);
      this.lower();
    });
    on("pointermove", (event) => event.pointerId === this.pointer && this.moveTo(this.placeOf(event)));
    document.addEventListener("lostpointercapture", ({ pointerId }) => { // the document hears of it even if the pad has gone
      if (pointerId !== this.pointer) return;
      Object.assign(this, { pointer: null, isDown: false });
      send({ do: "lift" });
    }, true);
    on("keydown", (event) => this.press(event));
    on("keyup", (event) => this.held.delete(event.key));
    root.addEventListener("click", ({ target }) => target.closest("[data-wipe]") && this.wipe());
    on("focusin", () => this.paint());
    on("focusout", () => {
      this.held.clear();
      this.isDown = false;
      this.paint();
    });
  }

  get pad() {
    return this.root.querySelector("[data-pad]");
  }

  placeOf({ clientX, clientY }) {
    const { x, y, width, height } = this.pad.getBoundingClientRect();
    return [(clientX - x) / width, (clientY - y) / height];
  }

  press(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key in PEN_KEYS) {
      const steps = [...this.held.add(event.key)].map((key) => PEN_KEYS[key]);
      this.moveTo(this.at.map((place, axis) => steps.reduce((sum, step) => sum + PEN_STEP * step[axis], place)));
    } else if (event.key === " " || event.key === "Enter") {
      if (!this.isDown) this.lower();
      else this.isDown = false;
    } else if (event.key === "Delete" || event.key === "Backspace") this.wipe();
    else return;
    event.preventDefault();
    event.stopPropagation();
    this.paint();
  }

  lower() {
    this.isDown = true;
    this.strokes.push([]);
    this.moveTo(this.at);
  }

  moveTo(place) {
    this.at = place.map((share) => Math.round(Math.min(Math.max(share, 0), 1) * 1000) / 1000);
    if (!this.isDown) return;
    this.strokes.at(-1).push(this.at);
    this.report();
  }

  wipe() {
    Object.assign(this, { strokes: [], isDown: false });
    this.report();
  }

  report() {
    this.isAwaited = true;
    this.send({ do: "pen", strokes: this.strokes, is_moving: this.pointer !== null });
    this.paint();
  }

  // After each rendering: the strokes go when something else has changed the query, and return with their query.
  follow(isSending) {
    const subject = this.pad?.dataset.pad;
    if (subject !== this.subject && !this.isAwaited) Object.assign(this, { strokes: keptStrokes(subject), isDown: false });
    else if (this.isAwaited && !isSending) keepStrokes(subject, this.strokes);
    Object.assign(this, { subject, isAwaited: isSending });
    this.paint();
  }

  paint() {
    const { pad } = this;
    if (!pad) return;
    const context = pad.getContext("2d");
    pad.toggleAttribute("data-inked", this.strokes.length > 0);
    context.setTransform(pad.width, 0, 0, pad.height, 0, 0);
    context.clearRect(0, 0, 1, 1);
    Object.assign(context, { lineWidth: 0.06, lineCap: "round", lineJoin: "round", strokeStyle: "#181a26" });
    context.beginPath();
    for (const stroke of this.strokes) {
      context.moveTo(stroke[0][0] + 1e-4, stroke[0][1]); // so that a tap leaves a dot
      for (const place of stroke) context.lineTo(...place);
    }
    context.stroke();
    if (!pad.matches(":focus-visible") || this.pointer !== null) return;
    Object.assign(context, { lineWidth: 0.012, strokeStyle: "#c81e5a", fillStyle: "#c81e5a" });
    context.beginPath();
    context.arc(...this.at, 0.04, 0, 2 * Math.PI);
    context[this.isDown ? "fill" : "stroke"]();
  }
}
