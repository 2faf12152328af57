// What both pages need. Text from users and tables reaches the page only through `make`, as text nodes.

export const byId = (id) => document.getElementById(id);
export const percent = (share) => (share === null ? "–" : `${Math.round(100 * share)}%`);
export const shown = (value) => (value === "<any>" ? "any" : value);

export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter((child) => child || child === 0));
  return element;
}

export function bubble(speaker, text) {
  const who = make("span", { className: "unseen" }, speaker === "user" ? "You: " : "Agent: ");
  return make("p", { className: `bubble ${speaker}`, dir: "auto" }, who, text);
}

function takeTokenFromAddress() {
  const given = location.hash.startsWith("#token=");
  if (given) {
    sessionStorage.token = decodeURIComponent(location.hash.slice("#token=".length));
    history.replaceState(null, "", location.pathname + location.search);
  }
  return given;
}
takeTokenFromAddress();
addEventListener("hashchange", () => takeTokenFromAddress() && location.reload());

const TOKEN_PLACES = { operator: ["ASKWISE_TOKEN", ".token"], chat: ["ASKWISE_CHAT_TOKEN", ".chat-token"] };
let asking;  // requests that are refused together share one question

function askForToken() {
  const field = make("input", { type: "password", required: true, pattern: "[ -~]+", id: "token" });
  const [variable, suffix] = TOKEN_PLACES[document.body.dataset.token ?? "chat"];
  const hint = `${sessionStorage.token ? "That token was not accepted. " : ""}It is the server's ${variable} or, if that `
    + `is not set, in the file conversations${suffix} under .askwise beside the agent's folder. The server prints the place when it starts.`;
  const form = make("form", { method: "dialog" }, field, make("button", { className: "primary" }, "Go on"));
  const title = make("h2", {}, make("label", { htmlFor: "token" }, "Token"));
  const dialog = make("dialog", {}, title, make("p", { className: "quiet" }, hint), form);
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => {
    sessionStorage.token = field.value.trim();
    dialog.remove();
    asking = undefined;
    resolve();
  }));
}

// A body is a Blob or goes as JSON. A refusal becomes an error with its status.
export async function request(method, path, body, signal) {
  for (;;) {
    const headers = sessionStorage.token ? { Authorization: `Bearer ${sessionStorage.token}` } : {};
    const isJson = body !== undefined && !(body instanceof Blob);
    if (isJson) headers["Content-Type"] = "application/json";
    const response = await fetch(`api/${path}`, { method, headers, signal, body: isJson ? JSON.stringify(body) : body })
      .catch(() => { throw new Error("The server cannot be reached. Try again."); });
    if (response.ok) return response;
    if (response.status !== 401) {
      const { detail } = await response.json().catch(() => ({ detail: `The server answered ${response.status}.` }));
      throw Object.assign(new Error(detail), { status: response.status });
    }
    await (asking ??= askForToken());
  }
}

export const call = async (...parts) => (await request(...parts)).json();

// Wraps a handler, so that what goes wrong in it is shown on the page.
export const reporting = (handler) => async (...parts) => {
  byId("problem").textContent = "";
  try {
    await handler(...parts);
  } catch (error) {
    byId("problem").textContent = error.message;
  }
};
