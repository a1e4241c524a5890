// Modal forms.
import { h } from "./dom.js";

// Gives what `submit` gives, or null if it is cancelled. If `submit` throws, the form stays and says why.
export function ask({ title, body, action = "OK", cancel = "Cancel", submit = () => true, careful = false }) {
  const problem = h("p", { class: "problem", role: "alert" });
  const accept = h("button", { class: careful ? null : "primary" }, action);
  const decline = cancel && h("button", { type: "button", autofocus: careful, onclick: () => dialog.close() }, cancel);
  const form = h("form", {}, h("h2", {}, title), body, problem, h("div", { class: "row end" }, decline, accept));
  const dialog = h("dialog", { "aria-label": title }, form);
  let answer = null;
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    accept.disabled = true;
    try {
      answer = await submit(Object.fromEntries(new FormData(form)));
      dialog.close();
    } catch (error) {
      problem.textContent = error.message;
    }
    accept.disabled = false;
  });
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(answer);
    });
  });
}
