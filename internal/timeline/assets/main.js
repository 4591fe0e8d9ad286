// Start-up, the selection, and the keys and buttons that move it.

const MOVE_OF_KEY = new Map(Object.entries({
  ArrowUp: "previous", k: "previous",
  ArrowDown: "next", j: "next",
  ArrowLeft: "previousInLane", h: "previousInLane",
  ArrowRight: "nextInLane", l: "nextInLane",
  P: "previousPreemption", p: "nextPreemption",
  X: "previousFault", x: "nextFault",
  PageUp: "pageUp", PageDown: "pageDown",
  Home: "first", End: "last",
  w: "waker", f: "failure", d: "deciding",
}));

// A step's number, with or without the commas that the page writes.
const STEP_NUMBER = /^(\d+|\d{1,3}(,\d{3})+)$/;

class Stepper {
  #trace;
  #scope;
  #chart;
  #step;
  #buttons = document.querySelectorAll("[data-move]");

  // Each move returns the index of the step it leads to, which need not exist.
  #moves = {
    previous: () => lastBelow(this.#scope.indices, this.#step.index),
    next: () => firstAbove(this.#scope.indices, this.#step.index),
    previousInLane: () => lastBelow(this.#scope.stepsOf(this.#step.goroutine), this.#step.index),
    nextInLane: () => firstAbove(this.#scope.stepsOf(this.#step.goroutine), this.#step.index),
    previousPreemption: () => lastBelow(this.#scope.preemptions, this.#step.index),
    nextPreemption: () => firstAbove(this.#scope.preemptions, this.#step.index),
    previousFault: () => lastBelow(this.#scope.faults, this.#step.index),
    nextFault: () => firstAbove(this.#scope.faults, this.#step.index),
    pageUp: () => this.#chart.stepScreensAway(-1),
    pageDown: () => this.#chart.stepScreensAway(1),
    first: () => this.#scope.indices[0],
    last: () => this.#scope.indices.at(-1),
    waker: () => this.#trace.sourceOf(this.#step),
    failure: () => this.#trace.failing,
    deciding: () => (this.#step.index === this.#trace.first ? this.#trace.second : this.#trace.first),
  };

  constructor(trace) {
    this.#trace = trace;
    this.#chart = new Chart({ onSelect: (index) => this.#go(index), onGap: () => this.#toggleScope() });
    for (const button of this.#buttons) {
      button.addEventListener("click", () => this.#go(this.#moves[button.dataset.move]()));
    }
    byId("scope-toggle").addEventListener("click", () => this.#toggleScope());
    byId("go-to").addEventListener("input", ({ target }) => target.setCustomValidity(""));
    document.addEventListener("keydown", (event) => this.#onKey(event));
    document.addEventListener("keyup", () => this.#settle());
    addEventListener("popstate", () => this.followAddress());
  }

  followAddress() {
    const { index, all } = readAddress(this.#trace);
    this.#setScope(all);
    this.#select([index, this.#trace.failing, this.#scope.indices[0]].find((candidate) => candidate !== NONE));
    this.#chart.focus();
  }

  #setScope(all) {
    const { inPast, recorded } = this.#trace;
    all ||= inPast === 0;
    if (all === this.#scope?.all) return;
    this.#scope = new Scope(this.#trace, all);
    this.#chart.show(this.#scope);
    byId("scope").hidden = inPast === 0 || inPast === recorded;
    byId("scope-text").textContent = all ? `All ${counted(recorded, "step")}.` : `The ${counted(inPast, "step")} that can have led to the failure.`;
    byId("scope-toggle").textContent = all ? "Show only the causal past" : `Show all ${recorded.toLocaleString("en")}`;
  }

  #toggleScope() {
    this.#setScope(!this.#scope.all);
    this.#go(this.#scope.nearest(this.#step.index));
    this.#chart.focus();
  }

  #select(index) {
    if (!this.#scope.has(index)) this.#setScope(true);
    this.#step = this.#trace.steps[index];
    this.#chart.select(index);
    showDetails(this.#trace, this.#step, (linked) => this.#jumpTo(linked));
    for (const button of this.#buttons) {
      button.setAttribute("aria-disabled", !(this.#moves[button.dataset.move]() in this.#trace.steps));
    }
  }

  // A key that is held down leaves one entry in the history, when it is let go.
  #unsettled = false;

  #go(index, repeating = false) {
    if (!(index in this.#trace.steps)) return;
    this.#select(index);
    this.#unsettled = true;
    if (!repeating) this.#settle();
  }

  #settle() {
    if (this.#unsettled) writeAddress(this.#step, this.#scope.all);
    this.#unsettled = false;
  }

  #jumpTo(index, repeating = false) {
    this.#go(index, repeating);
    this.#chart.focus();
  }

  #onKey(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.target === byId("go-to")) {
      this.#onGoToKey(event);
      return;
    }
    // Arrows and paging keys go on scrolling a panel that itself has the focus.
    if (event.key.length > 1 && event.target.matches("header *, #details, #details pre")) return;
    if (event.key === "g") {
      event.preventDefault();
      byId("go-to").focus();
    } else if (event.key === "a" && !byId("scope").hidden) {
      this.#toggleScope();
    } else if (MOVE_OF_KEY.has(event.key)) {
      event.preventDefault();
      this.#jumpTo(this.#moves[MOVE_OF_KEY.get(event.key)](), event.repeat);
    }
  }

  #onGoToKey({ key, target }) {
    if (key !== "Enter" && key !== "Escape") return;
    const text = key === "Enter" ? target.value.trim() : "";
    const invalid = text !== "" && !STEP_NUMBER.test(text);
    target.setCustomValidity(invalid ? "A step's number is a whole number." : "");
    if (!target.reportValidity()) return;
    target.value = "";
    this.#jumpTo(text === "" ? NONE : this.#trace.nearest(Number(text.replaceAll(",", ""))));
  }
}

function main() {
  const trace = new Trace(JSON.parse(byId("trace").textContent));
  if (trace.steps.length === 0) {
    for (const element of document.querySelectorAll("#chart, .legend, #details, nav")) element.hidden = true;
    byId("empty").hidden = false;
    return;
  }
  const omitted = trace.length - trace.recorded;
  const faults = trace.faults.filter(({ kind }) => kind !== "recovery").length;
  byId("totals").textContent = [
    counted(trace.length, "step") + (omitted > 0 ? `, ${omitted.toLocaleString("en")} left out` : ""),
    counted(trace.goroutines.filter(({ steps }) => steps.length > 0).length, "goroutine"),
    counted(trace.steps.filter((step) => step.preempts).length, "preemption"),
    ...(faults > 0 ? [counted(faults, "fault")] : []),
    `${trace.steps.at(-1).time} of virtual time`,
  ].join(" · ");
  for (const element of document.querySelectorAll(".legend .of-hosts")) element.hidden = !trace.goroutines.some(({ host }) => host);
  byId("faults").hidden = trace.faults.length === 0;
  byId("deciding").hidden = trace.first === NONE;
  new Stepper(trace).followAddress();
}

main();
