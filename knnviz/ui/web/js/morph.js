// Update the DOM in place, so that focus, scrolling and open menus survive each new rendering.

export function morph(parent, html, mayOverwrite) {
  const template = document.createElement("template");
  template.innerHTML = html;
  const around = [];
  for (let node = document.activeElement; parent.contains(node); node = node.parentElement) around.push(node);
  morphChildren(parent, template.content, mayOverwrite);
  if (around[0]?.isConnected === false) refocus(...around);
}

// The keyboard carries on where it was, or else from the nearest control that is left.
export function refocus(focused, ...ancestors) {
  const buttonsIn = (node) => [...node.querySelectorAll("button:enabled")].filter((button) => button.offsetParent);
  const left = focused.isConnected ? [focused] : (ancestors.map(buttonsIn).find((buttons) => buttons.length) ?? []);
  (left.find((button) => button.matches(".primary")) ?? left[0])?.focus({ preventScroll: true });
}

const areAlike = (node, other) => node.nodeName === other.nodeName && node.id === other.id;

function morphChildren(parent, wanted, mayOverwrite) {
  let current = parent.firstChild;
  for (const node of [...wanted.childNodes]) {
    let match = current;
    while (match && node.id && !areAlike(match, node)) match = match.nextSibling;
    if (match && areAlike(match, node)) {
      while (current !== match) current = removeNode(current);
      morphNode(current, node, mayOverwrite);
      current = current.nextSibling;
    } else {
      parent.insertBefore(node, current);
    }
  }
  while (current) current = removeNode(current);
}

function removeNode(node) {
  const next = node.nextSibling;
  node.remove();
  return next;
}

function morphNode(node, wanted, mayOverwrite) {
  if (node.nodeType !== Node.ELEMENT_NODE) {
    if (node.data !== wanted.data) node.data = wanted.data;
    return;
  }
  const hasControls = () => node.matches("input, select") || node.querySelector("input, select");
  if (node.isEqualNode(wanted) && !hasControls()) return;
  const { value, checked } = wanted;
  const ownedByBrowser = (name) => ["open", "data-typing", "data-copied"].includes(name);
  for (const name of node.getAttributeNames()) {
    if (!wanted.hasAttribute(name) && !ownedByBrowser(name)) node.removeAttribute(name);
  }
  for (const name of wanted.getAttributeNames()) {
    if (node.getAttribute(name) !== wanted.getAttribute(name)) node.setAttribute(name, wanted.getAttribute(name));
  }
  if (!node.matches("[data-plot], [data-chart]")) morphChildren(node, wanted, mayOverwrite); // a plot owns its canvases
  if (node.matches("input:not([type=file]), select") && mayOverwrite(node)) {
    if (node.value !== value) node.value = value;
    if (node.type === "checkbox" || node.type === "radio") node.checked = checked;
  }
}
