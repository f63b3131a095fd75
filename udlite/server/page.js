const COLUMNS = ["ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "MISC"];
const DEPS = 8; // udlite never fills it

const element = (id) => document.getElementById(id);
const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

async function call(path, options) {
  const response = await fetch(path, options).catch(() => {
    throw new Error("The server does not answer. Is udlite serve still running?");
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

async function reportingErrors(action) {
  element("error").hidden = true;
  element("parse").disabled = true;
  try {
    await action();
  } catch (error) {
    element("error").textContent = error.message;
    element("error").hidden = false;
  } finally {
    element("parse").disabled = false;
  }
}

function wordTable(block) {
  const table = document.createElement("table");
  const header = table.createTHead().insertRow();
  for (const name of COLUMNS) header.appendChild(document.createElement("th")).textContent = name;
  const body = table.createTBody();
  for (const line of block.split("\n").filter((line) => !line.startsWith("#"))) {
    const row = body.insertRow();
    for (const cell of line.split("\t").filter((_, column) => column !== DEPS)) {
      row.insertCell().textContent = cell;
    }
  }
  const frame = Object.assign(document.createElement("div"), { className: "words", dir: "ltr" });
  frame.append(table);
  return frame;
}

function show({ conllu, figures, sentences, words, licence }) {
  element("sentences").innerHTML = figures.join(""); // the server has escaped the text in them
  conllu.split("\n\n", figures.length).forEach((block, index) => {
    element("sentences").children[index].append(wordTable(block));
  });
  const rest = figures.length < sentences ? `; showing the first ${figures.length.toLocaleString("en")}` : "";
  element("status").textContent = `${count(words, "word")} in ${count(sentences, "sentence")}${rest}`;
  URL.revokeObjectURL(element("download").href);
  element("download").href = URL.createObjectURL(new Blob([conllu], { type: "application/conllu" }));
  element("licence").textContent = `Model licence: ${licence}.`;
  element("tools").hidden = !sentences;
}

async function parse() {
  element("sentences").replaceChildren();
  element("status").textContent = "";
  element("tools").hidden = true;
  const body = new FormData();
  body.set("model", element("model").value);
  // As a file, since a plain field would have its line ends rewritten.
  body.set("data", new Blob([element("text").value]));
  show(await call("view", { method: "POST", body }));
}

element("form").addEventListener("submit", (event) => {
  event.preventDefault();
  reportingErrors(parse);
});
element("text").addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) element("parse").click();
});
reportingErrors(async () => {
  const { models, default_model } = await call("models");
  for (const name of Object.keys(models)) element("model").add(new Option(name, name));
  element("model").value = default_model;
});
