// The Streamlit component: a stage that is wired to Python. It outlives Streamlit's reruns and changes of page.
import { Stage } from "./stage.js";
import { Wire } from "./wire.js";
import { followGestures } from "./gestures.js";
import { followControls, reportControl, saveFile } from "./controls.js";

const ADDRESS_PAUSE = 350; // ms; browsers limit how often the address may change
const PLAY_PAUSE = 380;

class LiveStage extends Stage {
  constructor(token, page) {
    super(Object.assign(document.createElement("div"), { className: "knn" }));
    Object.assign(this, { token, page, addressWritten: -ADDRESS_PAUSE });
    const base = location.pathname.replace(new RegExp(`(/${page})?/?$`), "/");
    const address = `${location.origin.replace("http", "ws")}${base}_knnviz/stage`;
    this.wire = new Wire(address, token, () => this.describe(), (news) => this.receive(news));
    this.send = (action) => {
      if (action?.do === "release" && !this.isGripping && !this.wire.isSending("press")) return;
      this.root.dataset.busy = true;
      this.wire.send(action);
      this.root.classList.toggle("preparing", this.wire.isSending("download"));
    };
    followControls(this);
  }

  describe() {
    const sizes = [...this.plots].map(([name, { box }]) => [name, [box.width, box.height]]);
    return { page: this.page, sizes: Object.fromEntries(sizes) };
  }

  receive({ parts: { link, ...parts }, page, afresh, busy, gripping, rerun, download }) {
    [this.isWorking, this.isGripping] = [busy, gripping];
    this.wire.flush(); // Python works on the next move while this one is drawn
    if (page !== this.page) return;
    if (afresh) this.forget();
    this.link = link ?? this.link;
    this.show(parts);
    this.root.classList.toggle("preparing", this.wire.isSending("download"));
    if (download) saveFile(download[0], new Blob([download[1]]));
    if (rerun) this.askForRerun();
  }

  painted() {
    if (this.link && location.search !== `?${this.link}`) {
      const pause = Math.max(this.addressWritten + ADDRESS_PAUSE - performance.now(), 0);
      this.addressTimer ??= setTimeout(() => this.writeAddress(), pause);
    }
    if (!this.wire.isIdle || this.isWorking || [...this.plots.values()].some((plot) => plot.decoding)) {
      this.root.dataset.busy = true;
    } else {
      this.root.dataset.busy = false;
      if (this.playing) this.playTimer ??= setTimeout(() => this.advance(), PLAY_PAUSE);
    }
  }

  writeAddress() {
    [this.addressTimer, this.addressWritten] = [null, performance.now()];
    if (this.link) history.replaceState(history.state, "", `?${this.link}`);
  }

  adopt(plot) {
    followGestures(plot, this.send, (position) => {
      if (`${position}` === `${this.hovered ?? null}`) return;
      this.hovered = position;
      if (position) {
        const [x, y] = [plot.painter(0).x(position[0]), plot.painter(0).y(position[1])];
        this.root.style.setProperty("--tip-x", `${Math.min(Math.max(x, 130), plot.element.clientWidth - 130)}px`);
        this.root.style.setProperty("--tip-y", `${y}px`);
      }
      this.send({ do: "hover", at: position });
    });
  }

  resized() {
    this.send?.();
  }

  isSending(action) {
    return this.wire.isSending(action);
  }

  // Sweep k: each step starts once the last one is fully drawn.
  play(on) {
    const slider = this.root.querySelector("#k-slider");
    this.playing = on;
    this.root.classList.toggle("playing", on);
    if (on && slider.value === slider.max) this.advance(0);
    else if (on) this.advance();
  }

  advance(stop) {
    const slider = this.root.querySelector("#k-slider");
    this.playTimer = null;
    if (!this.playing || !slider || (stop === undefined && slider.value === slider.max)) return this.play(false);
    slider.value = stop ?? Number(slider.value) + 1;
    reportControl(slider, this.send);
  }
}

let liveStage;

export default function ({ data, parentElement, setTriggerValue }) {
  if (liveStage && liveStage.token !== data.token) return location.reload(); // a new session starts from the link
  liveStage ??= new LiveStage(data.token, data.page);
  liveStage.askForRerun = () => setTriggerValue("rerun", Date.now());
  if (liveStage.page !== data.page) Object.assign(liveStage, { page: data.page, playing: false, link: null });
  if (liveStage.root.parentElement !== parentElement) parentElement.append(liveStage.root);
  liveStage.readTheme();
  liveStage.send();
}
