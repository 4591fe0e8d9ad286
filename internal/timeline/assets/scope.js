// The part of a trace that the chart shows, which is its causal past or all of it, and the order of its lanes.

// With more lanes than this, some are out of sight. The culprits' then come first, side by side.
const FEW_LANES = 5;
// With more than this in the causal past, a host's other goroutines share one lane, so that the hosts are in sight together.
const MOST_LANES_OF_HOSTS = 8;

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
    this.faults = trace.faults.map(({ after }) => this.nearest(after));
    this.#arrangeLanes();
  }

  #arrangeLanes() {
    const shown = this.trace.goroutines.filter((goroutine) => this.#own.has(goroutine));
    const byHost = Map.groupBy(shown, (goroutine) => goroutine.host);
    this.lanes = [];
    this.hosts = [];
    for (const [host, members] of byHost) {
      if (shown.length > FEW_LANES) members.sort((a, b) => Boolean(b.culprit) - Boolean(a.culprit));
      const firstLane = this.lanes.length;
      const others = members.filter((goroutine) => !goroutine.culprit);
      const share = !this.all && host && shown.length > MOST_LANES_OF_HOSTS && others.length > 1;
      for (const goroutine of members) {
        if (!share || goroutine.culprit) this.#addLane({ name: nameOnHost(goroutine), goroutine }, [goroutine]);
      }
      if (share) this.#addLane({ name: counted(others.length, "goroutine") }, others);
      if (host) this.hosts.push({ name: host, firstLane, lanes: this.lanes.length - firstLane });
    }
    this.sharesLanes = this.lanes.length < shown.length;
  }

  /** Adds a lane for some goroutines. It has a goroutine of its own unless it is shared. */
  #addLane(lane, members) {
    for (const goroutine of members) this.#lanes.set(goroutine, this.lanes.length);
    this.lanes.push(lane);
  }

  /** Returns the index of the last step shown up to one, or else of the first. */
  nearest(index) {
    return this.indices[Math.max(countBelow(this.indices, index + 1) - 1, 0)];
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

/** Returns a goroutine's name without that of its host, which stands above it. */
const nameOnHost = ({ name, host }) => (host && name.startsWith(`${host}/`) ? name.slice(host.length + 1) : name);
