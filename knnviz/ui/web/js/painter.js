// Draws the marks of knnviz/figures/marks.py on a canvas.

const outlines = new Map();

export class Painter {
  // `box` is where `view`, ((left, right), (bottom, top)) in the data's units, lies in pixels.
  constructor(context, theme, box, view) {
    Object.assign(this, { context, theme, box, view });
    this.taken = []; // rectangles that optional labels keep out of
    this.zoom = 1; // of marker sizes
  }

  x(value) {
    const [left, right] = this.view[0];
    return this.box.x + ((value - left) / (right - left)) * this.box.width;
  }

  y(value) {
    const [bottom, top] = this.view[1];
    return this.box.y + ((top - value) / (top - bottom)) * this.box.height;
  }

  colour(name) {
    return this.theme[name] ?? name;
  }

  paint(marks, opacity = 1) {
    const { context, box } = this;
    context.save();
    context.beginPath();
    context.rect(box.x, box.y, box.width, box.height);
    context.clip();
    this.opacity = opacity;
    for (const mark of marks) {
      context.save();
      this[`paint${mark.type}`]?.(mark);
      context.restore();
    }
    context.restore();
  }

  // Calls `draw` for each visible position of a mark, with its opacity set.
  each(mark, draw) {
    const { box } = this;
    mark.at.forEach(([valueX, valueY], index) => {
      const [x, y] = [this.x(valueX), this.y(valueY)];
      if (x < box.x - 20 || x > box.x + box.width + 20 || y < box.y - 20 || y > box.y + box.height + 20) return;
      this.context.globalAlpha = this.opacity * (mark.opacity?.[index] ?? mark.opacity ?? 1);
      draw(x, y, index);
    });
  }

  marker(x, y, shape, radius, colour, hollow = false, width = 0.8) {
    const { context } = this;
    if (!outlines.has(shape)) outlines.set(shape, new Path2D(this.theme.shapes[shape]));
    context.save();
    context.transform(radius, 0, 0, radius, x, y);
    context.lineJoin = "round";
    context.lineWidth = (hollow ? width : 2 * width) / radius;
    context.strokeStyle = hollow ? this.colour(colour) : this.theme.paper;
    context.fillStyle = this.colour(colour);
    if (hollow || radius > 3.2) context.stroke(outlines.get(shape));
    if (!hollow) context.fill(outlines.get(shape));
    context.restore();
  }

  text(text, x, y, { size = 13, align = "center", colour = "ink", bold = false, halo = false } = {}) {
    const { context } = this;
    context.font = `${bold ? 600 : 400} ${Math.max(size, this.theme.smallest ?? 0)}px ${this.theme.font}`;
    Object.assign(context, { textAlign: align, textBaseline: "middle", fillStyle: this.colour(colour) });
    if (halo) {
      Object.assign(context, { strokeStyle: this.theme.paper, lineWidth: 3.5, lineJoin: "round" });
      context.strokeText(text, x, y);
    }
    context.fillText(text, x, y);
  }

  measure(text, size) {
    this.context.font = `${size}px ${this.theme.font}`;
    return this.context.measureText(text).width;
  }

  paintLines(mark) {
    const { context } = this;
    const path = new Path2D();
    for (const corners of mark.paths) {
      corners.forEach(([x, y], index) => path[index ? "lineTo" : "moveTo"](this.x(x), this.y(y)));
    }
    context.fillStyle = context.strokeStyle = this.colour(mark.colour);
    context.globalAlpha = this.opacity * mark.fill;
    if (mark.fill) context.fill(path);
    Object.assign(context, { globalAlpha: this.opacity * mark.opacity, lineWidth: mark.width, lineJoin: "round" });
    if (mark.dashed) context.setLineDash([7, 5]);
    if (mark.width) context.stroke(path);
  }

  paintDots(mark) {
    const radius = mark.radius * this.zoom;
    this.each(mark, (x, y, index) => {
      const colour = Array.isArray(mark.colour) ? mark.colour[index] : mark.colour;
      this.marker(x, y, mark.shape, radius, colour, mark.hollow, mark.width);
      if (this.zoom < 1) this.taken.push([x - radius, y - radius, x + radius, y + radius]); // or labels hide them
    });
  }

  paintPies(mark) {
    const { context } = this;
    const radius = mark.radius * this.zoom;
    this.each(mark, (x, y, index) => {
      let angle = -Math.PI / 2;
      mark.shares[index].forEach((share, slice) => {
        if (!share) return;
        context.beginPath();
        context.moveTo(x, y);
        context.arc(x, y, radius, angle, (angle += 2 * Math.PI * share));
        context.fillStyle = mark.colours[slice];
        context.fill();
      });
      if (this.zoom < 1) this.taken.push([x - radius, y - radius, x + radius, y + radius]); // or labels hide them
    });
  }

  paintLabels(mark) {
    this.each(mark, (anchorX, anchorY, index) => {
      const [text, x, y] = [mark.texts[index], anchorX + mark.offset[0], anchorY + mark.offset[1]];
      if (mark.optional) {
        const width = this.measure(text, mark.size);
        const left = x - width * { left: 0, center: 0.5, right: 1 }[mark.align];
        const room = [left, y - mark.size / 2, left + width, y + mark.size / 2];
        const overlaps = (other) => other[0] < room[2] && room[0] < other[2] && other[1] < room[3] && room[1] < other[3];
        if (this.taken.some(overlaps)) return;
        this.taken.push(room);
      }
      this.text(text, x, y, { ...mark, bold: !mark.optional, halo: mark.colour !== "paper" });
    });
  }

  paintImage({ image, bounds: [[left, right], [bottom, top]], smooth }) {
    Object.assign(this.context, { globalAlpha: this.opacity, imageSmoothingEnabled: smooth });
    const [x, y] = [this.x(left), this.y(top)];
    this.context.drawImage(image, x, y, this.x(right) - x, this.y(bottom) - y);
  }
}

// Once for each mark. An image element would wait for a frame to decode.
export function decodeImages(marks) {
  const decode = async (mark) => {
    const text = atob(mark.source.split(",")[1]);
    const bytes = new Uint8Array(text.length).map((_, at) => text.charCodeAt(at));
    mark.image = await createImageBitmap(new Blob([bytes]));
  };
  return Promise.all(marks.filter((mark) => mark.source).map((mark) => (mark.decoding ??= decode(mark))));
}
