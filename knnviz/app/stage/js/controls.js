// The page's controls. Their attributes say what to report:
//   data-set="k=3"   on a click, change these link keys
//   data-do="undo"   on a click or a change, this action, with data-with as more fields and the control's value
//   name="k"         on a change, that link key takes the control's value; a slider's data-stops lists its values
//   data-local="…"   something that only the browser can do
import { zoomPlot } from "./gestures.js";

export function saveFile(name, blob) {
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

const LOCAL = {
  zoom: (stage, button) => zoomPlot(stage.plots.get("main"), Number(button.value), null, stage.send),
  png: async (stage, button) => saveFile("knnviz.png", await stage.plots.get("main").toBlob(button.value)),
  play: (stage) => stage.play(!stage.playing),
  async copy(stage) {
    stage.writeAddress();
    const field = document.body.appendChild(Object.assign(document.createElement("textarea"), { value: location.href }));
    const focused = document.activeElement;
    field.select();
    document.execCommand("copy"); // the Clipboard API is missing on a classroom's plain-HTTP server
    field.remove();
    focused.focus();
    stage.root.classList.add("copied");
    setTimeout(() => stage.root.classList.remove("copied"), 1500);
  },
};

export function reportControl(control, send) {
  const stops = control.dataset.stops?.split(",");
  const value = control.type === "checkbox" ? `${Number(control.checked)}` : (stops?.[control.value] ?? control.value);
  if (control.dataset.do) send({ do: control.dataset.do, ...JSON.parse(control.dataset.with ?? "{}"), value });
  else if (control.name) send({ do: "set", keys: { [control.name]: value } });
}

export function followControls(stage) {
  const { root, send } = stage;
  const closeMenus = (except) => {
    for (const menu of root.querySelectorAll("details.menu[open]")) {
      if (menu.contains(except)) continue;
      if (menu.contains(document.activeElement)) menu.firstElementChild.focus();
      menu.open = false;
    }
  };
  root.addEventListener("click", ({ target }) => {
    const control = target.closest("[data-set], button[data-do], [data-local]");
    const { set, local, do: action, with: fields } = control?.dataset ?? {};
    if (control && !local && action !== "download") closeMenus(null);
    if (local) LOCAL[local](stage, control);
    else if (set) send({ do: "set", keys: Object.fromEntries(new URLSearchParams(set)) });
    else if (action) send({ do: action, ...JSON.parse(fields ?? "{}") });
  });
  root.addEventListener("input", ({ target }) => {
    if (target.type === "range") reportControl(target, send);
    else target.setAttribute("data-typing", "");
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
    if (event.key === "z" && (event.ctrlKey || event.metaKey) && !event.target.matches("input")) send({ do: "undo" });
  });
}
