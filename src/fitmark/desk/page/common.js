// What every screen uses: building elements, wording, messages, dialogs and the browser's storage.

const START = JSON.parse(document.getElementById("start").textContent);
const $ = (selector, within = document) => within.querySelector(selector);

/** Children are always text or elements. Only `html`, which the server has sanitised, is markup. */
function el(name, properties = {}, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes.filter(Boolean));
  for (const [key, value] of Object.entries(properties)) {
    if (value === false || value == null) continue;
    if (key === "html") element.innerHTML = value;
    else if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else element.setAttribute(key, value === true ? "" : value);
  }
  element.append(...present(children));
  return element;
}

const present = (children) => children.flat(3).filter((child) => child || child === 0);
const fill = (element, ...children) => element.replaceChildren(...present(children));
const kbd = (key) => el("kbd", {}, key);
const button = (label, onclick, kind = "") => el(`button.${kind}`, { type: "button", onclick }, label);
const address = (...parts) => "#/" + parts.map(encodeURIComponent).join("/");
/** The arrow keys move between the elements that are stops. */
const link = (label, ...parts) => el("a.stop", { href: address(...parts) }, label);
const marks = (value) => String(Math.round(value * 100) / 100).replace("-", "−");
const counted = (count, noun) => `${count.toLocaleString("en-GB")} ${noun}${count === 1 ? "" : "s"}`;
const when = (at) => new Date(at).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });
const newId = () => crypto.getRandomValues(new BigUint64Array(2)).join("-");

function field(label, properties = {}) {
  const input = el("input", { type: "text", autocomplete: "off", ...properties });
  return [el("label.field", {}, el("span", {}, label), input), input];
}

function table(headings, rows) {
  const head = el("tr", {}, headings.map((text) => el("th", { scope: "col" }, text)));
  const body = rows.map((cells) => el("tr", {}, cells.map((cell) => el("td", {}, cell))));
  return el("table.list", {}, el("thead", {}, head), el("tbody", {}, body));
}

/** A number as people type it, from `least` to `most`. */
function typedNumber(text, least, most) {
  const tidy = text.trim().replace(",", ".").replace("−", "-");
  const value = /^[-+]?(\d+\.?\d*|\.\d+)$/.test(tidy) ? Number(tidy) : NaN;
  if (!(value >= least && value <= most)) {
    const typed = tidy ? `“${text.trim()}” will not do. ` : "";
    throw new Error(`${typed}Type a number from ${marks(least)} to ${marks(most)}.`);
  }
  return value;
}

/** Storage may be full or forbidden, and marking goes on without it. */
function shelf(area) {
  const name = (key) => `fitmark ${START.id} ${key}`;
  return {
    get(key) {
      try { return JSON.parse(window[area].getItem(name(key))); } catch { return null; }
    },
    set(key, value) {
      try {
        if (value === null) window[area].removeItem(name(key));
        else window[area].setItem(name(key), JSON.stringify(value));
        return true;
      } catch { return false; }
    },
  };
}
const kept = shelf("localStorage");
const keptByTab = shelf("sessionStorage");

const tell = (...parts) => fill($("#news"), ...parts);
const warn = (text) => ($("#trouble").textContent = text);

let busy = false;

/** Does one thing at a time, and says so when it fails. */
async function act(work) {
  if (busy) return;
  busy = true;
  document.body.setAttribute("aria-busy", "true");
  warn("");
  try {
    await work();
  } catch (error) {
    warn(error.message);
  } finally {
    busy = false;
    document.body.removeAttribute("aria-busy");
  }
}

function openDialog(title, content, kind = "") {
  const heading = el("h2", { id: "dialog-title" }, title);
  const close = button(["Close ", kbd("Esc")], () => dialog.close(), "quiet");
  const dialog = el(`dialog.${kind}`, { "aria-labelledby": "dialog-title" }, el("div.top", {}, heading, close), content);
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/** A form in a dialog, which stays open and says why when `submit` fails. */
function ask(title, content, label, submit) {
  const problem = el("p.problem", { role: "alert" });
  const form = el("form", {}, content, problem, el("button.primary", {}, label, " ", kbd("Enter")));
  const dialog = openDialog(title, form);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    act(async () => {
      try {
        const then = await submit();
        dialog.close();
        await then?.();
      } catch (error) {
        if (!dialog.open) throw error;
        problem.textContent = error.message;
      }
    });
  });
  ($("input", form) ?? $("button", form)).focus();
  $("input", form)?.select();
}

/** What this tab has done, latest last, so that U can take it back. */
const done = {
  all: keptByTab.get("done") ?? [],
  add(entry) { this.store([...this.all.slice(-199), entry]); },
  drop() { this.store(this.all.slice(0, -1)); },
  store(all) { keptByTab.set("done", (this.all = all)); },
};

function didThis(action, what, more = {}) {
  done.add({ action, what, ...more });
  tell(`${what}. `, button(["Undo ", kbd("U")], () => act(undo), "quiet"));
}
