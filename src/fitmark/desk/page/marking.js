// One answer at a time, beside its question and its scheme.

const sitting = {
  question: null,
  answer: null,
  /** The mark being made. It is in the browser's storage until the gradebook has it. */
  draft: null,
  skipped: [],
  /** The answers that were marked here, for going back. */
  trail: [],
  /** Opened from a list, to which saving returns. */
  alone: false,
};

const draftName = () => `draft ${sitting.question.key} ${JSON.stringify(sitting.answer.seen)}`;
const overrules = () => sitting.answer.automatic !== null && sitting.question.kind !== "manual";

async function markQuestion(question) {
  Object.assign(sitting, { skipped: [], trail: [], alone: false });
  await showNext(question, keptByTab.get(`at ${question}`));
}

async function markOne(question, student) {
  Object.assign(sitting, { trail: [], alone: true });
  await reopen(question, [student]);
}

async function showNext(question, after) {
  const view = await desk.call("next", { question, after, skipped: sitting.skipped, named: app.named });
  if (view.answer) return showAnswer(view);
  const { waiting, title } = view.question;
  await go();
  const why = sitting.skipped.length ? "you skipped, or other markers have" : "other markers have";
  $("#news").prepend(waiting ? `The rest are ${counted(waiting, "answer")} that ${why}. ` : `Finished “${title}”. `);
}

async function reopen(question, students, draft) {
  showAnswer(await desk.call("open", { question, students, named: app.named }), draft);
}

function showAnswer({ question, answer }, draft) {
  Object.assign(sitting, { question, answer });
  keptByTab.set(`at ${question.key}`, answer.id);
  const typed = String(answer.points ?? "");
  const fresh = { ticks: answer.ticks, typed, comment: answer.comment, reason: answer.reason };
  sitting.draft = { ...(draft ?? kept.get(draftName()) ?? fresh) };
  sitting.draft.token ??= newId();
  const progress = el("progress", { max: question.total, value: question.total - question.waiting, "aria-label": "Marked" });
  show({
    title: question.title,
    beside: [progress, el("span", { id: "left" }, question.waiting ? `${question.waiting.toLocaleString("en-GB")} to go` : "All marked")],
    kind: "marking",
    content: [el("div.reading", {}, promptPanel(), answerPanel()), schemePanel()],
    keys: markingKeys(),
  });
  drawScheme();
  drawComments();
  rest();
}

/** Puts the focus where the next key is wanted. */
function rest() {
  const box = $("#points");
  if (sitting.question.rubric.some((item) => item.in_scheme)) return $("#answer").focus();
  box.focus();
  box.select();
}

function promptPanel() {
  const { question, answer } = sitting;
  const properties = { "aria-label": "The question", tabindex: 0 };
  return el("section.prompt", properties, el("div.prose", { html: question.prompt }), el("div", { html: answer.given }));
}

function answerPanel() {
  const { answer } = sitting;
  const work = el("div.work", { html: answer.work || "<p class=muted>They wrote nothing here. N shows the whole notebook.</p>" });
  for (const prose of work.querySelectorAll(".prose")) underlineNumbers(prose, answer.numbers);
  const others = answer.students.length - 1;
  const same = answer.partners === others ? `Marked once for a group of ${others + 1}` : `The same answer from ${counted(others, "other")}, marked with it`;
  const numbers = answer.numbers.map((each) =>
    el(`li.${each.tone}`, {}, el("b", {}, each.quoted), ": ", each.finding, " ", el("span.muted", {}, each.source)));
  return el("div.sheet", {},
    el("div.top", {},
      el("h2.kicker", { id: "whose" }, answer.name || `Answer ${answer.label}`),
      others > 0 && el("span.tag", { id: "same" }, same),
      others > answer.partners && !START.piles && button(["Mark it alone ", kbd("X")], () => act(separate), "quiet")),
    el("section", { id: "answer", tabindex: 0, "aria-labelledby": "whose" }, el("div.verdicts", { html: answer.verdict }), work,
      answer.rests_on && el("div.work", { id: "rests-on", html: answer.rests_on })),
    numbers.length > 0 && el("ul.numbers", { "aria-label": "The numbers in this answer", tabindex: 0 }, numbers));
}

function underlineNumbers(prose, numbers) {
  if (!numbers.length) return;
  const escaped = numbers.map((each) => each.quoted.replace(/[\\.+]/g, "\\$&")).sort((a, b) => b.length - a.length);
  const pattern = new RegExp(`(?<![\\w.])(${escaped.join("|")})(?![\\d%]|[.,]\\d)`);
  const walker = document.createTreeWalker(prose, NodeFilter.SHOW_TEXT);
  const texts = [];
  while (walker.nextNode()) texts.push(walker.currentNode);
  for (const text of texts.filter((each) => !each.parentElement.closest("math"))) {
    text.replaceWith(...text.data.split(pattern).map((piece, at) => {
      const number = at % 2 && numbers.find((each) => each.quoted === piece);
      return number ? el(`mark.${number.tone}`, { title: number.finding }, piece) : piece;
    }));
  }
}

function schemePanel() {
  const { question, answer, draft } = sitting;
  const typing = (name) => (event) => change({ [name]: event.target.value });
  const points = el("input", { id: "points", type: "text", inputmode: "decimal", autocomplete: "off", value: draft.typed, oninput: typing("typed") });
  const comment = el("textarea", { id: "comment", rows: 2, oninput: typing("comment") }, draft.comment);
  comment.addEventListener("input", drawComments);
  const [reason] = field("Reason for overruling, which the student reads", { id: "reason", value: draft.reason, oninput: typing("reason") });
  const history = [
    answer.mark && `${answer.mark.marker || "Somebody"} gave ${marks(answer.mark.score)}${answer.mark.at ? ` on ${when(answer.mark.at)}` : ""}.`,
    answer.earlier && `${answer.earlier.marker || "Somebody"} had marked an earlier version of this answer.`,
    overrules() && `The automatic mark is ${marks(answer.automatic)}.`,
    answer.taken && "Another marker has this answer too.",
  ].filter(Boolean);
  return el("section.scheme", { "aria-label": "Your mark" },
    el("div.items", { tabindex: 0, role: "group", "aria-label": "Marking scheme" },
      el("div.top", {}, el("h2.kicker", {}, "Marking scheme"), button(["Add an item ", kbd("+")], addItem, "quiet")),
      el("ul", { id: "rubric" }),
      el("div.prose", { html: question.scheme }),
      answer.worked && el("div", { id: "worked" }, el("h3.kicker", {}, "The key, on their data"), el("div.prose", { html: answer.worked })),
      question.model && el("details", { id: "model", open: app.model || !(question.scheme || question.rubric.length), ontoggle: (event) => question.rubric.length && (app.model = event.target.open) },
        el("summary", {}, "Model answer ", kbd("V")), el("div", { html: question.model }))),
    el("div.giving", {},
      history.length > 0 && el("p.history", {}, history.join(" ")),
      overrules() && reason,
      el("label.field", {}, el("span", {}, "Comment ", kbd("C")), comment),
      el("ul", { id: "comments", "aria-label": "Earlier comments" }),
      el("div.total", {},
        el("label", { for: "points" }, "Mark ", kbd("M")), points, el("span", {}, `out of ${marks(question.max)}`),
        button(["Save ", kbd("Enter")], () => act(save), "primary"))));
}

function tickedTotal() {
  const { question, draft } = sitting;
  const sum = question.rubric.reduce((sum, item) => sum + (draft.ticks.includes(item.id) ? item.points : 0), 0);
  // As in the gradebook, a scheme that only takes points off starts from full marks.
  const scheme = question.rubric.filter((item) => item.in_scheme).map((item) => item.points);
  const start = Math.max(...scheme) <= 0 && Math.min(...scheme) < 0 ? question.max : 0;
  return Math.min(Math.max(start + sum, 0), question.max);
}

function drawScheme() {
  const { question, answer } = sitting;
  fill($("#rubric"), question.rubric.map((item, at) => {
    const worth = (item.points > 0 ? "+" : "") + marks(item.points);
    const edit = { type: "button", onclick: () => editItem(item), "aria-label": `${worth}: change item ${at + 1}` };
    return el("li", {},
      el("label", {},
        el("input", { type: "checkbox", value: item.id, onchange: () => toggle(item) }),
        kbd(at < 9 ? at + 1 : "·"),
        el("span.prose", { html: item.html + (answer.recognised.includes(item.id) ? "<small>Found in the plot</small>" : "") })),
      START.piles ? el("span.worth", {}, worth) : el("button.worth", edit, worth));
  }));
  drawTicks();
}

/** A mark that is typed takes the place of the ticks. */
const ticksInForce = () => (sitting.draft.typed.trim() ? [] : sitting.draft.ticks);

function drawTicks() {
  const { question, draft } = sitting;
  for (const box of $("#rubric").querySelectorAll("input")) box.checked = ticksInForce().includes(box.value);
  const decided = question.rubric.length && (draft.ticks.length || draft.zero);
  $("#points").placeholder = decided ? marks(tickedTotal()) : "";
}

function change(changes) {
  Object.assign(sitting.draft, changes, { token: newId() });
  kept.set(draftName(), sitting.draft);
  drawTicks();
}

function tick(ticks) {
  $("#points").value = "";
  warn("");
  change({ ticks, typed: "", zero: true });
}

function toggle({ id }) {
  const ticks = ticksInForce();
  tick(ticks.includes(id) ? ticks.filter((each) => each !== id) : [...ticks, id]);
}

function drawComments() {
  const words = sitting.draft.comment.toLowerCase().split(/\s+/);
  const matching = sitting.question.comments.filter((text) => words.every((word) => text.toLowerCase().includes(word)));
  fill($("#comments"), matching.slice(0, 30).map((text) =>
    el("li", {}, el("button", { type: "button", title: text, onclick: () => (useComment(text), rest()) }, text))));
}

function useComment(comment) {
  $("#comment").value = comment;
  change({ comment });
}

/** The arrows go through earlier comments, unless they are needed to move about in a new one. */
function stepThroughComments(step) {
  const buttons = [...$("#comments").querySelectorAll("button")];
  const at = buttons.findIndex((each) => each.title === sitting.draft.comment);
  const chosen = buttons[at + step];
  if (!chosen) return false;
  useComment(chosen.title);
  for (const each of buttons) each.classList.toggle("chosen", each === chosen);
  chosen.scrollIntoView({ block: "nearest" });
  return true;
}

function markToSave() {
  const { question, answer, draft } = sitting;
  const ticks = draft.ticks.filter((id) => question.rubric.some((item) => item.id === id));
  const { comment, reason, token } = draft;
  if (overrules() && !answer.mark && !draft.typed.trim() && !ticks.length && comment.trim()) {
    return { ticks: null, points: null, score: answer.automatic, comment, reason, token };
  }
  const typed = draft.typed.trim() || !question.rubric.length;
  // So that pressing Enter twice cannot give an unread answer 0.
  if (!typed && !ticks.length && !draft.zero && !answer.mark) {
    throw new Error("Nothing is ticked. To give no marks, press 0 and then Enter.");
  }
  const points = typed ? typedNumber(draft.typed, 0, question.max) : null;
  if (overrules() && !draft.reason.trim()) {
    $("#reason").focus();
    throw new Error("Give a reason for overruling the automatic mark.");
  }
  return { ticks: typed ? null : ticks, points, score: points ?? tickedTotal(), comment, reason, token };
}

async function save(overwrite = false) {
  const { question, answer, draft } = sitting;
  const mark = markToSave();
  kept.set(draftName(), draft);
  let saved;
  try {
    saved = await desk.call("save", { question: question.key, seen: answer.seen, overwrite, ...mark });
  } catch (error) {
    if (error.conflict) return askWhichMark(error.message, mark.score);
    if (!error.changed) throw new Error(`Not saved. ${error.message} Your mark is kept here: press Enter to try again.`);
    await reopen(question.key, [answer.id], { ...draft, ticks: [], typed: "", zero: false });
    throw new Error("Not saved. This work has been handed in again since you opened it. Here it is now.");
  }
  kept.set(draftName(), null);
  const whom = answer.students.length > 1 ? counted(answer.students.length, "student") : answer.name || answer.label;
  if (done.all.at(-1)?.action !== saved.action) {
    didThis(saved.action, `Saved ${marks(mark.score)} out of ${marks(question.max)} for ${whom}`, { question: question.key, students: answer.students, draft });
  }
  await moveOn().catch((error) => {
    throw new Error(`That mark is saved, but the next answer did not come. ${error.message}`);
  });
}

async function moveOn() {
  const { question, answer } = sitting;
  if (sitting.alone) return go(...app.cameFrom);
  await showNext(question.key, answer.id);
  sitting.trail.push(answer.students);
}

function askWhichMark(message, score) {
  const choose = (work) => () => (dialog.close(), act(work));
  const keep = button("Keep their mark", choose(() => (kept.set(draftName(), null), moveOn())), "primary");
  const replace = button(`Replace it with my ${marks(score)}`, choose(() => save(true)));
  const dialog = openDialog("Already marked", [el("p", {}, message), el("p.choices", {}, keep, replace)]);
  keep.focus();
}

async function undo() {
  const last = done.all.at(-1);
  if (!last) return tell("There is nothing to undo.");
  await desk.call("undo", { action: last.action });
  done.drop();
  tell(`Undone: ${last.what}.`);
  if (!last.draft) return app.kind === "marking" ? refreshScheme() : route();
  Object.assign(sitting, { alone: false, trail: sitting.question?.key === last.question ? sitting.trail.slice(0, -1) : [] });
  history.replaceState(null, "", address("mark", last.question));
  await reopen(last.question, last.students, { ...last.draft, token: newId() });
}

async function skip() {
  sitting.skipped.push(...sitting.answer.students);
  await moveOn();
}

async function back() {
  if (!sitting.trail.length) return tell("There is no earlier answer here. L lists them all.");
  await reopen(sitting.question.key, sitting.trail.at(-1));
  sitting.trail.pop();
}

const separate = () => reopen(sitting.question.key, [sitting.answer.id], sitting.draft);

async function refreshScheme() {
  const { rubric } = await desk.call("question", { question: sitting.question.key });
  sitting.question.rubric = rubric;
  drawScheme();
  rest();
}

function itemDialog(title, item, note, submit) {
  const [words, text] = field("What it is for, which students read", { value: item.text, required: true });
  const [worth, points] = field("Points, which may be negative", { value: item.points, inputmode: "decimal" });
  const { key, max } = sitting.question;
  ask(title, [item.id ? [worth, words] : [words, worth], el("p.muted", {}, note)], "Save", () =>
    submit({ question: key, item: item.id, text: text.value, points: typedNumber(points.value, -max, max) }));
}

function addItem() {
  itemDialog("Add an item", { text: "", points: "" }, "It is ticked for this answer, and offered for every other.", async (request) => {
    const item = await desk.call("add_item", request);
    return () => refreshScheme().then(() => toggle(item));
  });
}

function editItem(item) {
  itemDialog("Change an item", item, "Everybody who has this item ticked moves with it.", async (request) => {
    didThis((await desk.call("change_item", request)).action, `The item is now worth ${marks(request.points)}`);
    return refreshScheme;
  });
}

async function showNotebook() {
  const { question, answer } = sitting;
  const cells = await desk.call("notebook", { question: question.key, student: answer.id, named: app.named });
  const shown = cells.map((cell) => el(`div.${cell.question === question.key ? "here" : ""}`, { html: cell.html }));
  const pages = el("div.pages", { tabindex: 0, role: "group", "aria-label": "Cells" }, shown);
  const dialog = openDialog(`The whole notebook of ${answer.name || answer.label}`, pages, "notebook");
  dialog.addEventListener("keydown", (event) => {
    if (event.key === "n") event.stopPropagation(), dialog.close();
  });
  pages.focus();
  // A picture has no height until it is decoded, and would then push the answer out of sight.
  await Promise.allSettled([...pages.querySelectorAll("img")].map((picture) => picture.decode()));
  $(".here", pages)?.scrollIntoView({ block: "center" });
}

/** Each key, what it does, and whether the foot of the page lists it. */
function markingKeys() {
  const { key } = sitting.question;
  const scheme = () => sitting.question.rubric.filter((item) => item.in_scheme && item.points > 0);
  const focus = (selector) => () => ($(selector).focus(), $(selector).select());
  const served = !START.piles;
  return [
    sitting.question.rubric.length > 0 && ["1–9", "Tick", null, true],
    sitting.question.rubric.length > 0 && ["A", "Tick all", () => tick(scheme().map((item) => item.id)), true],
    sitting.question.rubric.length > 0 && ["0", "None", () => tick([]), true],
    ["Enter", "Save and move on", () => act(save)],
    ["M", "Type a mark", focus("#points")],
    ["C", "Comment. ↓ and ↑ go through earlier ones", focus("#comment")],
    ["+", "Add an item to the scheme", addItem],
    served && ["E", "Change an item’s points: Tab to it, then Enter", () => $("button.worth")?.focus()],
    ["V", "View the model answer", () => $("#model")?.toggleAttribute("open")],
    ["S", "Skip", () => act(skip), true],
    ["B", "Back", () => act(back), true],
    ["N", "Notebook", () => act(showNotebook), true],
    served && ["X", "Mark this student apart from identical answers", () => act(separate)],
    ["L", "List every answer to this question", () => act(() => go("answers", key))],
    served && ["R", "Repair this question", () => act(() => go("repair", key))],
  ].filter(Boolean);
}

/** True when the key has been dealt with here. */
function markingKey(event) {
  const { target, key } = event;
  const typing = target.matches("input[type=text], textarea");
  if (typing && key === "Escape" && target.id !== "points") return $("#answer").focus(), true;
  if (typing && key === "Enter") return !event.shiftKey && (event.repeat || act(save), true);
  if (target.id === "comment" && /^Arrow(Up|Down)$/.test(key)) return stepThroughComments(key === "ArrowUp" ? -1 : 1);
  // By position too, since a French keyboard has its digits on Shift.
  const digit = /^\d$/.test(key) ? key : !event.shiftKey && event.code.match(/^Digit(\d)$/)?.[1];
  if (typing || !digit) return false;
  const { rubric } = sitting.question;
  if (!rubric.length) return rest(), false;
  if (!event.repeat && digit === "0") tick([]);
  else if (!event.repeat && rubric[digit - 1]) toggle(rubric[digit - 1]);
  return true;
}
