// Without this script a note opens as a link's target. With it, a whole sentence can be selected, and the quiz keeps score.
document.documentElement.classList.add("scripted");
let opener = null;
const noteOf = (link) => document.getElementById(link.hash.slice(1));

function closeNote(refocus) {
  if (!opener) return;
  noteOf(opener).classList.remove("open");
  opener.setAttribute("aria-expanded", "false");
  if (refocus) opener.focus();
  opener = null;
}

function openNote(link) {
  const note = noteOf(link);
  opener = link;
  link.setAttribute("aria-expanded", "true");
  note.classList.add("open");
  const words = (link.closest(".claim") ?? link).getBoundingClientRect();
  const beside = getComputedStyle(note).position === "absolute";
  note.style.translate = beside ? `0 ${words.top - note.parentElement.getBoundingClientRect().top}px` : "";
  note.focus({ preventScroll: true });
  // Keep both in view: the sheet must not cover the words, nor the card hang below the window.
  const box = note.getBoundingClientRect();
  const hidden = (beside ? box.bottom - innerHeight : words.bottom - box.top) + 16;
  if (hidden > 0) scrollBy(0, Math.min(hidden, words.top - 16));
}

for (const link of document.querySelectorAll("[data-note]")) link.setAttribute("aria-expanded", "false");

document.addEventListener("click", (event) => {
  const { target } = event;
  if (target.closest(".close")) {
    event.preventDefault();
    return closeNote(true);
  }
  if (target.closest(".note")) return;
  const direct = target.closest("[data-note]");
  if (!direct && !getSelection().isCollapsed) return; // the reader is copying text
  const link = direct ?? target.closest(".claim")?.querySelector(".mark");
  const wasOpen = link === opener;
  closeNote(false);
  if (direct) event.preventDefault();
  if (link && !wasOpen) openNote(link);
});
document.addEventListener("keydown", (event) => event.key === "Escape" && closeNote(true));

const quiz = document.querySelector(".quiz form");
if (quiz) {
  const questions = [...quiz.querySelectorAll(".question")];
  const score = () => {
    const done = questions.filter((question) => question.querySelector("[open]"));
    const right = done.filter((question) => question.querySelector(".key :checked"));
    for (const question of questions) {
      for (const input of question.querySelectorAll("input")) input.disabled = done.includes(question) && !input.checked;
    }
    quiz.querySelector("output").textContent = done.length ? `${right.length} of ${done.length} right` : "";
    quiz.querySelector("[type=reset]").hidden = !done.length;
  };
  quiz.addEventListener("toggle", score, true);
  quiz.addEventListener("reset", () => quiz.querySelectorAll("details").forEach((answer) => (answer.open = false)));
}
