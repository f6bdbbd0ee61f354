/* exported element, recording, startReplay, tally */
"use strict";

const recording = JSON.parse(document.getElementById("recording").textContent);

/** A new element. Strings among the children are text, never markup. */
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** A card with a count for each name. */
function tally(title, names, count, mark = () => "") {
  const row = (name, index) =>
    element("tr", {}, element("td", {}, mark(index), name), element("td", {}, count(name, index)));
  return element("section", {}, element("h2", {}, title), element("table", {}, ...names.map(row)));
}

/** Runs the controls, and calls `draw` with the number of the frame to show. It returns a function that redraws. */
function startReplay(draw) {
  const [play, time, clock, speed] = ["play", "time", "clock", "speed"].map((id) => document.getElementById(id));
  const last = recording.frames.length - 1;
  const wishes = new URLSearchParams(location.hash.slice(1));
  let timer = null;

  function show(frame) {
    time.value = frame;
    clock.value = `tick ${time.value} / ${last}`;
    draw(time.valueAsNumber);
  }

  function pause() {
    clearInterval(timer);
    timer = null;
    play.textContent = "Play";
  }

  function resume() {
    pause();
    if (time.valueAsNumber === last) show(0);
    play.textContent = "Pause";
    timer = setInterval(
      () => {
        show(time.valueAsNumber + 1);
        if (time.valueAsNumber === last) (wishes.has("loop") ? resume : pause)();
      },
      1000 / recording.ticksPerSecond / Number(speed.value),
    );
  }

  function seek(frame) {
    pause();
    show(frame);
  }

  const toggle = () => (timer === null ? resume() : pause());
  const keys = new Map([
    [" ", toggle],
    ["ArrowLeft", () => seek(time.valueAsNumber - 1)],
    ["ArrowRight", () => seek(time.valueAsNumber + 1)],
  ]);

  play.addEventListener("click", toggle);
  time.addEventListener("input", () => seek(time.valueAsNumber));
  speed.addEventListener("change", () => timer !== null && resume());
  document.addEventListener("keydown", (event) => {
    const hasModifier = event.altKey || event.ctrlKey || event.metaKey;
    if (!keys.has(event.key) || hasModifier || event.target.matches("select, [type=checkbox]")) return;
    event.preventDefault();
    keys.get(event.key)();
  });

  document.title = document.getElementById("title").textContent = recording.title;
  time.max = last;
  show(0);
  // A page that embeds this one may ask for it to play at once, for ever, without the panel, or in a theme.
  const { width, height } = document.getElementById("board");
  document.body.classList.toggle("bare", wishes.has("bare"));
  document.body.style.setProperty("--aspect", width / height);
  const takeTheme = () =>
    (document.documentElement.style.colorScheme = new URLSearchParams(location.hash.slice(1)).get("theme"));
  addEventListener("hashchange", takeTheme);
  takeTheme();
  if (wishes.has("play")) resume();
  return () => show(time.valueAsNumber);
}
