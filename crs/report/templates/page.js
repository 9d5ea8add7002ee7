"use strict";
const root = document.documentElement;
const byId = (id) => document.getElementById(id);
const POLL_MS = 2000;
root.classList.add("scripted");

let saying;
function say(text, ms) {
  clearTimeout(saying);
  if (byId("say").textContent !== text) byId("say").textContent = text;
  if (ms) saying = setTimeout(() => say(""), ms);
}

// A page opened from a file may be refused storage.
try {
  if (localStorage.crsTheme) root.dataset.theme = localStorage.crsTheme;
} catch {}
byId("theme").addEventListener("click", () => {
  root.dataset.theme = getComputedStyle(root).colorScheme === "dark" ? "light" : "dark";
  try {
    localStorage.crsTheme = root.dataset.theme;
  } catch {}
});

function reveal(hash) {
  const target = byId(hash.slice(1));
  for (let node = target; node; node = node.parentElement) {
    if (node.tagName === "DETAILS") node.open = true;
  }
}
reveal(location.hash);
addEventListener("hashchange", () => reveal(location.hash));

// What a button copies: the command beside it, or the file that the link beside it downloads.
function textOf(button) {
  const beside = button.previousElementSibling;
  if (!beside.download) return beside.textContent;
  const base64 = beside.getAttribute("href").split(",")[1];
  const command = button.dataset.copy;
  if (command) return `${command} <<'END'\n${base64.replace(/.{1,76}/g, "$&\n")}END\n`;
  return new TextDecoder().decode(Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0)));
}

async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    // A page that another machine serves over HTTP has no `navigator.clipboard`.
    document.oncopy = (event) => {
      event.clipboardData.setData("text/plain", text);
      event.preventDefault();
    };
    const copied = document.execCommand("copy");
    document.oncopy = null;
    return copied;
  }
}

document.addEventListener("click", async (event) => {
  const link = event.target.closest("a[href^='#']");
  if (link) reveal(link.getAttribute("href"));
  const button = event.target.closest("[data-copy]");
  if (!button) return;
  if (await copy(textOf(button))) say("Copied.", 1500);
  else say("The browser does not allow copying.", 4000);
});

// A browser scrolls to a focused element only if none of it shows.
document.addEventListener("focusin", ({ target }) => {
  if (target.id !== "main" && target.matches(":focus-visible")) {
    target.scrollIntoView({ block: "nearest", inline: "nearest" });
  }
});

let openedToPrint = [];
addEventListener("beforeprint", () => {
  openedToPrint = [...document.querySelectorAll(".finding:not([open])")];
  for (const finding of openedToPrint) finding.open = true;
});
addEventListener("afterprint", () => {
  for (const finding of openedToPrint) finding.open = false;
});

document.addEventListener("keydown", (event) => {
  const step = { j: 1, k: -1 }[event.key];
  if (!step || event.ctrlKey || event.metaKey || event.altKey) return;
  const findings = [...document.querySelectorAll(".finding")];
  const at = findings.indexOf(document.activeElement.closest(".finding"));
  const next = at < 0 ? findings.at(step > 0 ? 0 : -1) : findings[at + step];
  next?.firstElementChild.focus({ preventScroll: true });
  next?.scrollIntoView();
});

// Changes `old` in place until it is like `fresh`. A node that stays is never moved or made again,
// which is what keeps its focus, selection and inner scroll. What is open is the reader's affair.
function morph(old, fresh) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.data !== fresh.data) old.data = fresh.data;
    return;
  }
  if (old.isEqualNode(fresh)) return;
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "open" || value === old.getAttribute(name)) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
  const alike = (a, b) => a.nodeName === b.nodeName && a.id === b.id;
  let next = old.firstChild;
  for (const child of [...fresh.childNodes]) {
    // Text is matched only in its place: looking ahead for it would pass over elements.
    let match = next;
    while (match && !alike(match, child)) {
      const passable = child.id || (child.nodeType === Node.ELEMENT_NODE && !match.id);
      match = passable ? match.nextSibling : null;
    }
    if (!match) {
      old.insertBefore(child, next);
      continue;
    }
    while (next !== match) next = drop(next);
    next = match.nextSibling;
    morph(match, child);
  }
  while (next) next = drop(next);
}

function drop(node) {
  const next = node.nextSibling;
  node.remove();
  return next;
}

// What the reader is looking at stays where it is, whatever grows above it.
function update(fresh) {
  const top = Math.max(0, document.querySelector("header").getBoundingClientRect().bottom);
  const places = [...byId("main").querySelectorAll("[id], h2")]
    .filter((node) => scrollY > 0 && node.checkVisibility?.() !== false)
    .map((node) => [node, node.getBoundingClientRect()])
    .filter(([, box]) => box.height && box.bottom > top && box.top < innerHeight)
    .sort(([, a], [, b]) => Math.abs(a.top - top) - Math.abs(b.top - top));
  document.title = fresh.title;
  for (const id of ["nav", "main"]) morph(byId(id), fresh.getElementById(id));
  const [anchor, box] = places.find(([node]) => node.isConnected) ?? [];
  if (anchor) scrollBy(0, anchor.getBoundingClientRect().top - box.top);
}

let version = "";
let lost = false;
async function poll() {
  const held = () => byId("pause").getAttribute("aria-pressed") === "true";
  try {
    if (document.hidden || held()) return;
    const headers = { "If-None-Match": version };
    const answer = await fetch(location.pathname, { headers, signal: AbortSignal.timeout(60000) });
    if (answer.status !== 304) {
      if (!answer.ok) throw new Error(answer.statusText);
      const text = await answer.text();
      if (held()) return;
      update(new DOMParser().parseFromString(text, "text/html"));
      version = answer.headers.get("ETag");
    }
    if (lost) say("");
    lost = false;
  } catch {
    lost = true;
    say("The server does not answer. This is the last that it showed.");
  } finally {
    setTimeout(poll, POLL_MS);
  }
}

if ("live" in root.dataset) {
  byId("pause").addEventListener("click", ({ currentTarget: button }) => {
    button.setAttribute("aria-pressed", button.getAttribute("aria-pressed") !== "true");
  });
  setTimeout(poll, POLL_MS);
}
