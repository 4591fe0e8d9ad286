// Start-up, the selection, and the keys and buttons that move it.

const MOVE_OF_KEY = new Map(Object.entries({
  ArrowUp: "previous", k: "previous",
  ArrowDown: "next", j: "next",
  ArrowLeft: "previousInLane", h: "previousInLane",
  ArrowRight: "nextInLane", l: "nextInLane",
  P: "previousPreemption", p: "nextPreemption",
  PageUp: "pageUp", PageDown: "pageDown",
  Home: "first", End: "last",
  w: "waker", f: "failure",
}));

class Stepper {
  #trace;
  #chart;
  #step;
  #buttons = document.querySelectorAll("[data-move]");

  // Each move returns the index of the step it leads to, which need not exist.
  #moves = {
    previous: () => this.#step.index - 1,
    next: () => this.#step.index + 1,
    previousInLane: () => lastBelow(this.#step.goroutine.steps, this.#step.index),
    nextInLane: () => firstAbove(this.#step.goroutine.steps, this.#step.index),
    previousPreemption: () => lastBelow(this.#trace.preemptions, this.#step.index),
    nextPreemption: () => firstAbove(this.#trace.preemptions, this.#step.index),
    pageUp: () => this.#chart.stepScreensAway(-1),
    pageDown: () => this.#chart.stepScreensAway(1),
    first: () => 0,
    last: () => this.#trace.steps.length - 1,
    waker: () => this.#step.cause,
    failure: () => this.#trace.failing,
  };

  constructor(trace) {
    this.#trace = trace;
    this.#chart = new Chart(trace, (index) => this.#select(index));
    for (const button of this.#buttons) {
      button.addEventListener("click", () => this.#select(this.#moves[button.dataset.move]()));
    }
    document.addEventListener("keydown", (event) => this.#onKey(event));
  }

  start() {
    this.#jumpTo(Math.max(this.#trace.failing, 0));
  }

  #select(index) {
    if (!(index in this.#trace.steps)) return;
    this.#step = this.#trace.steps[index];
    this.#chart.select(index);
    showDetails(this.#trace, this.#step, (linked) => this.#jumpTo(linked));
    for (const button of this.#buttons) {
      button.setAttribute("aria-disabled", !(this.#moves[button.dataset.move]() in this.#trace.steps));
    }
  }

  #jumpTo(index) {
    this.#select(index);
    this.#chart.focus();
  }

  #onKey(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.target === byId("go-to")) {
      this.#onGoToKey(event);
      return;
    }
    // Arrows and paging keys go on scrolling the panels that have the focus.
    if (event.key.length > 1 && event.target.closest("header, #details")) return;
    if (event.key === "g") {
      event.preventDefault();
      byId("go-to").focus();
    } else if (MOVE_OF_KEY.has(event.key)) {
      event.preventDefault();
      this.#jumpTo(this.#moves[MOVE_OF_KEY.get(event.key)]());
    }
  }

  #onGoToKey({ key, target }) {
    if (key !== "Enter" && key !== "Escape") return;
    const number = Number.parseInt(target.value.replaceAll(/\D/g, ""), 10);
    target.value = "";
    this.#jumpTo(key === "Enter" ? clamp(number, 1, this.#trace.steps.length) - 1 : NONE);
  }
}

function main() {
  const trace = new Trace(JSON.parse(byId("trace").textContent));
  if (trace.steps.length === 0) {
    for (const element of document.querySelectorAll("#chart, .legend, #details, nav")) element.hidden = true;
    byId("empty").hidden = false;
    return;
  }
  byId("totals").textContent = [
    counted(trace.steps.length, "step") + (trace.omitted > 0 ? ` shown, ${trace.omitted.toLocaleString("en")} omitted` : ""),
    counted(trace.goroutines.length, "goroutine"),
    counted(trace.preemptions.length, "preemption"),
    `${trace.steps.at(-1).time} of virtual time`,
  ].join(" · ");
  new Stepper(trace).start();
}

main();
