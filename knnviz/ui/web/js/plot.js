// A plot: a frame and layers of marks on three canvases, so that a new query or new regions leave the rows as drawn.
import { Painter, decodeImages } from "./painter.js";
import { insideOf, paintFrame } from "./frame.js";
import { snapshot } from "./snapshot.js";

const STALE_AFTER = 150; // ms; a layer that is being remade fades when its successor takes longer
const [REGIONS, ROWS, QUERY] = [0, 1, 2]; // the canvases, from the lowest
const WITH_THE_ROWS = ["voronoi", "again", "bayes", "cuts", "points", "mistakes"];
const isImage = (mark) => mark.type === "Image";
const canvasesOf = (layer) => ({ regions: [REGIONS, QUERY], overlay: [QUERY] })[layer] ?? [ROWS];

export class Plot {
  constructor(element, stage) {
    Object.assign(this, { element, stage, name: element.dataset.plot, layers: {}, turns: {}, stale: new Set(), dirty: new Set() });
    this.canvases = [REGIONS, ROWS, QUERY].map(() => element.appendChild(document.createElement("canvas")));
    this.decoding = 0;
    element.plot = this; // for tests, which aim at values
    this.observer = new ResizeObserver(() => this.layOut());
    this.observer.observe(element);
    this.layOut();
  }

  layOut() {
    const { clientWidth: width, clientHeight: height } = this.element;
    const box = insideOf(this.painter(ROWS), this.frame, width, height);
    const fixed = this.stage.fixedSize; // a saved page cannot ask for another view, so it keeps the proportions
    if (fixed) {
      const scale = Math.min(box.width / fixed[0], box.height / fixed[1]);
      [box.width, box.height] = fixed.map((length) => length * scale);
    }
    const resized = box.width !== this.box?.width || box.height !== this.box?.height;
    this.box = box;
    for (const canvas of this.canvases) {
      const pixels = [width, height].map((length) => Math.round(length * this.density));
      if (canvas.width !== pixels[0] || canvas.height !== pixels[1]) [canvas.width, canvas.height] = pixels;
    }
    if (resized) this.stage.resized();
    this.redraw();
  }

  get density() {
    return devicePixelRatio * this.stage.scale;
  }

  // A pointer's position on the canvas, which the presenter view enlarges.
  pixelOf({ clientX, clientY }) {
    const page = this.element.getBoundingClientRect();
    return [(clientX - page.x) / this.stage.scale, (clientY - page.y) / this.stage.scale];
  }

  get busy() {
    return this.decoding > 0;
  }

  dispose() {
    this.observer.disconnect();
  }

  // `value` is null while Python is still making the layer.
  async receive(layer, value) {
    if (layer === "frame") return this.reframe(value);
    const turn = (this.turns[layer] = (this.turns[layer] ?? 0) + 1);
    if (value === null) {
      setTimeout(() => turn === this.turns[layer] && this.stale.add(layer) && this.redraw(canvasesOf(layer)), STALE_AFTER);
      return;
    }
    if (value.some((mark) => mark.source)) {
      this.decoding++;
      await decodeImages(value).finally(() => this.decoding--);
    }
    if (turn === this.turns[layer]) {
      this.layers[layer] = value;
      this.stale.delete(layer);
    }
    this.redraw(canvasesOf(layer));
  }

  reframe(frame) {
    if (!frame.view) return;
    const isNewSubject = this.frame && frame.subject !== this.frame.subject;
    this.frame = frame;
    if (isNewSubject) { // keep only the layers that are current
      this.clear();
      this.stage.feed(this, this.stage.parts);
    }
    if (!this.view || !this.stage.isSending("view")) this.view = frame.view;
    this.layOut();
  }

  clear() {
    for (const layer in this.turns) this.turns[layer]++;
    this.layers = {};
    this.redraw();
  }

  setView(view) {
    this.view = view;
    this.redraw();
  }

  highlight(position) {
    this.highlighted = position;
    this.redraw([QUERY]);
  }

  redraw(levels = [REGIONS, ROWS, QUERY]) {
    for (const level of levels) this.dirty.add(level);
    this.stage.paintSoon();
  }

  painter(level, box = this.box, view = this.view) {
    const painter = new Painter(this.canvases[level].getContext("2d"), this.stage.theme, box, view);
    if (this.frame?.axes && this.box?.width < 400) painter.zoom = 0.72; // on a phone
    return painter;
  }

  cleared(level) {
    const painter = this.painter(level);
    const { context } = painter;
    context.resetTransform();
    context.clearRect(0, 0, context.canvas.width, context.canvas.height);
    context.scale(this.density, this.density);
    Object.assign(context, { globalAlpha: 1, lineJoin: "miter" });
    return painter;
  }

  paint() {
    if (!this.frame) return;
    if (this.dirty.delete(REGIONS)) this.paintLayer(this.cleared(REGIONS), "regions", isImage);
    if (this.dirty.delete(ROWS)) this.paintRows(this.cleared(ROWS));
    if (this.dirty.delete(QUERY)) this.paintQuery(this.cleared(QUERY));
  }

  paintLayer(painter, layer, chosen = () => true) {
    painter.paint((this.layers[layer] ?? []).filter(chosen), this.stale.has(layer) ? 0.25 : 1);
  }

  paintRows(painter) {
    for (const layer of WITH_THE_ROWS) this.paintLayer(painter, layer);
    paintFrame(painter, this.frame);
  }

  paintQuery(painter) {
    this.paintLayer(painter, "regions", (mark) => !isImage(mark)); // a prediction curve or a key goes over the rows
    const halo = { type: "Dots", at: [this.highlighted], radius: 16, shape: "circle", colour: "accent", hollow: true, width: 4 };
    const marks = [...(this.layers.overlay ?? []), ...(this.highlighted ? [halo] : [])];
    const loupe = marks.find((mark) => mark.type === "Loupe");
    // With an inset, the counts are written there, where they have room.
    painter.paint(loupe ? marks.filter((mark) => mark.type !== "Labels") : marks);
    this.inset = loupe && this.paintLoupe(loupe, marks);
  }

  paintLoupe({ view, corners }, marks) {
    const { box } = this;
    const outer = this.painter(QUERY);
    const side = Math.min(230, (box.width < 400 ? 0.36 : 0.42) * Math.min(box.width, box.height));
    const [x, y] = [outer.x((view[0][0] + view[0][1]) / 2), outer.y((view[1][0] + view[1][1]) / 2)];
    const inset = corners
      .map(([right, top]) => ({
        x: box.x + (right ? box.width - side - 8 : 8),
        y: box.y + (top ? 8 : box.height - side - 8),
        width: side,
        height: side,
      }))
      .find((inset) => Math.max(Math.abs(inset.x + side / 2 - x), Math.abs(inset.y + side / 2 - y)) > side / 2 + 40);
    if (!inset) return null;
    const painter = this.painter(QUERY, inset, view);
    const { context, theme } = painter;
    Object.assign(context, { fillStyle: theme.paper, strokeStyle: theme.ink, lineWidth: 1 });
    context.fillRect(inset.x, inset.y, side, side);
    painter.paint((this.layers.points ?? []).filter((mark) => mark.type === "Dots" || mark.type === "Pies"), 0.45);
    painter.paint(marks);
    context.globalAlpha = 0.45;
    context.strokeRect(inset.x, inset.y, side, side);
    context.globalAlpha = 0.8;
    painter.text("close-up", inset.x + 6, inset.y + 11, { size: 12, align: "left", halo: true });
    if (!this.stage.fixedSize) painter.text("×", inset.x + side - 13, inset.y + 13, { size: 20, halo: true });
    context.globalAlpha = 1;
    return inset;
  }

  // Whether a pointer is on the close-up, and on its cross.
  onInset(event) {
    const [[left, top], { inset }] = [this.pixelOf(event), this];
    const [x, y] = [left - inset?.x, top - inset?.y];
    return x >= 0 && y >= 0 && x <= inset.width && y <= inset.height && { closes: x > inset.width - 30 && y < 30 };
  }

  // A pointer's position in the data's units, kept inside the plot.
  valueAt(event) {
    const { box, view } = this;
    const [left, top] = this.pixelOf(event);
    const shares = [(left - box.x) / box.width, 1 - (top - box.y) / box.height];
    const [x, y] = view.map(([low, high], axis) => low + Math.min(Math.max(shares[axis], 0), 1) * (high - low));
    return { x, y, inside: shares.every((share) => share >= 0 && share <= 1) };
  }

  // The drawn row under the pointer, if any.
  rowAt({ x, y }) {
    const painter = this.painter(ROWS);
    const [pointerX, pointerY] = [painter.x(x), painter.y(y)];
    let [found, least] = [null, 9];
    for (const mark of this.layers.points ?? []) {
      for (const at of mark.is_data || mark.type === "Pies" ? mark.at : []) {
        const gap = Math.hypot(painter.x(at[0]) - pointerX, painter.y(at[1]) - pointerY);
        if (gap < least) [found, least] = [at, gap];
      }
    }
    return found;
  }

  toBlob(caption) {
    return snapshot(this.element, this.stage.theme, caption, (context, width, height) => {
      const painter = new Painter(context, this.stage.theme, this.box, this.view);
      this.paintLayer(painter, "regions", isImage);
      this.paintRows(painter);
      context.drawImage(this.canvases[QUERY], 0, 0, width, height);
    });
  }
}
