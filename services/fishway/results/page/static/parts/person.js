// Who is at the page: a user who has signed in, or else the name that they gave this browser.
import { ask } from "./dialogs.js";
import { field, h } from "./dom.js";
import { recall, remember } from "./memory.js";
import { request } from "./requests.js";

const button = document.querySelector("#person");
let user = null;
let signingIn = null;

const nameField = (value) =>
  field(
    "Name",
    h("input", { name: "name", value, required: true, pattern: ".*\\S.*", maxlength: 100, autocomplete: "username" }),
  );

function showName() {
  const name = user ?? recall("author");
  button.hidden = !name;
  button.textContent = name;
  button.title = user ? "Sign out" : "Change your name";
}

async function askName() {
  const body = [h("p", {}, "Each decision is stored with its author."), nameField(recall("author"))];
  const name = await ask({ title: "Who is reviewing?", body, submit: (values) => values.name.trim() });
  if (name) remember("author", name);
  showName();
  return name;
}

async function askPassword() {
  const password = h("input", { name: "password", type: "password", required: true, autocomplete: "current-password" });
  const submit = async (values) => (await (await request("POST", "api/session", values)).json()).name;
  const body = [nameField(user), field("Password", password)];
  user = (await ask({ title: "Sign in to fishway", body, action: "Sign in", cancel: null, submit })) ?? null;
  showName();
  if (!user) throw new Error("Sign in first.");
}

async function signOut() {
  if (!(await ask({ title: `Sign ${user} out?`, action: "Sign out" }))) return;
  await request("DELETE", "api/session");
  location.reload();
}

// Requests that are refused together share one form.
export const signIn = () => (signingIn ??= askPassword().finally(() => (signingIn = null)));

export async function author() {
  const name = user ?? recall("author") ?? (await askName());
  if (!name) throw new Error("Nothing was stored, since a decision needs your name.");
  return name;
}

export async function greet() {
  button.addEventListener("click", () => (user ? signOut() : askName()));
  try {
    user = (await (await request("GET", "api/session")).json()).name;
  } catch (error) {
    if (error.status !== 401) throw error;
  }
  showName();
}
