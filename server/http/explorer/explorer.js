"use strict";
// The page's whole state is in its URL's fragment, so a link shows the same thing to anyone. Words
// enter the page only as text nodes and attribute values.

const BARS = 15;
const MAPPED_NEIGHBORS = 44;
const MAPPED_VOCABULARY = 300;
const WORD_FIELDS = ["word", "a", "b", "c"];

const byId = (id) => document.getElementById(id);
const state = () => new URLSearchParams(location.hash.slice(1));

function linkWith(changes) {
  const next = state();
  for (const [key, value] of Object.entries(changes)) value ? next.set(key, value) : next.delete(key);
  return `#${next}`;
}

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}
const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

async function call(method, request) {
  const token = sessionStorage.getItem("token");
  const response = await fetch(`v1/${method}`, {
    method: "POST",
    headers: token ? { Authorization: `Bearer ${token}` } : {},
    body: JSON.stringify(request),
  });
  const reply = await response.json();
  if (!response.ok) throw Object.assign(new Error(reply.error.message), { status: response.status });
  return reply;
}

const wordLink = (word) => linkWith({ view: "neighbors", word });

function drawBars(neighbors, metric, groupOf) {
  const scores = neighbors.map((neighbor) => neighbor.score);
  const share = {
    METRIC_COSINE: (score) => score,
    METRIC_DOT: (score) => score / Math.max(...scores.map(Math.abs)),
    METRIC_EUCLIDEAN: (score) => (score > 0 ? Math.min(...scores.filter(Boolean)) / score : 1),
  }[metric];
  return html("ol", {}, ...neighbors.map(({ word, score }) => {
    const bar = html("span", { class: `bar c${groupOf.get(word) ?? 0}` });
    bar.style.width = `${100 * Math.max(0, share(score) || 0)}%`;
    return html("li", {}, html("a", { href: wordLink(word), title: word, dir: "auto" }, word),
      html("span", { class: "track" }, bar), html("span", { class: "score" }, score.toFixed(3)));
  }));
}

// A label takes the first free place around its dot. One with no room shows when the dot is hovered.
function drawMap({ points, groupOf }, asked, width, height) {
  const spread = (values, from, to) => {
    const [least, most] = [Math.min(...values), Math.max(...values)];
    return values.map((value) => from + (to - from) * (most > least ? (value - least) / (most - least) : 0.5));
  };
  const xs = spread(points.map((point) => point.x), 30, width - 50);
  const ys = spread(points.map((point) => point.y), height - 24, 24);
  const taken = xs.map((x, i) => [x - 3, ys[i] - 3, x + 3, ys[i] + 3]);
  const isFree = ([left, top, right, bottom]) => left > 0 && right < width &&
    taken.every((box) => left >= box[2] || right <= box[0] || top >= box[3] || bottom <= box[1]);
  const ruler = document.createElement("canvas").getContext("2d");
  return svg("svg", { viewBox: `0 0 ${width} ${height}`, role: "group", "aria-label": "Map of words" },
    ...points.map(({ word }, i) => {
      const isAsked = asked.includes(word);
      ruler.font = `${isAsked ? "bold 15px" : "13px"} system-ui, sans-serif`;
      const length = ruler.measureText(word).width;
      const places = [[7, 0], [-7 - length, 0], [-length / 2, -12], [-length / 2, 12], [5, -11], [5, 11],
        [-5 - length, -11], [-5 - length, 11]]
        .map(([dx, dy]) => [xs[i] + dx, ys[i] + dy - 6.5, xs[i] + dx + length, ys[i] + dy + 6.5]);
      const place = places.find(isFree) ?? (isAsked ? places[0] : null);
      const mark = svg("a", { href: wordLink(word), class: `c${groupOf.get(word)}${isAsked ? " asked" : ""}` },
        svg("title", {}, word), svg("circle", { cx: xs[i], cy: ys[i], r: isAsked ? 5.5 : 3.5 }));
      if (place) {
        taken.push(place);
        mark.append(svg("text", { x: (place[0] + place[2]) / 2, y: place[3] - 2.5, "text-anchor": "middle" }, word));
      }
      return mark;
    }));
}

async function mapOf(space, words, clusters) {
  const request = { space, words: { words } };
  const [projection, groups] = await Promise.all([
    call("Project", { ...request, projection: "PROJECTION_TSNE" }),
    call("Cluster", { ...request, clusters: Math.min(clusters, Math.ceil(words.length / 3)) }),
  ]);
  return { points: projection.points, groupOf: new Map(groups.words.map((word, i) => [word, groups.clusters[i]])) };
}

function remarkOn({ typed, word, kind }) {
  if (kind === "MATCH_KIND_NORMALIZED") return [`“${typed}” was found as “${word}”.`];
  return kind === "MATCH_KIND_COMPOSED" ? [`“${typed}” was composed from its character n-grams.`] : [];
}

// Past the function words, which say little about a space.
const startOfContent = (words) => Math.min(150, Math.floor(words / 20));

async function drawAnswer(space, words, now) {
  const view = now.get("view") ?? "neighbors";
  if (view === "map") {
    const first = startOfContent(words);
    const page = await call("ListWords", { space, page_size: first + MAPPED_VOCABULARY });
    const map = await mapOf(space, page.words.slice(first).map((entry) => entry.word), 8);
    return [html("div", { class: "body" }, drawMap(map, [], now.has("compare") ? 620 : 1160, 640))];
  }
  const fields = view === "analogy" ? ["a", "b", "c"] : ["word"];
  if (!fields.every((field) => now.has(field))) {
    return [html("p", { class: "remark" }, view === "analogy" ? "Type three words above." : "Type a word above.")];
  }
  const request = { space, k: MAPPED_NEIGHBORS, ...Object.fromEntries(fields.map((field) => [field, now.get(field)])) };
  const reply = await call(view === "analogy" ? "Analogy" : "Neighbors", request);
  const asked = reply.matches.filter((match) => match.kind !== "MATCH_KIND_COMPOSED").map((match) => match.word);
  const map = await mapOf(space, [...new Set([...asked, ...reply.neighbors.map((neighbor) => neighbor.word)])], 5);
  return [
    ...reply.matches.flatMap(remarkOn).map((text) => html("p", { class: "remark" }, text)),
    html("div", { class: "body" }, drawBars(reply.neighbors.slice(0, BARS), reply.metric, map.groupOf),
      drawMap(map, asked, 660, 440)),
  ];
}

async function drawPanel(name, now) {
  const panel = html("section", {}, html("h2", {}, name));
  try {
    const { space, record } = await call("DescribeSpace", { space: name });
    const pinned = `${space.name}@${space.version}`;
    const plain = (value) => value.replace(/^[A-Z]+_/, "").toLowerCase();
    const about = [`${Number(record.words).toLocaleString("en")} words`, `${record.dimension} dimensions`,
      plain(record.options?.model ?? "imported"), plain(record.metric)];
    panel.replaceChildren(html("h2", {}, pinned), html("p", { class: "about" }, about.join(" · ")));
    panel.append(...await drawAnswer(pinned, Number(record.words), now));
  } catch (error) {
    panel.append(html("p", { class: "error" }, error.message));
  }
  return panel;
}

function markDifferences(panels) {
  const lists = panels.map((panel) => [...panel.querySelectorAll("li")]);
  if (lists.length < 2 || lists.some((list) => list.length === 0)) return;
  const words = lists.map((list) => list.map((item) => item.firstChild.textContent));
  lists.forEach((list, side) => {
    list.forEach((item, i) => item.classList.toggle("only", !words[1 - side].includes(words[side][i])));
    panels[side].querySelector(".about").append(" · bold: only here");
  });
}

let renders = 0;

async function render() {
  const now = state();
  const view = now.get("view") ?? "neighbors";
  for (const id of ["space", "compare", ...WORD_FIELDS]) byId(id).value = now.get(id) ?? "";
  for (const tab of document.querySelectorAll("[data-view]")) tab.setAttribute("aria-current", tab.dataset.view === view);
  for (const part of document.querySelectorAll("[data-for]")) part.hidden = !part.dataset.for.includes(view);
  const mine = ++renders;
  byId("panels").setAttribute("aria-busy", true);
  const panels = await Promise.all([now.get("space"), now.get("compare")].filter(Boolean).map((name) => drawPanel(name, now)));
  if (mine !== renders) return;
  markDifferences(panels);
  byId("panels").replaceChildren(...panels);
  byId("panels").setAttribute("aria-busy", false);
}

async function complete({ target }) {
  const prefix = target.value;
  const page = await call("ListWords", { space: state().get("space"), prefix, page_size: 8 }).catch(() => ({ words: [] }));
  if (target.value === prefix) byId("completions").replaceChildren(...page.words.map(({ word }) => html("option", { value: word })));
}

async function start() {
  try {
    const { spaces } = await call("ListSpaces", {});
    if (spaces.length === 0) throw new Error("The store has no spaces yet. Add one with firth train or firth import.");
    const options = () => spaces.map(({ space, versions }) => html("optgroup", { label: space.name },
      html("option", {}, space.name), ...versions.map((version) => html("option", {}, `${space.name}@${version}`))));
    byId("space").replaceChildren(...options());
    byId("compare").replaceChildren(html("option", { value: "" }, "nothing"), ...options());
    if (!state().has("space")) history.replaceState(null, "", linkWith({ space: spaces[0].space.name }));
    byId("sign-in").hidden = byId("notice").hidden = true;
    byId("explorer").hidden = false;
    await render();
  } catch (error) {
    byId("sign-in").hidden = error.status !== 401 && !sessionStorage.getItem("token");
    byId("notice").hidden = error.status === 401 && !sessionStorage.getItem("token");
    byId("notice").textContent = error.message;
  }
}

const go = (changes) => { location.hash = linkWith(changes); };

for (const id of ["space", "compare"]) byId(id).onchange = () => go({ [id]: byId(id).value });
for (const id of WORD_FIELDS) byId(id).oninput = complete;
for (const tab of document.querySelectorAll("[data-view]")) tab.onclick = () => go({ view: tab.dataset.view });
byId("question").onsubmit = (event) => {
  event.preventDefault();
  go(Object.fromEntries(WORD_FIELDS.map((id) => [id, byId(id).value])));
};
byId("sign-in").onsubmit = (event) => {
  event.preventDefault();
  sessionStorage.setItem("token", byId("token").value.trim());
  start();
};
window.onhashchange = render;
start();
