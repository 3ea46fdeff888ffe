// The frame round every screen: addresses, the header, and the keyboard.

const app = { named: false, model: false, kind: "", keys: [], at: [], cameFrom: [] };

const SCREENS = {
  mark: markQuestion,
  answer: markOne,
  answers: showAnswers,
  questions: showQuestions,
  repair: showRepair,
  students: showStudents,
  student: showStudent,
  markers: showMarkers,
};

async function route() {
  const parts = location.hash.split("/").slice(1).map(decodeURIComponent);
  if (parts[0] === "answer" && app.at[0] !== "answer") app.cameFrom = app.at;
  if (app.kind === "marking") await desk.call("leave");
  await (SCREENS[parts[0]] ?? showOverview)(...parts.slice(1));
  app.at = parts;
}

function go(...parts) {
  history.pushState(null, "", address(...parts));
  return route();
}

function show({ title, content, kind = "screen", beside = [], keys = [] }) {
  app.kind = kind;
  app.keys = [
    ...keys,
    kind !== "marking" && ["↑ ↓", "Move", null, true],
    ["U", "Undo", () => act(undo), true],
    START.piles ? ["D", "Save my marks to a file", () => desk.download()] : ["W", app.named ? "Hide names" : "Show names", () => act(toggleNames), kind === "marking"],
    kind !== "overview" && ["Esc", "Overview", () => act(go), kind !== "marking"],
    ["?", "All keys", showKeys, true],
  ].filter(Boolean);
  document.title = `${title} · Marking desk`;
  $("h1").textContent = title;
  fill($("#beside"), beside);
  $("main").className = kind;
  fill($("main"), kind === "marking" ? content : el("div.column", {}, content));
  fill($("#keys"), app.keys.filter((key) => key[3]).map(([key, label, press]) =>
    press ? button([kbd(key), " ", label], () => (app.kind === "marking" && rest(), press()), "quiet") : el("span", {}, kbd(key), " ", label)));
  // So that wide output can be scrolled from the keyboard.
  for (const block of $("main").querySelectorAll(".block")) if (block.scrollWidth > block.clientWidth) block.tabIndex = 0;
  // The headings in a prompt or an answer would otherwise skip a level.
  for (const heading of $("main").querySelectorAll("h4, h5, h6")) heading.setAttribute("aria-level", 2);
  ($(".first") ?? $(".stop"))?.focus();
}

function showKeys() {
  openDialog("Keys", el("dl", {}, app.keys.map(([key, label]) => [el("dt", {}, kbd(key)), el("dd", {}, label)])));
}

async function toggleNames() {
  app.named = !app.named;
  await (app.kind === "marking" ? reopen(sitting.question.key, sitting.answer.students, sitting.draft) : route());
}

function nameMarker() {
  const [label, name] = field("Your name, which is recorded with each mark", { value: desk.marker, required: true, maxlength: 60 });
  ask("Who is marking?", label, "Save", () => {
    kept.set(`instead of ${START.marker}`, (desk.marker = name.value.trim() || START.marker));
    drawMarker();
    return () => (app.kind === "marking" ? rest() : route());
  });
}

function drawMarker() {
  const label = ["Marking as ", el("b", {}, desk.marker)];
  if (!START.piles) return fill($("#marker"), button(label, nameMarker, "quiet"));
  const download = button(["Save my marks ", kbd("D")], () => desk.download(), desk.state.unsaved ? "primary" : "");
  download.id = "download";
  fill($("#marker"), el("span", {}, label), download);
}

function moveFocus(step) {
  const stops = [...document.querySelectorAll(".stop")];
  stops[stops.indexOf(document.activeElement) + step]?.focus();
}

document.addEventListener("keydown", (event) => {
  const { target, key } = event;
  const altGraph = event.getModifierState("AltGraph");
  if (((event.ctrlKey || event.metaKey || event.altKey) && !altGraph) || event.isComposing || $("dialog[open]")) return;
  // A key pressed now would be meant for an answer that is not on the screen yet.
  if (busy) return key === "Tab" || /^F\d/.test(key) || event.preventDefault();
  if (app.kind === "marking" && markingKey(event)) return event.preventDefault();
  if (app.kind !== "marking" && /^Arrow(Up|Down)$/.test(key)) return moveFocus(key === "ArrowUp" ? -1 : 1), event.preventDefault();
  // No letter belongs in a mark, so letters keep their meanings in the mark box.
  const typing = target.matches("input[type=text], textarea") && !(target.id === "points" && /^[a-z?]$/i.test(key));
  if ((typing && key !== "Escape") || (key === "Enter" && target.matches("a, button, summary, [type=file]"))) return;
  const name = key === "Escape" ? "Esc" : key.length === 1 ? key.toUpperCase() : key;
  const press = app.keys.find(([each]) => each === name)?.[2];
  if (!press) return;
  event.preventDefault();
  if (!event.repeat) press();
});

addEventListener("hashchange", function follow() {
  if (busy) return setTimeout(follow, 50);
  tell();
  act(route);
});
// The token has become a cookie, and should not stay in the address bar.
if (location.search) history.replaceState(null, "", location.pathname + location.hash);
drawMarker();
act(route);
