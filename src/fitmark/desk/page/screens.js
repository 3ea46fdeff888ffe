// The screens round the marking: what waits, lists of answers, repairs, students and markers.

const section = (title, ...content) => el("section", {}, el("h2", {}, title), content);
const score = (value, most) => (value === null ? el("span.muted", {}, "waiting") : `${marks(value)} / ${marks(most)}`);
const byWhom = ({ marker, at }) => [marker, at && when(at)].filter(Boolean).join(", ");

/** Asks the server for something that can be undone, and draws the screen again. */
async function perform(call, request, what) {
  didThis((await desk.call(call, request)).action, what);
  await route();
}

function withdrawButton(entry, label) {
  return button(label, () => act(async () => {
    await desk.call("undo", { action: entry.action });
    done.store(done.all.filter((each) => each.action !== entry.action));
    tell(`Undone: ${entry.what}`);
    await route();
  }));
}

function questionRow(question) {
  const { key, title, total, waiting } = question;
  return el("li", {},
    link(title, waiting ? "mark" : "answers", key),
    el("progress", { max: total || 1, value: total - waiting, "aria-label": `Marked in ${title}` }),
    el(`span.count.${waiting ? "waits" : ""}`, {}, waiting ? `${waiting.toLocaleString("en-GB")} to go` : "Done"));
}

function reviewCard(review) {
  const clear = () => act(() => perform("clear_review", { student: review.student, notes: review.notes }, `Cleared the review of ${review.name}`));
  return el("li.case", {},
    el("div", {}, el("h3", {}, link(review.name, "student", review.student)), review.notes.map((note) => el("p", {}, note))),
    button("Clear the review", clear, "stop"));
}

function joinButton({ student, name }) {
  return button("Put in a group", () => {
    const [label, ids] = field("The ids of those they worked with, separated by commas", { required: true });
    const note = el("p.muted", {}, "An answer that they share is marked once. A review about a shared id goes at the next fitmark grade.");
    ask(`A group for ${name}`, [label, note], "Save", async () => {
      didThis((await desk.call("join", { student, text: ids.value })).action, "They are now a group");
      return route;
    });
  }, "stop");
}

function ungradedCard(work) {
  const give = () => {
    const [mark, points] = field(`Mark out of ${marks(work.max)}, before any late penalty`, { inputmode: "decimal" });
    const [words, comment] = field("Comment, which the student reads");
    ask(`A mark for ${work.name}`, [mark, words], "Save", async () => {
      const request = { student: work.student, fingerprint: work.fingerprint, points: typedNumber(points.value, 0, work.max), comment: comment.value, overwrite: work.score !== null };
      didThis((await desk.call("mark_whole", request)).action, `Saved ${marks(request.points)} for ${work.name}`);
      return route;
    });
  };
  return el("li.case", {},
    el("div", {}, el("h3", {}, work.name), work.notes.map((note) => el("p", {}, note)), el("p.muted", {}, "Their files are in ", el("code", {}, work.folder))),
    button(work.score === null ? "Give a mark" : `Change ${marks(work.score)} / ${marks(work.max)}`, give, "stop"));
}

function repairList(repairs) {
  return repairs.length > 0 && section("Repairs in force", el("ul.cases", {}, repairs.map((entry) =>
    el("li.case", {}, el("div", {}, el("h3", {}, entry.title), el("p", {}, entry.what), el("p.muted", {}, byWhom(entry))), withdrawButton(entry, "Withdraw")))));
}

function shareAdvice() {
  const file = el("input", { type: "file", accept: ".json", onchange: () => act(() => desk.load(file.files[0]).then(route)) });
  return section("Sending your marks back",
    el("p", {}, "This browser keeps your marks as you go. When you have finished, press ", kbd("D"), " to save them as a file, and send that file back. You can send it more than once."),
    el("label.field", {}, el("span", {}, "To carry on from another computer, open the marks that you saved there"), file));
}

async function showOverview() {
  const all = await desk.call("overview");
  const written = all.questions.filter((question) => question.kind === "manual");
  const held = all.questions.filter((question) => question.kind !== "manual" && question.waiting);
  const left = [
    [all.questions.reduce((sum, question) => sum + question.waiting, 0), "answer", "to mark"],
    [all.reviews.length, "review", "to look at"],
    [all.ungraded.filter((work) => work.score === null).length, "submission", "with no mark"],
  ].filter(([count]) => count).map(([count, noun, verb]) => `${counted(count, noun)} ${verb}`);
  const finished = START.piles ? "Your share is marked." : "Nothing is waiting. Run fitmark feedback to hand the marks back.";
  show({
    title: all.title ?? START.title,
    kind: "overview",
    content: [
      el("p.lead", {}, left.length ? `${left.join(", ")}.` : all.stale ? "Nothing is ready to mark." : finished),
      all.stale && el("p.caution", {}, all.stale),
      !START.piles && el("nav.places", { "aria-label": "Other screens" },
        link("Repair a question", "questions"), link("Find a student", "students"), link("Compare markers", "markers"),
        el("a.stop", { href: "report", target: "_blank" }, "Class report")),
      written.length > 0 && section("Written answers and plots", el("ul.piles", {}, written.map(questionRow))),
      held.length > 0 && section("Held for a person", el("ul.piles", {}, held.map(questionRow))),
      all.reviews.length > 0 && section("Reviews", el("ul.cases", {}, all.reviews.map(reviewCard))),
      all.ungraded.length > 0 && section("Work that could not be graded", el("ul.cases", {}, all.ungraded.map(ungradedCard))),
      repairList(all.repairs),
      all.shares.length > 0 && section("Shares that are out", el("ul.cases", {}, all.shares.map((share) =>
        el("li.case", {}, el("div", {}, el("h3", {}, share.marker), el("p", {}, `${counted(share.left, "answer")}, which the desk gives to nobody else.`)),
          button("Put them back on the desk", () => act(() => desk.call("recall", { share: share.id }).then(route))))))),
      START.piles && shareAdvice(),
    ],
  });
  const open = [...document.querySelectorAll(".piles li")].filter((row) => $(".waits", row));
  const next = open.find((row) => $("a", row).hash !== address("mark", sitting.question?.key)) ?? open[0];
  (next ? $("a", next) : $(".cases .stop") ?? $(".stop"))?.focus();
}

/** A table that narrows as one types, and draws only its first rows. */
function searchable(label, headings, rows, words, cells) {
  const place = el("div");
  const draw = () => {
    const found = rows.filter((row) => words(row).toLowerCase().includes(input.value.trim().toLowerCase()));
    fill(place, table(headings, found.slice(0, 300).map(cells)),
      found.length > 300 && el("p.muted", {}, `And ${found.length - 300} more. Type to narrow the list.`));
  };
  const [search, input] = field(label, { class: "stop first", oninput: draw, onkeydown: (event) => event.key === "Enter" && $(".stop", place)?.click() });
  draw();
  return [search, place];
}

async function showAnswers(key) {
  const { question, rows } = await desk.call("answers", { question: key, named: app.named });
  show({
    title: question.title,
    content: [
      !START.piles && el("nav.places", { "aria-label": "Other screens" }, link("Repair this question", "repair", key)),
      searchable("Find by words, marker or label", ["Answer", "Begins", "Mark", "Marked by"], rows,
        (row) => `${row.label} ${row.words} ${row.marker}`,
        (row) => [link(row.label, "answer", key, row.student), row.words, score(row.score, question.max), byWhom(row)]),
    ],
  });
}

async function showQuestions() {
  const { questions } = await desk.call("overview");
  const rows = questions.map((each) => [link(each.title, "repair", each.key), each.max ? marks(each.max) : "none", each.lost.toLocaleString("en-GB")]);
  show({ title: "Repair a question", content: table(["Question", "Marks", "Students who lost some"], rows) });
}

async function showRepair(key) {
  const { question, mistakes, answers, repairs } = await desk.call("faults", { question: key });
  const repair = (label, title, kind, { match = "", max = question.max } = {}) => button(label, () => {
    const [worth, points] = field(`Marks for that answer, out of ${marks(max)}. Nobody’s mark goes down`, { value: marks(max), inputmode: "decimal" });
    const [why, reason] = field("Reason, which students read", { required: true });
    const partial = kind === "mistake" || kind === "answer";
    ask(title, [partial && worth, why], "Repair", async () => {
      const most = Number(marks(max));
      const credit = partial ? typedNumber(points.value, 0, most) / most : 1;
      didThis((await desk.call("repair", { question: key, kind, match, credit, reason: reason.value })).action, "Repaired");
      return route;
    });
  }, "stop");
  const rows = (faults, kind) => faults.map((fault) =>
    [link(fault.words, "answer", key, fault.example), fault.count, repair("Give credit", `Credit for: ${fault.words}`, kind, fault)]);
  show({
    title: question.title,
    content: [
      el("div.prose.muted", { html: question.prompt }),
      el("nav.places", { "aria-label": "Other screens" }, link("Every answer, to overrule one", "answers", key)),
      repairList(repairs),
      section("The whole class", el("p.choices", {},
        repair("Give everybody full marks", "Full marks for everybody", "everybody"),
        repair("Drop the question", "Drop the question from the total", "drop"))),
      mistakes.length > 0 && section("Everybody who made one mistake", table(["Mistake", "Students", "Repair"], rows(mistakes, "mistake"))),
      answers.length > 0 && section("Everybody who gave one answer", table(["Answer", "Students", "Repair"], rows(answers, "answer"))),
    ],
  });
}

async function showStudents() {
  const rows = await desk.call("students");
  show({
    title: "Find a student",
    content: searchable("Name or id", ["Student", "Status", "Mark so far"], rows, (row) => row.name,
      (row) => [link(row.name, "student", row.student), row.status, score(row.score, row.max)]),
  });
}

async function showStudent(student) {
  const found = await desk.call("student", { student });
  const questions = found.questions.map((each) => [link(each.title, "answer", each.key, student), each.words, score(each.score, each.max)]);
  const history = found.history.map((entry) => [entry.title, entry.what, byWhom(entry), entry.undone ? "Undone" : withdrawButton(entry, "Undo")]);
  show({
    title: found.name,
    content: [
      el("p.lead", {}, found.score === null ? "No mark yet." : `${marks(found.score)} out of ${marks(found.max)} so far.`),
      el("nav.places", { "aria-label": "Other screens" }, found.pages.map((page) => el("a.stop", { href: page.address, target: "_blank" }, `Feedback on ${page.title}`)), questions.length > 0 && joinButton(found)),
      found.group.length > 0 && el("p", {}, `In a group with ${found.group.join(", ")}.`),
      found.notes.map((note) => el("p.muted", {}, note)),
      found.review && section("Review", el("ul.cases", {}, reviewCard(found.review))),
      questions.length > 0 && section("Choose a question to see the work, or to overrule its mark", table(["Question", "Their answer", "Mark"], questions)),
      history.length > 0 && section("Hand marks", table(["Question", "What", "By", "Undo"], history)),
    ],
  });
}

async function showMarkers() {
  const questions = await desk.call("markers");
  const figure = (value) => (value === null ? "–" : value.toFixed(2).replace("-", "−"));
  const row = (each) => [each.marker, each.count, figure(each.mean), figure(each.sd), figure(each.others_mean === null ? null : each.mean - each.others_mean)];
  show({
    title: "Compare markers",
    content: [
      el("p.muted", {}, questions.length
        ? "Each marker at the desk gets a run of similar answers, so a gap may lie in the answers. Read some before you change any."
        : "Nobody has marked anything yet."),
      questions.map((question) => section(link(question.title, "answers", question.key),
        table(["Marker", "Answers", `Mean, out of ${marks(question.max)}`, "SD", "Above the others by"], question.markers.map(row)))),
    ],
  });
}
