// The form for a new lesson. A file is uploaded as soon as it is added.
const form = document.getElementById("new");
const picker = form.querySelector("[type=file]");
const uploads = new Map(); // list item -> promise of its id

function addFiles(files) {
  complain("");
  for (const file of files) {
    if (file.size > picker.dataset.limit) {
      complain(`${file.name} is over the limit of ${picker.dataset.limit / 1e6} MB. Split it into smaller files.`);
      continue;
    }
    const item = element("li", file.name);
    const remove = element("button", "Remove");
    const body = new FormData();
    remove.type = "button";
    remove.ariaLabel = `Remove ${file.name}`;
    remove.onclick = () => uploads.delete(item) && item.remove();
    item.append(remove);
    document.getElementById("files").append(item);
    body.append("file", file);
    uploads.set(item, post("/sources", body).then((upload) => upload.id));
    uploads.get(item).catch((error) => {
      remove.click();
      complain(error.message);
    });
  }
}

picker.addEventListener("change", () => {
  addFiles([...picker.files]);
  picker.value = "";
});
for (const type of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dragging", type === "dragover");
    if (type === "drop") addFiles([...event.dataTransfer.files]);
  });
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  const fields = new FormData(form);
  const lines = (name) => (fields.get(name) ?? "").split("\n").map((line) => line.trim()).filter(Boolean);
  act(event.submitter, async () =>
    post("/runs", {
      topic: fields.get("topic"),
      sources: [...(await Promise.all(uploads.values())), ...lines("urls")],
      audience: lines("audience")[0],
      must_cover: lines("points"),
      quiz: fields.has("quiz"),
      web: fields.has("web"),
    }),
  );
});
