// The tab's address, its history and its own storage, which last until the tab is closed.

const ADDRESS_PAUSE = 350; // ms; browsers limit how often the address may change
const PAGE_PATH = /\/(explore|choose-k|distances|data|lessons)?\/?(index\.html)?$/;

export class Address {
  constructor(base = location.pathname.replace(PAGE_PATH, "/")) {
    this.base = base;
    const owner = /[?&]bare=1/.test(location.search) ? "knnviz-slide" : "knnviz"; // a slide's frame shares the tab's storage
    Object.assign(this, { prefix: `${owner} ${this.base} `, written: -ADDRESS_PAUSE, kept: {} });
    try {
      for (const [name, text] of Object.entries(sessionStorage)) {
        if (name.startsWith(this.prefix)) this.kept[name.slice(this.prefix.length)] = text;
      }
    } catch {} // a frame on another site may have no storage
    // A reload asks for the address as it then was, and the page may have gone on to the next before it left.
    const isReload = performance.getEntriesByType("navigation")[0]?.type === "reload";
    const own = [this.kept.address, isReload && this.kept.former];
    this.opened = { link: location.search, resumes: own.includes(location.search) };
  }

  // Streamlit's own `embed` stays in the address.
  get search() {
    return `?${this.link}${/[?&]embed=true/.test(this.opened.link) ? "&embed=true" : ""}`;
  }

  get page() {
    return location.pathname.slice(this.base.length - 1).match(PAGE_PATH)?.[1] ?? "explore";
  }

  // What a new connection tells Python. The addresses and the drafts are the browser's own.
  greet() {
    const { address, former, drafts, ...kept } = this.kept;
    return { ...(this.link === undefined ? this.opened : { link: this.link ?? "", resumes: true }), kept };
  }

  // A text that is null is dropped.
  keep(texts) {
    for (const [name, text] of Object.entries(texts)) {
      if (text === null) delete this.kept[name];
      else this.kept[name] = text;
      try {
        sessionStorage.removeItem(this.prefix + name);
        if (text !== null) sessionStorage.setItem(this.prefix + name, text);
      } catch {} // it is too large, and will be asked for again after a reload
    }
  }

  // A new `place`, a dataset or a lesson's step, gets an entry in the history. Other changes replace the entry.
  follow(link, place) {
    const isNewPlace = this.place && this.link && place !== this.place;
    if (isNewPlace) this.write();
    Object.assign(this, { link, place });
    if (isNewPlace) this.write("pushState");
    else if (location.search !== this.search) {
      this.timer ??= setTimeout(() => this.write(), Math.max(this.written + ADDRESS_PAUSE - performance.now(), 0));
    }
  }

  // A new entry for another page.
  push(page) {
    history.pushState(history.state, "", `${this.base}${page === "explore" ? "" : page}${location.search}`);
  }

  // The browser, or the host, has moved to another entry.
  moved() {
    clearTimeout(this.timer);
    Object.assign(this, { timer: null, place: null, link: this.link && null });
  }

  write(method = "replaceState") {
    clearTimeout(this.timer);
    [this.timer, this.written] = [null, performance.now()];
    if (!this.link) return;
    const former = location.search;
    history[method](history.state, "", this.search);
    this.keep({ address: location.search, ...(former !== location.search && { former }) });
  }

  whole() {
    this.write();
    return location.href;
  }
}
