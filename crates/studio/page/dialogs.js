// Questions and notices.

import { isAbort } from "./api.js";
import { button, h, row, sign } from "./dom.js";

/**
 * Shows a form, and gives its values to `accept`. The form stays open with the reason if that fails. The promise is of
 * what `accept` returned, or of nothing if the form was dismissed.
 */
export function ask(title, body, verb, accept = () => true, { isCautious = false } = {}) {
  const complaint = h("p.complaint", { role: "alert" });
  const dialog = h("dialog", { "aria-label": title });
  const submit = h("button.primary", { type: "submit" }, verb);
  let result;
  const onsubmit = async (event) => {
    event.preventDefault();
    submit.disabled = true;
    try {
      if (dialog.dataset.isOutdated)
        throw new Error("The file was changed elsewhere meanwhile. Cancel, and try again.");
      result = await accept(
        Object.fromEntries([...new FormData(event.target)].map(([key, value]) => [key, value.trim()])),
      );
      dialog.close();
    } catch (error) {
      complaint.textContent = error.message;
    }
    submit.disabled = false;
  };
  const cancel = button("Cancel", () => dialog.close(), { autofocus: isCautious });
  dialog.append(h("form", { onsubmit }, h("h2", title), body, complaint, row(h(".gap"), cancel, submit)));
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve((dialog.remove(), result))));
}

/** An open form speaks of what a file held when it was opened. */
export function outdateForms() {
  document.querySelectorAll("dialog:has(input)").forEach((dialog) => (dialog.dataset.isOutdated = true));
}

/** A line in the corner. One with `tools` stays until it is dismissed. */
export function notify(message, { tools = [], kind = "plain" } = {}) {
  const notices = document.getElementById("notices");
  [...notices.children].filter((old) => old.firstChild.textContent === message).forEach((old) => old.remove());
  const notice = h(
    `.notice.${kind}`,
    h("p", message),
    tools,
    sign("×", "Dismiss", () => {}),
  );
  notice.onclick = ({ target }) => target.closest("button") && notice.remove();
  notices.append(notice);
  if (!tools.length) setTimeout(() => notice.remove(), kind === "plain" ? 4000 : 10000);
  return notice;
}

/** Tells of a failure, unless it is only work that was called off. */
export function complain(error) {
  if (!isAbort(error)) notify(error.message, { kind: "broken" });
}
