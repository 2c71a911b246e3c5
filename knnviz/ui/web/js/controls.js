// The page's controls. Their attributes say what to report:
//   data-set="k=3"   on a click, change these link keys
//   data-do="undo"   on a click or a change, this action, with data-with as more fields and the control's value
//                    (a file input's file; for a button with data-takes, the value of the element with that id)
//   name="k"         on a change, that link key takes the control's value; a slider's data-stops lists its values
//   data-local="…"   something that only the browser can do
import { zoomPlot } from "./gestures.js";

const BYTE_ORDER_MARK = "\ufeff"; // without it, Excel on Windows misreads a CSV file's letters
const MOST_FILE_BYTES = 200 * 2 ** 20;

export function saveFile(name, content) {
  const blob = new Blob(name.endsWith(".csv") ? [BYTE_ORDER_MARK, content] : [content]);
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

const LOCAL = {
  zoom: (stage, button) => zoomPlot(stage.plots.get("main"), Number(button.value), null, stage.send),
  async png(stage, button) {
    const picture = stage.plots.get("main") ?? stage.charts.get("space");
    saveFile("knnviz.png", await picture.toBlob(JSON.parse(button.dataset.with)));
  },
  play: (stage) => stage.play(!stage.playing),
  present: (stage) => stage.present(true),
  copy: (stage, button) => copyText(linkWith(stage, button), button),
  text: (_stage, button) => copyText(button.value, button),
  print: () => window.print(),
  embed(stage, button) {
    const source = (linkWith(stage, button) + (stage.host.embedding ?? "")).replaceAll("&", "&amp;");
    copyText(`<iframe src="${source}" width="900" height="520" style="border: 0" allowfullscreen title="k-nearest neighbours"></iframe>`, button);
  },
};

// The page's link, with the keys that the button adds.
function linkWith(stage, button) {
  const [link, more] = [stage.address.whole(), Object.entries(JSON.parse(button.dataset.with ?? "{}"))];
  if (!more.length) return link;
  const [place, query] = link.split("?");
  const keys = new URLSearchParams(query);
  for (const [key, text] of more) keys.set(key, text);
  return `${place}?${keys}`;
}

function copyText(value, button) {
  const field = document.body.appendChild(Object.assign(document.createElement("textarea"), { value }));
  field.style.cssText = "position: fixed; top: 0; opacity: 0";
  field.select();
  document.execCommand("copy"); // the Clipboard API is missing on a classroom's plain-HTTP server
  field.remove();
  button.focus();
  button.toggleAttribute("data-copied", true);
  setTimeout(() => button.removeAttribute("data-copied"), 1500);
}

function reportFile(input, send) {
  const [file, reader] = [input.files[0], new FileReader()];
  if (!file) return;
  reader.onloadend = () => {
    send({ do: input.dataset.do, from: input.id, name: file.name, content: reader.result?.split(",")[1] ?? "" });
    input.value = "";
  };
  const most = Number(input.closest("[data-most-bytes]")?.dataset.mostBytes ?? MOST_FILE_BYTES);
  reader.readAsDataURL(file.slice(0, most + 1)); // enough for Python to refuse a larger one
}

export function reportControl(control, send) {
  if (control.type === "file") return reportFile(control, send);
  if (control.type === "number" && !control.value && !control.placeholder) { // it was emptied, and means nothing so
    control.value = control.defaultValue;
    return;
  }
  const stops = control.dataset.stops?.split(",");
  const value = control.type === "checkbox" ? `${Number(control.checked)}` : (stops?.[control.value] ?? control.value);
  const { do: action, with: fields = "{}" } = control.dataset;
  if (action) send({ do: action, from: control.id, ...JSON.parse(fields), value });
  else if (control.name) send({ do: "set", from: control.id, keys: { [control.name]: value } });
}

export function followControls(stage, root = stage.root) {
  const { send } = stage;
  const closeMenus = (except) => {
    for (const menu of root.querySelectorAll("details.menu[open]")) {
      if (menu.contains(except)) continue;
      if (menu.contains(document.activeElement)) menu.firstElementChild.focus();
      menu.open = false;
    }
  };
  let lastClicked;
  root.addEventListener("click", ({ target, detail }) => {
    if (target.closest(".menu > summary")) closeMenus(target);
    const control = target.closest("[data-set], button[data-do], [data-local]");
    const { set, local, do: action, with: fields = "{}", takes } = control?.dataset ?? {};
    // The second click of a double one must not press whatever the first has brought under the pointer.
    const clicked = control?.id || `${set} ${local} ${action} ${fields}`;
    if (detail > 1 && clicked !== lastClicked) return;
    lastClicked = clicked;
    if (control && (!local || local === "present") && action !== "download") closeMenus(null);
    const value = takes ? { value: root.querySelector(`#${takes}`).value } : {};
    if (local) LOCAL[local](stage, control);
    else if (set) send({ do: "set", from: control.id, keys: Object.fromEntries(new URLSearchParams(set)) });
    else if (action) send({ do: action, from: control.id, ...JSON.parse(fields), ...value });
  });
  root.addEventListener("input", ({ target }) => {
    if (target.type === "range") reportControl(target, send);
    else if (target.matches("input")) target.setAttribute("data-typing", "");
  });
  root.addEventListener("change", ({ target }) => {
    target.removeAttribute("data-typing");
    if (target.type !== "range") reportControl(target, send);
  });
  for (const type of ["pointerover", "focusin"]) {
    root.addEventListener(type, ({ target, relatedTarget }) => {
      if (target.closest(".dial") && !relatedTarget?.closest(".dial")) send({ do: "reach" }); // k is about to change
    });
  }
  document.addEventListener("pointerdown", ({ target }) => closeMenus(target));
  root.addEventListener("keydown", (event) => {
    if (event.key === "Escape") closeMenus(null);
    if (event.key === "Enter" && event.target.matches("input[id]")) root.querySelector(`[data-takes="${event.target.id}"]`)?.click();
    if (!(event.ctrlKey || event.metaKey) || event.target.matches("input, textarea")) return;
    const key = event.key.toLowerCase();
    if (key === "z" || key === "y") send({ do: key === "y" || event.shiftKey ? "redo" : "undo" });
  });
}
