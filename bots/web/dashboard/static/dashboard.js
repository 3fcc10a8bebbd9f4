// Every page works without this file. It adds local times, dropping files and live status.

const FIRST_POLL_MS = 500;
const SLOWEST_POLL_MS = 10_000;
// The server passes these over too, but a folder may hold thousands of them.
const NEVER_LISTED = /^(\.(?!gitignore$)|node_modules$)/;
const byId = (id) => document.getElementById(id);

function showLocalTimes(root) {
  for (const time of root.querySelectorAll("time")) {
    time.title = time.textContent;
    time.textContent = new Date(time.dateTime).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  }
}

function guardAgainstDoubleSubmits() {
  document.addEventListener("submit", (event) => {
    const form = event.target;
    if (form.method !== "post") return;
    if (form.ariaBusy === "true") return event.preventDefault();
    form.ariaBusy = "true";
    const status = form.querySelector("[data-waiting]");
    if (status) status.textContent = status.dataset.waiting;
  });
  // The Back button may bring a page back just as it was left.
  addEventListener("pageshow", () => {
    for (const form of document.forms) form.ariaBusy = null;
    for (const status of document.querySelectorAll("[data-waiting]")) status.textContent = "";
  });
}

function closeChooserLikeAMenu(chooser) {
  document.addEventListener("click", (event) => {
    if (!chooser.contains(event.target)) chooser.open = false;
  });
  chooser.addEventListener("keydown", (event) => {
    if (event.key !== "Escape") return;
    chooser.open = false;
    chooser.querySelector("summary").focus();
  });
}

// The rows' times are local, so the days of the filter are too.
function filterByLocalDays(field) {
  const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  const address = new URL(location);
  const query = address.searchParams;
  field.value = zone;
  if (!(query.get("from") || query.get("to")) || query.get("zone") === zone) return;
  query.set("zone", zone);
  location.replace(address);
}

function showKeyOnce(key, button) {
  // Reloading then fetches the list, rather than sending the form again and making a second key.
  history.replaceState(null, "", location.href);
  addEventListener("pagehide", () => key.closest(".notice").remove());
  // Only a page on https or on this machine has a clipboard.
  button.hidden = !navigator.clipboard;
  button.addEventListener("click", async () => {
    await navigator.clipboard.writeText(key.textContent);
    button.textContent = "Copied";
  });
}

async function load(url, options) {
  const response = await fetch(url, options);
  return { response, page: new DOMParser().parseFromString(await response.text(), "text/html") };
}

// Keeps #live and #progress as the server has them, while work is pending and nothing is being uploaded.
function watchLive() {
  const isUploading = () => byId("upload")?.ariaBusy;
  let timer;
  let shown;
  let pause = FIRST_POLL_MS;
  let isCutOff = false;

  function say(text) {
    if (byId("progress").textContent !== text) byId("progress").textContent = text;
  }

  function show(page) {
    const live = page.getElementById("live");
    say(page.getElementById("progress").textContent);
    isCutOff = false;
    if (live.outerHTML === shown) return;
    shown = live.outerHTML;
    pause = FIRST_POLL_MS;
    const focused = document.activeElement.id;
    showLocalTimes(live);
    // Someone may be typing in it.
    if (byId("filters")) page.getElementById("filters")?.replaceWith(byId("filters"));
    byId("live").replaceWith(live);
    if (focused) byId(focused)?.focus({ preventScroll: true });
  }

  // A page with nothing pending, or that nobody looks at, sends nothing: the database may sleep.
  function pollIfPending() {
    clearTimeout(timer);
    if (!(isCutOff || "pending" in byId("live").dataset) || document.hidden || isUploading()) return;
    timer = setTimeout(poll, pause);
    pause = Math.min(pause * 1.4, SLOWEST_POLL_MS);
  }

  async function poll() {
    const address = location.href;
    try {
      const { response, page } = await load(address);
      if (isUploading() || address !== location.href) return;
      if (response.redirected || response.status === 404) return location.reload();
      show(page);
    } catch {
      isCutOff = true;
      say("Footnote is not answering; trying again…");
    }
    pollIfPending();
  }

  document.addEventListener("visibilitychange", pollIfPending);
  addEventListener("online", () => isCutOff && poll());
  pollIfPending();
  return { say, show, poll };
}

function takeUploads(form, { say, show, poll }) {
  const input = form.elements.files;
  let uploads = Promise.resolve();

  function refuse(text) {
    byId("refused").append(Object.assign(document.createElement("p"), { textContent: text }));
  }

  // One request a file, so that a bad or huge one costs only itself.
  async function upload(found) {
    form.ariaBusy = "true";
    byId("refused").replaceChildren();
    let batch = {};
    try {
      const files = await withoutSkipped(await found);
      for (const [position, each] of files.entries()) {
        say(`Uploading ${position + 1} of ${files.length}: ${each.name}`);
        batch = await send(each, batch);
      }
    } catch {
      refuse("The browser could not read what was dropped; choose the files instead.");
    }
    form.ariaBusy = null;
    await poll();
  }

  // The server says which of a folder's files to send, by the rules of `footnote add`.
  async function withoutSkipped(files) {
    const inFolders = files.filter((each) => each.inFolder);
    if (!inFolders.length) return files;
    const ignores = inFolders.filter(({ file }) => file.name === ".gitignore");
    const texts = await Promise.all(ignores.map(async ({ file, name }) => [name, await file.text()]));
    const listing = { paths: inFolders.map(({ name }) => name), ignore_files: Object.fromEntries(texts) };
    const body = new FormData();
    body.append("csrf", form.elements.csrf.value);
    body.append("listing", new Blob([JSON.stringify(listing)]), "listing.json");
    const { wanted, remarks } = await (await fetch(form.action, { method: "POST", body })).json();
    remarks.forEach(refuse);
    const names = new Set(wanted);
    return files.filter(({ name, inFolder }) => !inFolder || names.has(name));
  }

  // `batch` is the query by which the server sums up the files sent so far.
  async function send({ file, name, inFolder, folder }, batch) {
    if (file.size > Number(form.dataset.maxBytes)) {
      refuse(`${name}: ${form.dataset.tooLarge}`);
      return batch;
    }
    const body = new FormData();
    body.append("csrf", form.elements.csrf.value);
    if (inFolder) body.append("in_folder", "yes");
    if (folder) body.append("folder", folder);
    body.append("name", name);
    body.append("files", file, name);
    try {
      const { response, page } = await load(`${form.action}?${new URLSearchParams(batch)}`, { method: "POST", body });
      if (response.ok) {
        history.replaceState(null, "", response.url);
        show(page);
        return new URL(response.url).searchParams;
      }
      const cause = page.querySelector("[role=alert]")?.textContent.trim() ?? `The server answered ${response.status}.`;
      refuse(page.getElementById("refused") ? cause : `${name}: ${cause}`);
    } catch {
      refuse(`${name}: It could not be sent; check the connection and try again.`);
    }
    return batch;
  }

  async function filesUnder(entry, prefix) {
    if (entry.isFile) {
      const file = await new Promise((done, fail) => entry.file(done, fail));
      return [{ file, name: entry.fullPath.slice(prefix.length + 1), inFolder: true, folder: prefix.slice(1) }];
    }
    const reader = entry.createReader();
    const files = [];
    // A reader hands over a folder's entries a hundred at a time.
    for (let some; (some = await new Promise((done, fail) => reader.readEntries(done, fail))).length; ) {
      for (const inner of some) if (!NEVER_LISTED.test(inner.name)) files.push(...(await filesUnder(inner, prefix)));
    }
    return files;
  }

  // As with `footnote add`, a lone folder's files are named by their path inside it.
  function dropped(item, _position, all) {
    const entry = item.webkitGetAsEntry();
    const file = item.getAsFile();
    return entry?.isDirectory ? filesUnder(entry, all.length === 1 ? entry.fullPath : "") : { file, name: file.name };
  }

  const enqueue = (found) => (uploads = uploads.then(() => upload(found)));
  const holdsFiles = (event) => event.dataTransfer.types.includes("Files");

  form.querySelector("[data-without-script]").hidden = true;
  for (const element of form.querySelectorAll("[data-with-script]")) element.hidden = false;
  input.classList.add("unseen");
  input.addEventListener("change", () => {
    enqueue([...input.files].map((file) => ({ file, name: file.name })));
    input.value = "";
  });
  // The whole page takes a drop: a near miss would make the browser leave it and open the file.
  document.addEventListener("dragover", (event) => {
    if (!holdsFiles(event)) return;
    event.preventDefault();
    form.classList.add("over");
  });
  document.addEventListener("dragleave", () => form.classList.remove("over"));
  document.addEventListener("drop", (event) => {
    if (!holdsFiles(event)) return;
    event.preventDefault();
    form.classList.remove("over");
    const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
    enqueue(Promise.all(items.map(dropped)).then((found) => found.flat()));
  });
  addEventListener("beforeunload", (event) => form.ariaBusy && event.preventDefault());
}

showLocalTimes(document);
guardAgainstDoubleSubmits();
if (byId("chooser")) closeChooserLikeAMenu(byId("chooser"));
if (byId("zone")) filterByLocalDays(byId("zone"));
if (byId("made")) showKeyOnce(byId("made"), byId("copy"));
const live = byId("live") && watchLive();
if (byId("upload")) takeUploads(byId("upload"), live);
