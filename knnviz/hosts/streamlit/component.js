// The Streamlit component. Its stage outlives Streamlit's reruns, its changes of page, and even its sessions.
import { Address } from "../../ui/web/js/address.js";
import { reportControl } from "../../ui/web/js/controls.js";
import { LiveStage } from "../../ui/web/js/live.js";
import { refocus } from "../../ui/web/js/morph.js";

const UNKNOWN_TAB = 4404;
const RETRY = 400; // ms
const POLL = 40; // ms
const SILENCE = 4000; // ms after which a socket that has not opened is given up
const GONE = "The server does not answer. Your work is kept in this tab, and carries on when the server is back.";

// knnviz's own socket: quicker than a rerun, and Python can push the results of its jobs.
class SocketLine {
  constructor(host) {
    this.host = host;
    this.open();
  }

  open() {
    const { host } = this;
    const [{ stage }, token] = [host, host.data.token];
    const socket = (this.socket = new WebSocket(`${location.origin.replace("http", "ws")}${stage.address.base}_knnviz/stage`));
    const giveUp = setTimeout(() => socket.close(), SILENCE);
    socket.onopen = () => {
      clearTimeout(giveUp);
      this.works = true;
      socket.send(token);
      stage.wire.connect((text) => socket.send(text));
    };
    socket.onmessage = ({ data }) => {
      stage.setOffline(null);
      stage.wire.receive(data);
    };
    socket.onclose = ({ code }) => {
      stage.wire.connect(null);
      if (!this.works) return void (host.line = new RerunLine(host)); // a proxy passes only Streamlit's socket
      if (code === UNKNOWN_TAB && token === host.data.token) host.rerun(); // which makes a new session
      if (token === host.data.token) stage.setOffline(GONE);
      this.timer = setTimeout(() => this.open(), RETRY);
    };
  }

  // Streamlit has run the script.
  ran(isNewSession) {
    if (!isNewSession) return;
    clearTimeout(this.timer);
    this.socket.onclose = this.socket.onmessage = null;
    this.socket.close();
    this.open();
  }
}

// Streamlit's own channel: each message is a rerun of one fragment. It cannot push, so it asks while work is pending.
class RerunLine {
  constructor(host) {
    this.host = host;
    this.ran(true);
    setInterval(() => this.watch(), RETRY);
  }

  watch() {
    const isConnected = document.querySelector('[data-test-connection-state="CONNECTED"]');
    if (!isConnected) this.host.stage.setOffline(GONE);
    else if (this.wasCut) this.host.rerun(); // which makes a new session
    this.wasCut = !isConnected;
  }

  post(text) {
    const { host } = this;
    host.sendMessage({ token: host.data.token, id: host.stage.wire.flying.id, text });
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.post(text), RETRY * (2 + text.length / 1e5)); // a rerun may have overtaken it
  }

  ran(isNewSession) {
    const { data, stage } = this.host;
    if (isNewSession) return stage.wire.connect((text) => this.post(text));
    if (!data.reply || data.answers !== stage.wire.flying?.id) return;
    clearTimeout(this.timer);
    stage.setOffline(null);
    stage.wire.receive(data.reply);
    if (stage.isWorking) setTimeout(() => stage.send(), POLL);
  }
}

class StreamlitHost {
  constructor(data) {
    Object.assign(this, { data, page: data.page, address: new Address(), embedding: "&embed=true" });
    this.plotlyAddress = `${this.address.base}_knnviz/plotly.js`;
    this.stage = new LiveStage(this);
    // Streamlit takes the stage out of the document at a change of page, and with it the keyboard's place.
    addEventListener("focusin", ({ target }) => (this.focused = this.stage.root.contains(target) ? target : null));
    addEventListener("change", ({ target }) => target.id === "control-upload" && reportControl(target, this.stage.send));
    // After several quick Backs, a late rerun would make Streamlit push the page that was just left, and lose Forward.
    let isReturning = false;
    const pushState = history.pushState;
    history.pushState = (...entry) => isReturning || pushState.apply(history, entry);
    for (const type of ["pointerdown", "keydown", "change"]) addEventListener(type, () => (isReturning = false), true);
    addEventListener("popstate", ({ isTrusted }) => {
      isReturning = true;
      if (isTrusted) this.stage.wentBack();
    });
  }

  // Streamlit follows the address, as it does after Back. Its own `switch_page` would add two entries to the history.
  go(page) {
    this.stage.address.push(page);
    this.stage.turnTo(page);
    dispatchEvent(new PopStateEvent("popstate"));
  }

  // Until the script has run: a rerun of the fragment can overtake the request.
  rerun() {
    if (this.asking) return;
    triggerScript("rerun", true);
    this.asking = setTimeout(() => {
      this.asking = null;
      this.rerun();
    }, 4 * RETRY);
  }

  // What a widget has changed is pushed ahead of the rerun that it has begun. Other reruns wait for the picture too.
  heard({ controls, isPushed }) {
    if (controls !== this.data.controls && !isPushed && this.stage.wire.isIdle) this.rerun();
  }

  ran({ data, parentElement, setTriggerValue }) {
    const { stage, data: before } = this;
    Object.assign(this, { data, sendMessage: (message) => setTriggerValue("message", message) });
    if (stage.root.parentElement !== parentElement) {
      parentElement.append(stage.root);
      if (this.focused && document.activeElement === document.body) refocus(this.focused, stage.root);
      stage.readTheme();
    }
    if (data.run !== before.run || !this.line) { // the whole script, and not only the fragment
      this.asking = clearTimeout(this.asking);
      if (data.page === this.address.page) stage.turnTo(data.page);
      stage.send();
    }
    if (this.line) this.line.ran(data.token !== before.token);
    else this.line = new SocketLine(this);
  }
}

let streamlitHost, triggerScript;

export default function (component) {
  if (!component.data?.token) triggerScript = component.setTriggerValue; // the unseen copy; see script.py
  else (streamlitHost ??= new StreamlitHost(component.data)).ran(component);
}
