// The item browser. The address holds the whole view, so it can be copied, and Back returns to the one before.

const GRADED = ["right", "wrong"];
const PAGE = 50;
const MOST_DRAWN = 2000; // to reach an item that the address names

const byId = (id) => document.getElementById(id);
const form = byId("filters");
const filters = form.elements;
const arms = [...byId("opened").content.querySelectorAll(".arm")].map((arm) => arm.dataset);
const statusWords = new Map([...filters.status.options].map((option) => [option.value, option.text]));

const blocks = [...document.querySelectorAll("script.items")].map((block) => ({
  items: JSON.parse(block.textContent),
  packed: block.nextElementSibling,
}));
const items = blocks.flatMap((block) => block.items.map((item, place) => Object.assign(item, { block, place })));
const controls = [...document.querySelectorAll("a, input, select, button, main > section")];
let matches = [];
let drawn; // the filters that the list shows
let indexing;

// The address

const viewInAddress = () => new URLSearchParams(location.hash.slice(1));

function go(view, { replace = false } = {}) {
  const address = `#${new URLSearchParams([...view].filter(([, value]) => value))}`;
  if (address === (location.hash || "#")) return;
  if (!replace) history.replaceState(whereabouts(), "");
  history[replace ? "replaceState" : "pushState"](null, "", address);
}

/** Kept with the view that is being left, for Back to return to. */
function whereabouts() {
  const focused = document.activeElement;
  const shown = byId("list").childElementCount;
  return { top: scrollY, shown, control: controls.indexOf(focused), item: focused.closest(".item")?.item.id };
}

function onFilter(event) {
  const typingOn = event.target === filters.search && viewInAddress().has("search");
  go(new FormData(form), { replace: typingOn });
  draw();
}

function onToggle(item, view) {
  const address = viewInAddress();
  address.delete("at");
  if (view.open) address.set("item", item.id);
  else if (address.get("item") === item.id) address.delete("item");
  go(address);
}

/** A link to a section keeps the filters, and any other sets them. */
function onLink(event) {
  event.preventDefault();
  const { dataset, hash } = event.currentTarget;
  const address = dataset.section ? viewInAddress() : new URLSearchParams(hash.slice(1));
  if (dataset.section) address.set("at", dataset.section);
  go(address);
  followAddress();
}

async function followAddress() {
  const address = viewInAddress();
  const left = history.state;
  if (left) history.replaceState(null, "");
  for (const field of filters) {
    field.value = address.get(field.name) ?? "";
    if (field.selectedIndex < 0) field.value = "";
  }
  await draw();
  showAtLeast(left?.shown ?? 0);
  const wanted = viewOf(address.get("item"));
  for (const view of byId("list").children) view.open = view === wanted;
  await wanted?.filled();
  if (left) {
    (viewOf(left.item)?.firstElementChild ?? controls[left.control])?.focus({ preventScroll: true });
    scrollTo(0, left.top);
  } else if (location.hash.includes("=")) {
    const section = controls.find((control) => control.id && control.id === address.get("at"));
    const target = section ?? wanted?.firstElementChild ?? byId("items");
    target.focus({ preventScroll: true });
    target.scrollIntoView();
  }
}

// Filtering

/** Alike however it was typed: 29,694 and 29694, or Chinese with and without spaces round its figures. */
const folded = (text) =>
  text
    .replace(/&#(\d{1,5});/g, (_, code) => String.fromCodePoint(code))
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[*`$]/g, "")
    .replace(/(\d)(?:,|\{,\}|\\,)(?=\d{3}(?!\d))/g, "$1")
    .replace(/\s+/g, " ")
    .replace(/ ?(\p{Script=Han}) ?/gu, "$1");

const sourceOf = (text) => (Array.isArray(text) ? text[0] : text);

/** Replies are packed, so they are read only once somebody searches. */
async function index() {
  for (const block of blocks) {
    const bulk = await unpack(block.packed);
    for (const item of block.items) {
      const { question, options, expected, history, files } = bulk.items[item.place];
      const texts = item.results.flatMap((result) => {
        const { reply, draft, corrections, basis, steps, checks, faults } = bulk.traces[result.trace];
        const claims = [...checks, ...faults].flatMap((check) => [check.claim, check.evidence]);
        const said = [reply, draft, ...corrections.flat(), ...basis, ...steps.map((step) => step.text)];
        return [result.prediction, result.reason, ...said, ...claims];
      });
      const asked = [...history.map((turn) => turn.text), question, ...options, ...files, expected];
      item.searchable = folded([item.id, item.category, item.difficulty, ...asked, ...texts].map(sourceOf).join("\n"));
    }
  }
}

/** The words side by side if any item has them so, and otherwise anywhere. */
function searched(candidates, sought) {
  const having = (...parts) => {
    const wanted = parts.map(folded);
    return candidates.filter((item) => wanted.every((part) => item.searchable.includes(part)));
  };
  const exact = having(sought);
  return exact.length ? exact : having(...sought.split(/\s+/));
}

/** NaN for an arm that has no graded answer, which is then neither right nor wrong. */
function shareRight(item, arm) {
  const results = item.results.filter((result) => result.arm === Number(arm) && GRADED.includes(result.outcome));
  return results.filter((result) => result.outcome === "right").length / results.length;
}

function fits(item, { outcome, arm, right, wrong, category, difficulty, status, verdict, checking }) {
  const resultFits = (result) =>
    (!arm || result.arm === Number(arm)) &&
    (!status || result.status === status) &&
    (!verdict || result.verdicts.includes(verdict)) &&
    (!checking || result.corrected === (checking === "corrected")) &&
    (!outcome || outcome === "differ" || result.outcome === outcome);
  const shares = () => arms.map((_, arm) => shareRight(item, arm)).filter((share) => !Number.isNaN(share));
  return (
    (!category || item.category === category) &&
    (!difficulty || item.difficulty === difficulty) &&
    item.results.some(resultFits) &&
    (outcome !== "differ" || new Set(shares()).size > 1) &&
    (right ? shareRight(item, right) : 1) > (wrong ? shareRight(item, wrong) : 0)
  );
}

async function draw() {
  if (filters.search.value.trim()) await (indexing ??= index());
  const chosen = Object.fromEntries(new FormData(form));
  if (JSON.stringify(chosen) === drawn) return;
  drawn = JSON.stringify(chosen);
  const sought = chosen.search.trim();
  matches = items.filter((item) => fits(item, chosen));
  if (sought) matches = searched(matches, sought);
  byId("matches").textContent = `${matches.length.toLocaleString("en")} / ${items.length.toLocaleString("en")}`;
  byId("nothing").hidden = matches.length > 0;
  byId("list").replaceChildren();
  showAtLeast(PAGE);
}

function showAtLeast(count) {
  const list = byId("list");
  list.append(...matches.slice(list.childElementCount, Math.ceil(count / PAGE) * PAGE).map(itemView));
  byId("more").hidden = list.childElementCount >= matches.length;
}

function showMore() {
  const shown = byId("list").childElementCount;
  showAtLeast(shown + 1);
  byId("list").children[shown].firstElementChild.focus({ preventScroll: true });
}

/** An item very far down the list is drawn at its top, so that the thousands before it need not be. */
function viewOf(id) {
  let place = matches.findIndex((item) => item.id === id);
  if (place >= Math.max(MOST_DRAWN, byId("list").childElementCount)) {
    matches.unshift(...matches.splice(place, 1));
    byId("list").prepend(itemView(matches[0]));
    place = 0;
  }
  showAtLeast(place + 1);
  return byId("list").children[place];
}

// Drawing

/** A copy of a template, with the given text or nodes put into the elements of each class. */
function fill(template, contents) {
  const view = byId(template).content.firstElementChild.cloneNode(true);
  const places = Object.keys(contents).map((name) => view.querySelector(`.${name}`));
  Object.values(contents).forEach((content, at) => places[at].append(...[content ?? []].flat()));
  return view;
}

/** Plain text, or the HTML that rendering.py made of it. */
function drawnText(text) {
  if (!Array.isArray(text)) return Object.assign(document.createElement("span"), { className: "plain", textContent: text });
  return Object.assign(document.createElement("template"), { innerHTML: text[1] }).content;
}

const dotted = (...parts) => parts.filter(Boolean).join(" · ");
const chip = (template, name) => byId(template).content.querySelector(`[data-name=${name}]`).cloneNode(true);
const lineView = (text) => fill("line", { text: drawnText(text) });
const claimView = ({ claim, verdict, evidence }) =>
  fill("claim", { verdict: chip("verdicts", verdict), claimed: drawnText(claim), evidence });

function markView(result) {
  const mark = chip("outcomes", result.outcome);
  mark.title = `${arms[result.arm].name}: ${mark.textContent}`;
  const parts = [mark.dataset.sign, arms.length > 1 && arms[result.arm].short, result.corrected && "✎"];
  mark.textContent = parts.filter(Boolean).join(" ");
  return mark;
}

function itemView(item) {
  const about = dotted(`#${item.id}`, item.category, item.difficulty);
  const view = fill("item", { about, marks: item.results.map(markView), preview: drawnText(item.preview) });
  let filling;
  view.item = item;
  view.filled = () => (filling ??= openedView(item).then((opened) => view.append(opened)));
  view.addEventListener("toggle", view.filled);
  view.firstElementChild.addEventListener("click", (event) => {
    event.preventDefault();
    view.open = !view.open;
    onToggle(item, view);
  });
  return view;
}

async function openedView(item) {
  const bulk = await unpack(item.block.packed);
  const { history, question, options, files, expected } = bulk.items[item.place];
  const view = fill("opened", {
    history: history.map((turn) => fill(`${turn.role}-turn`, { text: drawnText(turn.text) })),
    question: drawnText(question),
    options: options.map(lineView),
    files: files.map((name) => `📎 ${name} `),
    answer: drawnText(expected),
  });
  const places = view.querySelectorAll(".arm");
  for (const result of item.results) places[result.arm].append(resultView(result, bulk.traces[result.trace]));
  return view;
}

function resultView(result, trace) {
  const view = fill("result", {
    outcome: chip("outcomes", result.outcome),
    prediction: drawnText(result.prediction),
    reason: result.reason,
    reply: drawnText(trace.reply),
    basis: trace.basis.map(lineView),
    correction: result.corrected ? correctionView(trace) : null,
    claims: trace.checks.map(claimView),
    steps: trace.steps.map((step) => fill("step", { title: step.title, text: drawnText(step.text) })),
    foot: dotted(result.status && statusWords.get(result.status), trace.foot),
  });
  view.querySelector(".trace").hidden = !trace.steps.length;
  return view;
}

function correctionView({ corrections, faults, draft }) {
  const view = fill("correction", {
    changes: corrections.map(([before, after]) => fill("change", { before: drawnText(before), after: drawnText(after) })),
    faults: faults.map(claimView),
    draft: drawnText(draft),
  });
  view.querySelector("details").hidden = !draft;
  return view;
}

function unpack(block) {
  const bytes = Uint8Array.from(atob(block.textContent), (character) => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

// Start

for (const name of ["category", "difficulty"]) {
  const labels = [...new Set(items.map((item) => item[name]).filter(Boolean))].sort();
  for (const label of labels) filters[name].add(new Option(label, label));
  filters[name].hidden = !labels.length;
}
filters.verdict.hidden = !items.some((item) => item.results.some((result) => result.verdicts.length));
filters.checking.hidden = !items.some((item) => item.results.some((result) => result.corrected));
for (const section of document.querySelectorAll("main > section")) section.tabIndex = -1;
for (const link of document.querySelectorAll("a")) link.addEventListener("click", onLink);
form.addEventListener("input", onFilter);
form.addEventListener("submit", (event) => event.preventDefault());
byId("more").addEventListener("click", showMore);
addEventListener("popstate", followAddress);
document.body.classList.add("scripted");
followAddress();
