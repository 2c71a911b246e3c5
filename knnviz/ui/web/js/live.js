// A stage that is wired to Python. A host connects its `wire`, and says how to change the page and where Plotly is.
import { Stage } from "./stage.js";
import { followPresenter } from "./presenter.js";
import { Wire } from "./wire.js";
import { followGestures } from "./gestures.js";
import { Drafts } from "./drafts.js";
import { Pen } from "./pen.js";
import { followControls, reportControl, saveFile } from "./controls.js";

const PLAY_PAUSE = 380; // ms

function runScript(src) {
  return new Promise((onload, onerror) => document.head.append(Object.assign(document.createElement("script"), { src, onload, onerror })));
}

export class LiveStage extends Stage {
  // `host` has address, page and go(page). It may have: shell; plotlyAddress; heard(news); keyboard, the element whose
  // keys count; and embedding, what a frame's link needs added.
  constructor(host) {
    super(Object.assign(document.createElement("div"), { className: "knn knn-look" }));
    Object.assign(this, { host, address: host.address, page: host.page });
    this.wire = new Wire(() => this.describe(), () => this.address.greet(), (...reply) => this.receive(...reply));
    this.send = (action) => {
      if (action?.do === "release" && !this.isGripping && !this.wire.isSending("press")) return;
      this.root.dataset.busy = true;
      this.wire.send(action);
    };
    this.pen = new Pen(this.root, this.send);
    this.drafts = new Drafts(this.root, this.address);
    followControls(this);
    followPresenter(this, host.keyboard ?? document);
  }

  // For an action that is void once the dataset or the axes have changed.
  sendWithin(action) {
    this.send(action.do === "release" ? action : { ...action, within: this.subject });
  }

  describe() {
    const sizes = [...this.plots].map(([name, { box }]) => [name, [box.width, box.height]]);
    return { page: this.page, sizes: Object.fromEntries(sizes), scale: this.isPresenting ? this.scale : null };
  }

  turnTo(page) {
    if (page === this.page) return;
    this.page = page;
    this.address.moved();
    this.play(false);
    this.send();
  }

  // After the browser's Back or Forward.
  wentBack() {
    this.address.moved();
    this.turnTo(this.address.page);
    this.send({ do: "back", link: location.search });
  }

  // `reason` is a sentence, or null once the connection is back.
  setOffline(reason) {
    this.root.dataset.offline = reason ?? "";
    this.root.classList.toggle("offline", Boolean(reason));
    if (reason) this.root.dataset.busy = true;
  }

  receive(news, answered) {
    const { parts: { link, shell, ...parts }, downloads } = news;
    [this.isWorking, this.isGripping] = [news.busy, news.gripping];
    this.address.keep(news.keep);
    for (const [name, text] of Object.entries(downloads)) {
      if (name === "plotly.js") this.gotPlotly(text);
      else saveFile(name, text);
    }
    this.wire.flush(); // Python works on the next move while this one is drawn
    if (news.page !== this.page) return;
    if (news.afresh) this.forget();
    if (news.place !== this.place) this.play(false);
    Object.assign(this, { link: link ?? this.link, place: news.place, subject: news.subject });
    if (!this.wire.isSending("back")) this.address.follow(this.link, this.place);
    this.host.shell?.show(shell);
    if (answered.includes("upload") || answered.includes("paste")) this.root.querySelector("#notices")?.scrollIntoView({ block: "end" });
    this.show(parts);
    this.drafts.restore();
    this.pen.follow(this.wire.isSending("pen"));
    this.root.classList.toggle("preparing", news.preparing);
    if (news.destination && news.destination !== this.page) {
      this.address.write();
      this.host.go(news.destination);
    }
    this.host.heard?.(news);
  }

  painted() {
    const isBusy = !this.wire.isIdle || !this.wire.post || this.isWorking || this.drawings.some((drawing) => drawing.busy);
    this.root.dataset.busy = isBusy;
    if (this.playing && !isBusy) this.playTimer ??= setTimeout(() => this.advance(), PLAY_PAUSE);
  }

  // It is large, so it loads when a chart first shows: from the host's address for it, or else over the wire.
  plotly() {
    const overTheWire = async () => {
      const source = await new Promise((resolve) => {
        this.gotPlotly = resolve;
        this.send({ do: "plotly" });
      });
      await runScript(URL.createObjectURL(new Blob([`(function (define) {${source}\n}).call(window)`], { type: "text/javascript" })));
    };
    const { plotlyAddress } = this.host;
    this.plotlyLoaded ??= (plotlyAddress ? runScript(plotlyAddress).catch(overTheWire) : overTheWire()).then(() => window.Plotly);
    return this.plotlyLoaded;
  }

  adopt(plot) {
    followGestures(plot, (action) => this.sendWithin(action), (position) => {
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
    reportControl(slider, (action) => this.sendWithin(action));
  }
}
