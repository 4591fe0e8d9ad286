// The drawing in the chart: lifelines, lock holds, arrows and a mark per step.
//
// Each method draws what falls inside a view, as Chart describes it.

const LIFELINE_INSET = 14;
const HOLD_INSET = 10;
const HOLD_PITCH = 8;
const MAX_HOLD_SLOTS = 3;
const LOCK_COLOURS = 5;
const LABEL_CHARACTER_WIDTH = 6.7;

class Lanes {
  #scope;
  #trace;
  #woken;
  #holdsOf = new Map();

  constructor(scope) {
    const { trace } = scope;
    this.#scope = scope;
    this.#trace = trace;
    // A message has an arrow of its own.
    const byMessage = (step) => trace.receivedIn(step).some(({ sent }) => sent === step.cause);
    this.#woken = scope.steps.filter((step) => scope.has(step.cause) && trace.steps[step.cause].goroutine !== step.goroutine && !byMessage(step));
    for (const goroutine of trace.goroutines) {
      this.#holdsOf.set(goroutine, goroutine.holds.filter((hold) => scope.has(hold.from)));
      assignSlots(this.#holdsOf.get(goroutine));
    }
  }

  /** How wide a lane must be for the names of the first few locks to be whole. */
  get labelledWidth() {
    const holds = [...this.#holdsOf.values()].flatMap((own) => own.slice(0, MAX_HOLD_SLOTS));
    const widthFor = (hold) => LIFELINE_INSET + HOLD_INSET + (hold.slot + 2) * HOLD_PITCH + Math.ceil(this.#trace.lockName(hold).length * LABEL_CHARACTER_WIDTH);
    return holds.reduce((widest, hold) => Math.max(widest, widthFor(hold)), 0);
  }

  draw(view) {
    return [
      ...this.#lifelines(view),
      ...this.#arrows(view),
      ...view.goroutines.flatMap((goroutine) => this.#holds(view, goroutine)),
      ...this.#scope.between(view.firstStep, view.lastStep).map((step) => this.#mark(view, step)),
    ];
  }

  /** Returns the height at which a goroutine returns, or dies with its host. */
  #end(view, goroutine) {
    const last = this.#trace.steps[goroutine.steps.at(-1)];
    return last.ends ? view.y(last.index) : view.faultY(goroutine.death);
  }

  #lifelines(view) {
    const { steps } = this.#trace;
    let ready = "";
    let blocked = "";
    for (const goroutine of view.goroutines) {
      const segment = (from, to) => (from < to ? `M${view.x(goroutine)} ${from}V${to}` : "");
      const own = this.#scope.stepsOf(goroutine);
      for (let i = Math.max(countBelow(own, view.firstStep) - 1, 0); own[i] <= view.lastStep; i++) {
        const step = steps[own[i]];
        const next = steps[firstAbove(goroutine.steps, step.index)];
        // A line stops where its goroutine leaves the causal past, since it may block or end unseen.
        const end = next ? view.y(own[i + 1] ?? next.index) : this.#end(view, goroutine);
        let woken = view.y(step.index);
        if (step.blocks) woken = next ? view.y(next.cause > step.index ? next.cause : next.index) : end;
        blocked += segment(view.y(step.index), woken);
        ready += segment(woken, end);
      }
    }
    const shared = view.lanes.filter((lane) => !lane.goroutine).map(({ x }) => `M${x} ${-OVERDRAW}V${view.faultY()}`).join("");
    return [svg("path", { class: "life shared", d: shared }), svg("path", { class: "life", d: ready }), svg("path", { class: "life blocked", d: blocked })];
  }

  #holds(view, goroutine) {
    // One bar per slot and starting row is all that can be seen, however many locks are held.
    const visible = new Map();
    for (const hold of this.#holdsOf.get(goroutine)) {
      if (hold.from > view.lastStep) break;
      if (hold.to < view.firstStep) continue;
      const place = `${hold.slot} ${Math.max(hold.from, view.firstStep - 1)}`;
      if (!(visible.get(place)?.to >= hold.to)) visible.set(place, hold);
    }
    return [...visible.values()].map((hold) => this.#hold(view, goroutine, hold));
  }

  #hold(view, goroutine, hold) {
    const pitch = view.compact ? HOLD_PITCH - 2 : HOLD_PITCH;
    const x = view.x(goroutine) + HOLD_INSET + hold.slot * pitch;
    const y = view.y(hold.from) - 7;
    const bottom = hold.to === Infinity ? view.faultY(goroutine.death) : view.y(hold.to) + 7;
    const bar = { x, y, width: pitch - 3, height: Math.max(bottom - y, 0), rx: 2.5, class: hold.shared ? "hold shared" : "hold" };
    const group = svg("g", {}, svg("rect", bar, svg("title", {}, this.#trace.describeHold(hold))));
    group.style.setProperty("--lock", `var(--lock-${Math.abs(hold.object - 1) % LOCK_COLOURS})`);
    if (!view.compact) {
      const room = view.x(goroutine) + view.laneWidth - 8 - (x + pitch);
      const name = shorten(this.#trace.lockName(hold), Math.floor(room / LABEL_CHARACTER_WIDTH));
      group.append(svg("text", { class: "hold-label", x: x + pitch + 1, y: y + 11 }, name));
    }
    return group;
  }

  // An arrow leaves the waker sideways, then follows the woken lane down to its next step.
  // All share two paths, so one close that wakes a thousand goroutines adds no elements.
  #arrows(view) {
    const lines = new Set();
    let current = "";
    let heads = "";
    for (const step of this.#woken) {
      if (step.index < view.firstStep || step.cause > view.lastStep) continue;
      const fromX = view.x(this.#trace.steps[step.cause].goroutine);
      const toX = view.x(step.goroutine);
      if (fromX === toX) continue; // they share a lane, or lie beyond the same edge
      const fromY = view.y(step.cause);
      const tipY = view.y(step.index) - 6;
      const line = `M${fromX} ${fromY}H${toX - 9 * Math.sign(toX - fromX)}Q${toX} ${fromY} ${toX} ${fromY + 9}V${tipY - 6}`;
      lines.add(line);
      if (step.index === view.selected) current = line;
      if (step.index <= view.lastStep) heads += `M${toX} ${tipY}l-4.5 -8h9z`;
    }
    return [
      svg("path", { class: "arrow", d: [...lines].join("") }),
      svg("path", { class: "arrow current", d: current }),
      svg("path", { class: "arrowhead", d: heads }),
    ];
  }

  #mark(view, step) {
    const x = view.x(step.goroutine);
    const y = view.y(step.index);
    const mark = step.index === this.#trace.failing ? "mark failing" : this.#trace.isFramework(step.stack) ? "mark framework" : "mark";
    if (step.blocks) return svg("rect", { class: `${mark} blocks`, x: x - 5, y: y - 5, width: 10, height: 10, rx: 1 });
    if (step.ends) return svg("rect", { class: mark, x: x - 7, y: y - 3, width: 14, height: 5 });
    return svg("circle", { class: mark, cx: x, cy: y, r: 4.5 });
  }
}

/** Puts overlapping holds side by side. Those nested deeper than a lane has room for share the last slot. */
function assignSlots(holds) {
  const busyUntil = Array(MAX_HOLD_SLOTS).fill(NONE);
  for (const hold of holds) {
    const free = busyUntil.findIndex((until) => until < hold.from);
    hold.slot = free === NONE ? MAX_HOLD_SLOTS - 1 : free;
    busyUntil[hold.slot] = Math.max(busyUntil[hold.slot], hold.to);
  }
}
