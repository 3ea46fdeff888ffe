// A share: the answers are in this file, and the marks stay in the browser until they are saved.

const desk = {
  marker: START.marker,
  state: kept.get("marks") ?? { marks: [], items: [], unsaved: false },

  async call(name, request = {}) {
    return this[name](request);
  },

  store(unsaved = true) {
    this.state.unsaved = unsaved;
    if (!kept.set("marks", this.state) && unsaved) {
      warn("This browser will not keep your marks. Save them to a file before you close this page.");
    }
    $("#download").classList.toggle("primary", unsaved);
  },

  pile: (key) => START.piles.find((pile) => pile.question.key === key),

  markOf(question, answer) {
    return this.state.marks.findLast((mark) => mark.question === question && mark.answer === answer.id);
  },

  waiting(key) {
    return this.pile(key).answers.filter((answer) => !this.markOf(key, answer));
  },

  question({ question: key }) {
    const { question, answers } = this.pile(key);
    const size = (some) => some.reduce((sum, answer) => sum + answer.students.length, 0);
    const added = this.state.items.filter((item) => item.question === key);
    const said = this.state.marks.filter((mark) => mark.question === key).map((mark) => mark.comment);
    return {
      ...question,
      rubric: [...question.rubric, ...added],
      comments: [...new Set([...said.reverse(), ...question.comments])].filter(Boolean),
      total: size(answers),
      waiting: size(this.waiting(key)),
    };
  },

  view(key, answer) {
    const mark = answer && this.markOf(key, answer);
    const marked = mark && { ticks: mark.ticks ?? [], points: mark.points, comment: mark.comment, mark };
    return { question: this.question({ question: key }), answer: answer && { ...answer, ...marked } };
  },

  overview() {
    const questions = START.piles.map((pile) => this.question({ question: pile.question.key }));
    return { questions, reviews: [], ungraded: [], repairs: [], shares: [] };
  },

  next({ question, after, skipped }) {
    const free = this.waiting(question).filter((answer) => !skipped.includes(answer.id));
    return this.view(question, free.find((answer) => answer.id === after) ?? free[0]);
  },

  open({ question, students }) {
    return this.view(question, this.pile(question).answers.find((answer) => answer.id === students[0]));
  },

  save({ question, seen, ticks, points, comment, score, token }) {
    const [answer, at] = [seen[0].student, new Date().toISOString()];
    this.state.marks.push({ question, answer, ticks, points, comment, score, token, at, marker: this.marker });
    this.store();
    return { action: token };
  },

  undo({ action }) {
    this.state.marks = this.state.marks.filter((mark) => mark.token !== action);
    this.store();
  },

  add_item({ question, points, text }) {
    const item = { question, id: `added-${newId()}`, points, text, html: el("p", {}, text).outerHTML };
    this.state.items.push(item);
    this.store();
    return item;
  },

  answers({ question }) {
    const rows = this.pile(question).answers.map((answer) => {
      const { score = null, marker = "", at = null } = this.markOf(question, answer) ?? {};
      return { student: answer.id, label: answer.label, words: answer.words, score, marker, at };
    });
    return { question: this.question({ question }), rows };
  },

  notebook({ student, question }) {
    const cells = START.notebooks[`${student} ${this.pile(question).question.notebook}`];
    return cells.map(([question, piece]) => ({ question, html: START.pieces[piece] }));
  },

  leave() {},

  download() {
    const { marks, items } = this.state;
    const text = JSON.stringify({ format: 1, share: START.id, marks, items }, null, 1);
    const href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
    el("a", { href, download: START.file }).click();
    this.store(false);
    tell(`Saved ${counted(marks.length, "mark")} as ${START.file}. Send that file back.`);
  },

  /** For a marker who carries on in another browser. */
  async load(file) {
    const saved = await file.text().then(JSON.parse).catch(() => null);
    if (saved?.share !== START.id) throw new Error("That file does not hold marks for this share.");
    const merged = (list, key) => [...new Map([...saved[list], ...this.state[list]].map((each) => [each[key], each])).values()];
    this.state.marks = merged("marks", "token").sort((a, b) => a.at.localeCompare(b.at));
    this.state.items = merged("items", "id");
    this.store(this.state.unsaved);
  },
};

addEventListener("storage", () => (desk.state = kept.get("marks") ?? desk.state));
addEventListener("beforeunload", (event) => desk.state.unsaved && event.preventDefault());
