// The server renders and escapes everything. This only asks, and puts the answers in place.
const $ = (id) => document.getElementById(id);
const KEPT_BLOCKS = 30, TICK_MS = 1000;

// The token comes in the link's fragment, which is never sent, and leaves the address bar at once.
function takeToken() {
  if (location.hash.length > 1) sessionStorage.token = location.hash.slice(1);
  history.replaceState(null, "", "/");
}
takeToken();
addEventListener("hashchange", takeToken);
sessionStorage.session ??= crypto.getRandomValues(new Uint32Array(2)).join("-");

class Refusal extends Error {}

async function ask(path, body, options = {}) {
  const response = await fetch(path, {
    method: body ? "POST" : "GET",
    body: body && JSON.stringify(body),
    headers: { Authorization: `Bearer ${sessionStorage.token}`, "Content-Type": "application/json" },
    ...options,
  });
  if (response.status === 401) throw new Refusal("Open the whole link that dwim serve printed: it holds the token.");
  const data = response.status === 204 ? {} : await response.json();
  if (!response.ok) throw new Refusal(data.failure.message);
  return data;
}

function explain(error) {
  if (error.name === "AbortError") return "Stopped.";
  return error instanceof Refusal ? error.message : "dwim does not answer. Is dwim serve running, and the tunnel open?";
}

function element(name, className, text = "") {
  return Object.assign(document.createElement(name), { className, textContent: text });
}

function keep() {
  const blocks = [...$("blocks").children].filter((block) => !block.querySelector(".working")).slice(-KEPT_BLOCKS);
  try {
    sessionStorage.blocks = blocks.map((block) => block.outerHTML).join("");
  } catch {
    sessionStorage.blocks = "";  // too large to keep over a reload
  }
}

function showPlace(place) {
  if (place) $("place").textContent = sessionStorage.place = place;
}

function fill(answer, { html, waits, place }) {
  answer.innerHTML = html;
  answer.dataset.waits = waits || "";
  showPlace(place);
  keep();
}

// Says whether it reached dwim.
async function converse(shown, path, body) {
  const block = element("article", ""), answer = element("div", "answer"), stop = new AbortController();
  const button = Object.assign(element("button", "", "Stop"), { onclick: () => stop.abort() });
  $("blocks").querySelectorAll('[data-do="pick"]').forEach((option) => option.remove());
  answer.append(element("p", "dim working", "Working…"), button);
  block.append(element("p", "line", shown), answer);
  $("blocks").append(block);
  $("welcome").hidden = true;
  block.scrollIntoView();
  try {
    fill(answer, await ask(path, { session: sessionStorage.session, ...body }, { signal: stop.signal }));
    block.scrollIntoView();
    return true;
  } catch (error) {
    answer.replaceChildren(element("p", "bad", explain(error)));
    return error.name === "AbortError";
  }
}

async function answerRequest({ number, approval }, button, yes) {
  const card = button.closest("article");
  card.dataset.answered = "yes";
  try {
    card.innerHTML = (await ask(`/page/approvals/${number}`, { approval, yes })).html;
  } catch (error) {
    delete card.dataset.answered;
    throw error;
  }
}

const actions = {
  async tab({ tab }, button) {
    for (const each of document.querySelectorAll("nav button")) each.ariaCurrent = each === button;
    for (const each of document.querySelectorAll("main")) each.hidden = each.id !== tab;
    $("prompt").hidden = tab !== "chat";
    await refresh();
  },
  pick: ({ text }, button) => converse(button.textContent, "/page/say", { text }),
  withdraw: ({ number }) => ask(`/api/requests/${number}`, null, { method: "DELETE" }),
  approve: (data, button) => answerRequest(data, button, true),
  decline: (data, button) => answerRequest(data, button, false),
  async undo({ change }, button) {
    const path = `/page/changes/${change}/undo`;
    if ($("queue").contains(button)) button.outerHTML = (await ask(path, {})).html;
    else if (await converse("undo", path)) button.remove(), keep();
  },
  async continue({ session }) {
    const { html, place } = await ask(`/page/sessions/${session}`, {});
    if (place) sessionStorage.session = session;
    $("welcome").hidden = Boolean(place);
    $("blocks").innerHTML = html;
    $("blocks").lastElementChild?.scrollIntoView();
    showPlace(place);
    keep();
  },
};

async function refreshQueue() {
  const rows = (await ask("/api/approvals")).result.filter((row) => row.principal !== "web:page");
  $("count").textContent = rows.length || "";
  document.title = rows.length ? `(${rows.length}) dwim` : "dwim";
  for (const card of [...$("requests").children]) {
    if (!card.dataset.answered && !rows.some((row) => card.id === `request-${row.id}`)) card.remove();
  }
  for (const { id } of $("queue").hidden ? [] : rows) {
    if ($(`request-${id}`)) continue;
    // At the end, so that no button moves under a finger.
    const card = $("requests").appendChild(Object.assign(element("article", ""), { id: `request-${id}` }));
    card.innerHTML = (await ask(`/page/approvals/${id}`).catch((error) => (card.remove(), Promise.reject(error)))).html;
  }
}

async function refresh() {
  await refreshQueue();
  for (const answer of document.querySelectorAll('.answer[data-waits]:not([data-waits=""])')) {
    const { waits } = answer.dataset;
    const news = await ask(`/page/requests/${waits}`).catch((error) => {
      if (!(error instanceof Refusal)) throw error;
      return { html: element("p", "dim", error.message).outerHTML };
    });
    if (String(news.waits) !== waits) fill(answer, news);
  }
  if (!$("dashboard").hidden) {
    const { html } = await ask("/page/dashboard");
    if (html !== $("dashboard").shown) $("dashboard").innerHTML = $("dashboard").shown = html;
  }
  if (!$("welcome").hidden && !$("sessions").asked) {
    const { html, place } = await ask("/page/sessions");
    $("sessions").innerHTML = html;
    $("sessions").asked = true;
    showPlace(place);
  }
}

async function guarded(work) {
  try {
    await work();
    $("trouble").textContent = "";
  } catch (error) {
    $("trouble").textContent = explain(error);
  }
}

document.addEventListener("click", async ({ target }) => {
  const button = target.closest("button[data-do]");
  if (!button) return;
  button.disabled = button.dataset.do !== "tab";
  await guarded(() => actions[button.dataset.do](button.dataset, button));
  button.disabled = false;
});

const typed = [];
let recalled = 0, turn = Promise.resolve();
$("prompt").addEventListener("submit", (event) => {
  event.preventDefault();
  const text = $("line").value;
  if (!text.trim()) return;
  recalled = typed.push(text);
  $("line").value = "";
  turn = turn.then(async () => {
    if (!(await converse(text, "/page/say", { text }))) $("line").value ||= text;
  });
});
$("line").addEventListener("keydown", (event) => {
  const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  if (!step || ($("line").value && $("line").value !== typed[recalled])) return;
  event.preventDefault();
  recalled = Math.min(typed.length, Math.max(0, recalled + step));
  $("line").value = typed[recalled] ?? "";
});

$("blocks").innerHTML = sessionStorage.blocks ?? "";
$("welcome").hidden = $("blocks").children.length > 0;
$("blocks").lastElementChild?.scrollIntoView();
showPlace(sessionStorage.place);
for (;;) {
  if (!document.hidden) await guarded(refresh);
  await new Promise((resolve) => setTimeout(resolve, TICK_MS));
}
