// Messages to Python, over whatever a host has. One is in flight at a time; of the actions that wait, the latest of a
// kind wins. A message whose reply is lost with the connection is sent again.

const REPLACEABLE = ["drag", "view", "hover", "turn", "pen"];

export class Wire {
  constructor(describe, greet, onNews) {
    Object.assign(this, { describe, greet, onNews, waiting: [], flying: null, isDue: true });
  }

  // `post` takes a message's text. It is null while there is no connection.
  connect(post) {
    Object.assign(this, { post, isGreeted: false, isDue: true });
    if (this.flying) this.dispatch();
    else this.flush();
  }

  receive(text) {
    const news = JSON.parse(text);
    const isPushed = news.answers !== this.flying?.id;
    const answered = isPushed ? [] : this.flying.actions;
    if (!isPushed) this.flying = null;
    this.onNews({ ...news, isPushed }, answered.map((action) => action.do));
  }

  // Without an action, it only asks for a fresh rendering.
  send(action) {
    const last = this.waiting.at(-1);
    const subject = (each) => `${Object.keys(each.keys ?? {})} ${each.key} ${each.item}`;
    const replaces = action && last?.do === action.do &&
      (REPLACEABLE.includes(action.do) || (["set", "control"].includes(action.do) && subject(action) === subject(last)));
    if (replaces) this.waiting.pop();
    if (action) this.waiting.push(action);
    this.isDue = true;
    queueMicrotask(() => this.flush());
  }

  flush() {
    if (!this.isDue || this.flying || !this.post) return;
    this.flying = { id: `${Math.random()}`, actions: this.waiting };
    [this.waiting, this.isDue] = [[], false];
    this.dispatch();
  }

  dispatch() {
    if (!this.post) return;
    const hello = this.isGreeted ? undefined : this.greet();
    this.isGreeted = true;
    this.post(JSON.stringify({ ...this.describe(), ...this.flying, hello }));
  }

  isSending(kind) {
    return [...this.waiting, ...(this.flying?.actions ?? [])].some((action) => action.do === kind);
  }

  get isIdle() {
    return !this.isDue && !this.flying;
  }
}
