// The WebSocket to Python. One message is in flight at a time; of the actions that wait, the latest of a kind wins.

const REPLACEABLE = ["drag", "view", "hover"];
const UNKNOWN_VISIT = 4404;

export class Wire {
  constructor(address, token, describe, onNews) {
    Object.assign(this, { address, token, describe, onNews, waiting: [], flying: null, isDue: true });
    this.connect();
  }

  connect() {
    this.socket = new WebSocket(this.address);
    this.socket.onopen = () => {
      this.socket.send(this.token);
      [this.flying, this.isDue] = [null, true];
      this.flush();
    };
    this.socket.onmessage = ({ data }) => {
      const news = JSON.parse(data);
      if (news.answers) this.flying = null;
      this.onNews(news);
    };
    // A restarted server knows no visits, and the address bar holds the scene.
    this.socket.onclose = ({ code }) => (code === UNKNOWN_VISIT ? location.reload() : setTimeout(() => this.connect(), 700));
  }

  // Without an action, it only asks for a fresh rendering.
  send(action) {
    const last = this.waiting.at(-1);
    const sameKeys = action?.do === "set" && `${Object.keys(action.keys)}` === `${Object.keys(last?.keys ?? {})}`;
    if (action && last?.do === action.do && (REPLACEABLE.includes(action.do) || sameKeys)) this.waiting.pop();
    if (action) this.waiting.push(action);
    this.isDue = true;
    queueMicrotask(() => this.flush());
  }

  flush() {
    if (!this.isDue || this.flying || this.socket.readyState !== WebSocket.OPEN) return;
    [this.flying, this.waiting, this.isDue] = [this.waiting, [], false];
    this.socket.send(JSON.stringify({ ...this.describe(), actions: this.flying }));
  }

  isSending(kind) {
    return [...this.waiting, ...(this.flying ?? [])].some((action) => action.do === kind);
  }

  get isIdle() {
    return !this.isDue && !this.flying;
  }
}
