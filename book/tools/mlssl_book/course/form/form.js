// The marking form. `mlssl assignments mark` serves it, and writes each field to the gradebook.
window.MathJax = { startup: { typeset: false }, options: { enableMenu: false } };

const one = (selector, within = document) => within.querySelector(selector);
/** The fields whose text is not in the gradebook yet, each with the function that sends it. */
const unsaved = new Map();
const tabs = [];
let queue = Promise.resolve(); // one request at a time, so that the last edit is the last written

async function ask(path, body) {
  const reply = await fetch(path, body && { method: "POST", body: JSON.stringify(body) }).catch(() => {
    throw new Error("the command has stopped. Start it again, and copy this to the new page");
  });
  const result = await reply.json();
  if (result.error) throw new Error(result.error);
  return result;
}

const typeset = () => window.MathJax.typesetPromise([...document.querySelectorAll(".math:not(:has(mjx-container))")]);

function showStatus() {
  const failed = new Set(tabs.flatMap((tab) => [...tab.cards.values()]).filter((card) => card.failed).map((card) => card.answer.name));
  one("#status").textContent = failed.size ? `Not saved: ${[...failed].join(", ")}` : unsaved.size ? "Not all is saved yet." : "Saved.";
  one("#status").classList.toggle("failed", Boolean(failed.size));
}

/** One student's answer to one question, with its mark and its comment. */
class Card {
  article = one("article", one("template").content).cloneNode(true);
  mark = one("input", this.article);
  comment = one("textarea", this.article);
  /** By field, why its text is not saved. */
  problems = {};

  constructor(tab, answer, rest) {
    this.tab = tab;
    one("h2", this.article).textContent = answer.name;
    one("label span", this.article).textContent = `Mark, of ${tab.question.points}`;
    this.comment.value = answer.comment;
    this.show(answer, rest);
    // What is typed replaces the mark. If that is refused, the mark goes back to what it was.
    this.mark.onfocus = this.mark.onclick = () => {
      this.mark.select();
      queue = queue.then(() => (this.before = { ...this.answer }));
    };
    for (const input of [this.mark, this.comment]) {
      input.oninput = () => this.save(input);
      input.onkeydown = (event) => {
        if (event.key !== "Enter" || (input === this.comment && !event.ctrlKey && !event.metaKey)) return;
        if (unsaved.has(input) || (input === this.mark && this.answer.changed)) this.save(input);
        (this.article.nextElementSibling ?? this.article).card.enter();
      };
    }
    this.article.card = this;
  }

  get marked() {
    return Boolean(this.answer.mark) && !this.answer.changed;
  }

  get failed() {
    return Boolean(Object.keys(this.problems).length);
  }

  enter() {
    this.article.scrollIntoView();
    this.mark.blur();
    this.mark.focus({ preventScroll: true });
  }

  show(answer, rest) {
    this.answer = answer;
    this.before = { ...answer };
    one(".answer", this.article).innerHTML = answer.text; // the server has escaped any HTML in it
    one("details div", this.article).innerHTML = rest;
    one("details", this.article).hidden = !rest;
    this.mark.value = answer.mark;
    this.refresh();
  }

  /** A regrade has replaced the answer. The keys that were meant for the old one must go nowhere. */
  replace(answer, rest) {
    for (const input of [this.mark, this.comment]) {
      input.blur();
      if (unsaved.has(input)) this.problems[input.name] = `The ${input.name} is not saved, as it was for the earlier answer.`;
      unsaved.delete(input);
    }
    one(".replaced", this.article).hidden = false;
    this.show(answer, rest);
    if (this.failed) showStatus();
  }

  refresh() {
    const { article, answer } = this;
    article.classList.toggle("marked", this.marked);
    one(".changed", article).hidden = !answer.changed;
    one(".problem", article).textContent = Object.values(this.problems).join(" ");
    this.tab.refresh();
  }

  save(input) {
    const { version } = this.answer; // of the answer that is in view as the key is pressed
    unsaved.set(input, () => this.send(input, version));
    queue = queue.then(() => unsaved.get(input)?.());
  }

  async send(input, version) {
    const [field, text, { answer, before }] = [input.name, input.value, this];
    const write = (text, flag = false) => ask("save", { student: answer.student, question: this.tab.question.name, field, text, version, flag });
    try {
      if ((await write(text)).outdated) return await load();
      answer[field] = text.trim();
      answer.changed &&= field !== "mark";
      one(".replaced", this.article).hidden ||= field === "mark";
      delete this.problems[field];
      if (text === input.value) unsaved.delete(input);
    } catch (error) {
      if (field === "mark" && (answer.mark !== before.mark || answer.changed !== before.changed)) {
        // Or the 1 of a mistyped 19 would stand.
        await write(before.mark, before.changed).then(() => Object.assign(answer, { mark: before.mark, changed: before.changed }), () => {});
      }
      this.problems[field] = `The ${field} is not saved: ${error.message}.${field === "mark" && answer.mark ? ` It is still ${answer.mark}.` : ""}`;
    }
    showStatus();
    this.refresh();
  }
}

/** A question. Its cards are kept while another is in view, with any text that could not be saved. */
class Tab {
  button = one("nav").appendChild(document.createElement("button"));
  cards = new Map();

  constructor(question) {
    this.question = question;
    this.button.onclick = () => this.open();
  }

  get waiting() {
    return [...this.cards.values()].find((card) => !card.marked);
  }

  refresh() {
    const marked = [...this.cards.values()].filter((card) => card.marked);
    this.button.textContent = `${this.question.label}: ${marked.length} of ${this.cards.size}`;
  }

  update(answers, rest) {
    for (const [student, card] of this.cards) {
      if (answers.some((answer) => answer.student === student)) continue;
      for (const input of [card.mark, card.comment]) unsaved.delete(input); // they are now graded on another edition
      card.article.remove();
      this.cards.delete(student);
    }
    for (const answer of answers) {
      const card = this.cards.get(answer.student);
      if (!card) this.cards.set(answer.student, new Card(this, answer, rest[answer.student]));
      else if (card.answer.version !== answer.version) card.replace(answer, rest[answer.student]);
      if (!card && this.button.ariaPressed === "true") one("main").append(this.cards.get(answer.student).article);
    }
    this.refresh();
  }

  async open() {
    for (const tab of tabs) tab.button.ariaPressed = tab === this;
    one("aside").innerHTML = `${this.question.prompt}<h2>Model answer</h2>${this.question.model}`;
    one("main").replaceChildren(...[...this.cards.values()].map((card) => card.article));
    await typeset();
    (this.waiting ?? [...this.cards.values()][0])?.enter();
  }
}

/** Bring the page up to date with the last grading. */
async function load() {
  const { assignment, questions, rest } = await ask("state");
  document.title = one("h1").textContent = `Marking ${assignment}`;
  const sameAs = (first) => (other) => first.name === other.name && first.prompt === other.prompt && first.model === other.model;
  for (const question of questions) if (!tabs.map((tab) => tab.question).some(sameAs(question))) tabs.push(new Tab(question));
  for (const tab of tabs) tab.update(questions.find(sameAs(tab.question))?.answers ?? [], rest);
  await typeset();
}

async function start() {
  await window.MathJax.startup.promise;
  await load();
  await (tabs.find((tab) => tab.waiting) ?? tabs[0]).open();
  // The teacher may be back from a regrade. If the command has stopped, the next save says so.
  window.addEventListener("focus", () => (queue = queue.then(load).catch(() => {})));
}

window.addEventListener("beforeunload", (event) => unsaved.size && event.preventDefault());
window.addEventListener("load", () => start().catch((error) => (one("main").textContent = error.message)));
