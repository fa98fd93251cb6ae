// Follows a run: its steps, its draft and its checks. When it ends, the page becomes the lesson.
const stream = new EventSource(document.querySelector("[data-events]").dataset.events);
const [steps, draft, now] = ["steps", "draft", "now"].map((id) => document.getElementById(id));
const bar = document.querySelector("progress");
const judged = new Set();
const on = (type, handle) => stream.addEventListener(type, (event) => handle(JSON.parse(event.data)));

on("step", ({ text }) => {
  steps.append(element("li", text, "step"));
  now.textContent = `${text}…`;
  bar.hidden = true;
});
on("notice", ({ text }) => steps.append(element("li", text, "aside")));
on("progress", ({ done, total }) => Object.assign(bar, { max: total || 1, value: done, hidden: done >= total }));
on("draft", ({ text }) => {
  const following = draft.scrollHeight - draft.scrollTop - draft.clientHeight < 40;
  draft.append(element("p", text));
  if (following) draft.scrollTop = draft.scrollHeight;
});
on("judged", ({ attempt }) => {
  if (judged.has(attempt.number)) return; // a run in another process is replayed on each reconnection
  judged.add(attempt.number);
  const failed = attempt.checks.filter((check) => check.status === "FAIL");
  const passed = attempt.checks.filter((check) => check.status === "PASS");
  for (const { id, status } of attempt.checks) {
    const chip = document.querySelector(`[data-check="${id}"]`);
    chip.dataset.status = status;
    chip.lastElementChild.textContent = `: ${status.replace("_", " ").toLowerCase()}`;
  }
  steps.append(element("li", `${passed.length} of 6 checks passed`, failed.length ? "fail" : "pass"));
  for (const { name, findings } of failed) steps.append(element("li", `${name}: ${findings[0].reason}`, "aside"));
});
on("finished", () => {
  stream.close();
  location.reload();
});

// The browser reconnects by itself, and the service replays what was missed.
const LOST = "The service does not answer. Start it again with “lessonproof serve”: this run can then be resumed.";
stream.onerror = () => fetch("/health").then((reply) => reply.ok || location.reload(), () => complain(LOST));
stream.onopen = () => complain("");
