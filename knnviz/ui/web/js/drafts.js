// What is typed into a box stays there, through changes of page and reloads: its owner may have no other copy.

const LONGEST_DRAFT = 50_000; // characters; a longer text was copied from somewhere, and the tab's storage is small

export class Drafts {
  constructor(root, address) {
    Object.assign(this, { root, texts: JSON.parse(address.kept.drafts ?? "{}") });
    root.addEventListener("input", ({ target }) => {
      if (!target.matches("textarea")) return;
      if (target.value.length > LONGEST_DRAFT) delete this.texts[target.id];
      else this.texts[target.id] = target.value;
      address.keep({ drafts: JSON.stringify(this.texts) });
    });
  }

  restore() {
    for (const [id, text] of Object.entries(this.texts)) {
      const box = this.root.querySelector(`#${id}`);
      if (box && box.value !== text) box.value = text;
    }
  }
}
