// The part of a trace that the chart shows, which is its causal past or all of it, and the order of its lanes.

// With more lanes than this, some are out of sight. The culprits' then come first, side by side.
const FEW_LANES = 5;

class Scope {
  #lanes = new Map();
  #own = new Map();

  constructor(trace, all) {
    this.trace = trace;
    this.all = all;
    this.steps = trace.steps.filter((step) => this.has(step.index));
    this.indices = this.steps.map((step) => step.index);
    for (const step of this.steps) {
      if (!this.#own.has(step.goroutine)) this.#own.set(step.goroutine, []);
      this.#own.get(step.goroutine).push(step.index);
    }
    // A preemption is shown if either side of it is.
    this.preemptions = trace.steps
      .filter((step) => step.preempts && (this.has(step.index) || this.has(trace.stepBefore(step)?.index)))
      .map((step) => (this.has(step.index) ? step.index : trace.stepBefore(step).index));
    this.#arrangeLanes();
  }

  #arrangeLanes() {
    const shown = this.trace.goroutines.filter((goroutine) => this.#own.has(goroutine));
    const byHost = Map.groupBy(shown, (goroutine) => goroutine.host);
    this.goroutines = [];
    this.hosts = [];
    for (const [name, members] of byHost) {
      if (shown.length > FEW_LANES) members.sort((a, b) => Boolean(b.culprit) - Boolean(a.culprit));
      if (name) this.hosts.push({ name, firstLane: this.goroutines.length, lanes: members.length });
      for (const goroutine of members) this.#lanes.set(goroutine, this.goroutines.push(goroutine) - 1);
    }
  }

  has(index) {
    return index in this.trace.steps && (this.all || this.trace.steps[index].inPast);
  }

  laneOf(goroutine) {
    return this.#lanes.get(goroutine);
  }

  /** Returns the indices of a goroutine's steps that are shown. */
  stepsOf(goroutine) {
    return this.#own.get(goroutine);
  }

  /** Returns the steps shown from one index up to and including another. */
  between(first, last) {
    return this.steps.slice(countBelow(this.indices, first), countBelow(this.indices, last + 1));
  }
}
