// The item browser. Text from datasets and models only ever reaches the page as text nodes.

const PAGE = 50;
const PREVIEW = 300;

const byId = (id) => document.getElementById(id);
const filters = byId("filters").elements;
const letters = [...byId("opened").content.querySelectorAll(".arm")].map((arm) => arm.dataset.letter);
const statusWords = new Map([...filters.status.options].map((option) => [option.value, option.text]));

const items = [...document.querySelectorAll("script.items")].flatMap((block) =>
  JSON.parse(block.textContent).map((item) => ({ ...item, traces: block.nextElementSibling })),
);
const categories = [...new Set(items.map((item) => item.category).filter(Boolean))].sort();
let matches = [];

// Filtering

function searchable(item) {
  const verdicts = item.results.flatMap((result) => [result.prediction, result.reason]);
  return [item.id, item.question, ...item.options, item.answer, ...verdicts].join("\n").toLowerCase();
}

function armsDiffer(item) {
  const scores = letters
    .map((_, arm) => item.results.filter((result) => result.arm === arm))
    .filter((results) => results.length)
    .map((results) => results.filter((result) => result.outcome === "right").length / results.length);
  return new Set(scores).size > 1;
}

function applyFilters() {
  const { search, outcome, arm, category, status } = Object.fromEntries(new FormData(byId("filters")));
  const sought = search.trim().toLowerCase();
  const resultFits = (result) =>
    (!arm || result.arm === Number(arm)) &&
    (!status || result.status === status) &&
    (!outcome || outcome === "differ" || result.outcome === outcome);

  matches = items.filter(
    (item) =>
      (!category || item.category === categories[category]) &&
      item.results.some(resultFits) &&
      (outcome !== "differ" || armsDiffer(item)) &&
      (!sought || (item.searchable ??= searchable(item)).includes(sought)),
  );
  byId("matches").textContent = `${matches.length.toLocaleString("en")} / ${items.length.toLocaleString("en")}`;
  byId("nothing").hidden = matches.length > 0;
  byId("list").replaceChildren();
  showMore();
}

function showMore() {
  const shown = byId("list").childElementCount;
  byId("list").append(...matches.slice(shown, shown + PAGE).map(itemView));
  byId("more").hidden = shown + PAGE >= matches.length;
}

// Drawing

/** A copy of a template, with the given text put into the elements of each class. */
function fill(template, texts) {
  const view = byId(template).content.firstElementChild.cloneNode(true);
  for (const [name, text] of Object.entries(texts)) view.querySelector(`.${name}`).textContent = text;
  return view;
}

const dotted = (...parts) => parts.filter(Boolean).join(" · ");
const outcomeView = (result) => byId("outcomes").content.querySelector(`.${result.outcome}`).cloneNode(true);

function markView(result) {
  const mark = outcomeView(result);
  mark.title = mark.textContent;
  mark.textContent = (letters.length > 1 ? `${letters[result.arm]} ` : "") + mark.dataset.sign;
  return mark;
}

function itemView(item) {
  const about = dotted(`#${item.id}`, item.category, item.difficulty);
  const view = fill("item", { about, preview: item.question.slice(0, PREVIEW) });
  view.querySelector(".marks").append(...item.results.map(markView));
  view.addEventListener("toggle", async () => view.append(await openedView(item)), { once: true });
  return view;
}

async function openedView(item) {
  const traces = await unpack(item.traces);
  const view = fill("opened", { question: item.question, answer: item.answer });
  for (const option of item.options) {
    view.querySelector(".options").appendChild(document.createElement("li")).textContent = option;
  }
  const arms = view.querySelectorAll(".arm");
  for (const result of item.results) arms[result.arm].append(resultView(result, traces[result.trace]));
  return view;
}

function resultView(result, trace) {
  const foot = dotted(result.status && statusWords.get(result.status), trace.foot);
  const view = fill("result", { prediction: result.prediction, reason: result.reason, reply: trace.reply, foot });
  view.querySelector(".outcome").append(outcomeView(result));
  view.querySelector(".trace").hidden = !trace.steps.length;
  view.querySelector(".trace ol").append(...trace.steps.map((step) => fill("step", step)));
  return view;
}

function unpack(block) {
  const bytes = Uint8Array.from(atob(block.textContent), (character) => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

// Start

categories.forEach((category, index) => filters.category.add(new Option(category, index)));
filters.category.hidden = !categories.length;
byId("filters").addEventListener("input", applyFilters);
byId("filters").addEventListener("submit", (event) => event.preventDefault());
byId("more").addEventListener("click", showMore);
applyFilters();
