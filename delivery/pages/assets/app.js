// Every page of the web app: calls the API, and shows what went wrong. Text only ever enters a page as text.
const problem = document.getElementById("problem");

function complain(message) {
  problem.closest("main").querySelector(":popover-open")?.hidePopover();
  problem.textContent = message;
  problem.hidden = !message;
  if (message) problem.scrollIntoView({ block: "nearest" });
}

function element(tag, text, className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

async function post(url, body) {
  const json = body && !(body instanceof FormData);
  const options = json ? { body: JSON.stringify(body), headers: { "Content-Type": "application/json" } } : { body };
  const response = await fetch(url, { method: "POST", ...options }).catch(() => {
    throw new Error("The service does not answer. Start it again with “lessonproof serve”, then try again.");
  });
  const reply = await response.json().catch(() => ({}));
  if (response.status === 401 && url !== "/sign-in") throw new Error("You are signed out. Reload the page to sign in.");
  if (!response.ok) throw new Error(reply.detail ?? `The service failed (${response.status}). See its terminal, then try again.`);
  return reply;
}

// Runs `work` with the button held down, then shows the run that it returns.
async function act(button, work) {
  button.disabled = true;
  try {
    const { run_id } = await work();
    if (run_id && !location.pathname.endsWith(run_id)) location.assign(`/lessons/${run_id}`);
    else if (!button.closest("[data-events]")) location.reload();
    else return void (button.textContent = "Stopping…"); // the stream says when it has
  } catch (error) {
    complain(error.message);
  }
  button.disabled = false;
}

for (const button of document.querySelectorAll("button[data-post]")) {
  button.addEventListener("click", () => act(button, () => post(button.dataset.post)));
}
for (const form of document.querySelectorAll("form[data-post]")) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    act(event.submitter, () => post(form.dataset.post, Object.fromEntries(new FormData(form))));
  });
}
