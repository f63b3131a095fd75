const COLUMNS = ["ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC"];
const [ID, FORM, FEATS, DEPS] = [0, 1, 5, 8];
const WORDS = ":scope > g:not(.udlite-token)";

const element = (id) => document.getElementById(id);
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
const setAll = (node, pairs) => Object.entries(pairs).forEach((pair) => node.setAttribute(...pair));
let request; // the latest, which may be under way

function offer(link, content, type) {
  URL.revokeObjectURL(link.href);
  link.href = URL.createObjectURL(new Blob([content], { type }));
}

function wordTable(rows) {
  const hasDeps = rows.some((cells) => cells[DEPS] !== "_");
  const shown = (cells) => cells.filter((_, column) => hasDeps || column !== DEPS);
  const table = make("table");
  const header = table.createTHead().insertRow();
  header.append(...shown(COLUMNS).map((name) => make("th", { textContent: name })));
  const body = table.createTBody();
  for (const cells of rows) {
    const row = body.insertRow();
    if (cells[ID].includes("-")) row.className = "contraction";
    for (const cell of shown(cells)) {
      // A list may wrap between its items.
      row.insertCell().append(...cell.split(/(?<=\|)/).flatMap((item) => [item, make("wbr")]));
    }
  }
  const frame = make("div", { className: "words", dir: "ltr" });
  frame.append(table);
  return frame;
}

function describe(cells) {
  const features = cells[FEATS] === "_" ? "no features" : cells[FEATS].replaceAll("|", ", ");
  return `${cells[FORM]}: ${features}`;
}

// A tap or the focus shows a word's features. A tree is one stop for Tab, and the arrows move in it.
function makeExplorable(tree, words, line) {
  const groups = [...tree.querySelectorAll(WORDS)];
  tree.setAttribute("role", "group");
  groups.forEach((group, index) => {
    const label = describe(words[index]);
    setAll(group, { tabindex: index ? -1 : 0, role: "img", "aria-label": label });
    group.addEventListener("focus", () => {
      for (const other of groups) other.tabIndex = other === group ? 0 : -1;
      line.textContent = label;
    });
    group.addEventListener("keydown", (event) => {
      const way = tree.closest("figure").dir === "rtl" ? -1 : 1;
      const places = { ArrowLeft: index - way, ArrowRight: index + way, Home: 0, End: words.length - 1 };
      if (event.altKey || event.metaKey || !(event.key in places)) return;
      event.preventDefault();
      groups[places[event.key]]?.focus();
    });
  });
}

// Without its styles, the drawing is plain SVG that any program can read.
function asFile(tree) {
  const copy = tree.cloneNode(true);
  for (const node of [copy, ...copy.querySelectorAll("g")]) {
    node.removeAttribute("style");
    node.removeAttribute("tabindex");
  }
  return new XMLSerializer().serializeToString(copy);
}

function furnish(figure, block, number) {
  const rows = block.split("\n").filter((line) => line[0] !== "#").map((line) => line.split("\t"));
  const tree = figure.querySelector("svg");
  const features = make("p", { className: "features", dir: "ltr" });
  const save = make("a", { textContent: "Save SVG", href: "", download: `tree-${number}.svg` });
  save.addEventListener("click", () => offer(save, asFile(tree), "image/svg+xml"));
  makeExplorable(tree, rows.filter((cells) => /^\d+$/.test(cells[ID])), features);
  figure.prepend(save);
  figure.append(features, wordTable(rows));
}

function show({ conllu, figures, sentences, words, licence }) {
  element("sentences").innerHTML = figures.join(""); // the server has escaped the text in them
  conllu.split("\n\n", figures.length).forEach((block, index) => {
    furnish(element("sentences").children[index], block, index + 1);
  });
  const given = licence ? "" : ", as given";
  const rest = figures.length < sentences ? `; showing the first ${figures.length.toLocaleString("en")}` : "";
  element("status").textContent = `${count(words, "word")} in ${count(sentences, "sentence")}${given}${rest}`;
  offer(element("download"), conllu, "application/conllu");
  element("licence").textContent = licence ? `Model licence: ${licence}.` : "";
  element("tools").hidden = !sentences;
}

function fail(message) {
  element("sentences").replaceChildren();
  element("status").textContent = element("licence").textContent = "";
  element("tools").hidden = true;
  Object.assign(element("error"), { textContent: message, hidden: false });
}

function setBusy(isBusy) {
  element("busy").hidden = !isBusy;
  element("sentences").setAttribute("aria-busy", isBusy);
  if (isBusy) element("status").textContent = "Parsing…";
}

async function ask(model, text, signal) {
  const body = new FormData();
  body.set("model", model);
  body.set("data", new Blob([text])); // as a file, since a field would have its line ends rewritten
  const response = await fetch("view", { method: "POST", body, signal }).catch(() => {
    throw new Error("The server does not answer. Is udlite serve still running?");
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

async function parse() {
  const [model, text] = [element("model").value, element("text").value];
  request?.abort();
  const { signal } = (request = new AbortController());
  element("error").hidden = true;
  setBusy(true);
  try {
    history.replaceState({ model, text }, ""); // for Back, and for reloading
    if (text) show(await ask(model, text, signal));
    else element("status").textContent = "";
  } catch (error) {
    if (!signal.aborted) fail(error.message);
  }
  if (!signal.aborted) setBusy(false);
}

element("form").addEventListener("submit", (event) => {
  event.preventDefault();
  parse();
});
element("model").addEventListener("change", parse);
element("text").addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) element("parse").click();
});

// On a phone, a fitted tree would be too small to read.
element("fit").checked = matchMedia("(min-width: 40rem)").matches;
if (history.state) {
  element("text").value = history.state.text;
  const option = [...element("model").options].find(({ value }) => value === history.state.model);
  if (option) option.selected = true;
  parse();
} else if (element("text").value === element("text").defaultValue) {
  element("text").select();
}
