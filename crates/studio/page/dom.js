// Making and replacing elements. Strings are always text; the only markup is the server's own pictures.

const kept = (children) =>
  children.flat(Infinity).filter((child) => child !== null && child !== undefined && child !== false);

/** A new element, from a tag with any `.classes`. Properties with a hyphen, and `role`, are attributes. */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const made = document.createElement(tag || "div");
  made.classList.add(...classes);
  const properties = children[0]?.constructor === Object ? children.shift() : {};
  made.append(...kept(children));
  for (const [key, value] of Object.entries(properties).filter(([, each]) => each !== undefined)) {
    if (key.includes("-") || key === "role" || key === "list") made.setAttribute(key, value);
    else made[key] = value;
  }
  return made;
}

export const button = (label, onclick, { kind = "", ...properties } = {}) =>
  h(`button${kind && `.${kind}`}`, { type: "button", onclick, ...properties }, label);

/** A small button with a sign on it, and words for whoever cannot see that. */
export const sign = (mark, label, onclick, properties = {}) =>
  button(mark, onclick, { kind: "sign", title: label, "aria-label": label, ...properties });

export const note = (...children) => h("p.note", ...children);
export const row = (...children) => h(".row", ...children);
export const heading = (title, ...tools) => h(".heading", h("h2", title), ...tools);
export const counted = (count, noun) => `${count} ${noun}${String(count) === "1" ? "" : "s"}`;

export function picture(svg) {
  return document.importNode(new DOMParser().parseFromString(svg, "image/svg+xml").documentElement, true);
}

/** A row of tabs. The arrow keys move along it. */
export function tabs(names, chosen, choose) {
  const tab = (name) =>
    button(name, () => choose(name), {
      role: "tab",
      "aria-selected": name === chosen,
      tabIndex: name === chosen ? 0 : -1,
    });
  const onkeydown = ({ key, currentTarget }) => {
    const next = currentTarget.children[names.indexOf(chosen) + { ArrowLeft: -1, ArrowRight: 1 }[key]];
    next?.focus();
    next?.click();
  };
  return h(".tabs", { role: "tablist", onkeydown }, names.map(tab));
}

let isPressed = false;
let isReplacing = false;
const postponed = new Map();

addEventListener("pointerdown", ({ target }) => (isPressed = !target.closest("select")), true);
for (const type of ["pointerup", "pointercancel"]) {
  const release = () => {
    isPressed = false;
    postponed.forEach((children, host) => render(host, children));
  };
  addEventListener(type, () => setTimeout(release), true);
}

/** Whether a field is losing the focus only because it is being replaced. */
export const isBeingReplaced = () => isReplacing;

/** Replaces what is in `host`. The focus and half-typed text stay, and a click that has begun is not cut short. */
export function render(host, ...children) {
  if (isPressed && host.matches(":active")) postponed.set(host, children);
  else renderNow(host, ...children);
}

/** As `render`, where the old controls must not be used again. */
export function renderNow(host, ...children) {
  postponed.delete(host);
  const identity = (each) => [each.tagName, each.name || each.ariaLabel || each.textContent].join();
  const controls = () => [...host.querySelectorAll("input, select, button, a, [tabindex]")];
  const old = controls().find((each) => each === document.activeElement);
  const twins = () => controls().filter((each) => identity(each) === identity(old));
  const [place, { scrollTop }] = [old && twins().indexOf(old), host];
  isReplacing = true;
  host.replaceChildren(...kept(children));
  isReplacing = false;
  host.scrollTop = scrollTop;
  const twin = old && twins()[place];
  // Only the field itself knows its caret and its half-typed number, so it stays, and takes its twin's orders.
  const stays = twin?.onblur && (old.value !== old.defaultValue || old.value === twin.value);
  if (stays) {
    ["onblur", "onchange", "oninput", "onkeydown"].forEach((key) => (old[key] = twin[key]));
    if (twin.list) old.setAttribute("list", twin.list.id);
    twin.replaceWith(old);
  }
  (stays ? old : twin)?.focus({ preventScroll: true });
  if (!stays) twin?.select?.();
}
