// The text of the chart: one row per step, with rows around it for stalls, preemptions, faults, logs and gaps.

const MAX_LOG_ROWS = 8;
const MAX_ROW_CHARACTERS = 400;
// Fewer steps than this outside the causal past show only as a jump in the numbers.
const LEAST_GAP = 5;

class Rows {
  #scope;
  #trace;
  #rows = [];
  #rowOfStep = [];
  #rowOfFault = new Map();
  // hidden counts the steps since the last row that the scope leaves out.
  #hidden = 0;

  constructor(scope) {
    this.#scope = scope;
    this.#trace = scope.trace;
    for (const step of this.#trace.steps) this.#addStep(step);
    this.#closeGap();
    // Each row stands for a step that is shown: its own, or else the one before.
    let owner = scope.steps[0];
    for (const row of this.#rows) {
      if (row.step && scope.has(row.step.index)) owner = row.step;
      row.owner = owner;
    }
  }

  #add(row) {
    this.#closeGap();
    return this.#rows.push(row) - 1;
  }

  #closeGap() {
    if (this.#hidden >= LEAST_GAP) this.#rows.push({ kind: "gap", count: this.#hidden });
    this.#hidden = 0;
  }

  #addStep(step) {
    const shown = this.#scope.has(step.index);
    if (step.omitted > 0) this.#add({ kind: "omitted", step });
    if (step.stall) this.#add({ kind: "stall", step });
    if (step.preempts && (shown || this.#scope.has(this.#trace.stepBefore(step)?.index))) this.#add({ kind: "preemption", step });
    if (shown) {
      this.#rowOfStep.push(this.#add({ kind: "step", step }));
      this.#addLog(step);
    } else {
      this.#rowOfStep.push(this.#rows.length - 0.5);
      if (!step.interlude) this.#hidden++;
    }
    for (const fault of this.#trace.faultsAfter(step)) this.#addFault(step, fault);
  }

  /** Gives each clause a row, so that what was lost is not cut off. */
  #addFault(step, fault) {
    const [first] = fault.text.split("; ", MAX_LOG_ROWS).map((line) => this.#add({ kind: "fault", step, fault, line }));
    this.#rowOfFault.set(fault, first);
  }

  #addLog(step) {
    const log = this.#trace.logOf(step);
    if (!log) return;
    const lines = log.split("\n").map((line) => line.trim()).filter(Boolean);
    if (lines.length > MAX_LOG_ROWS) {
      const shown = MAX_LOG_ROWS - 1;
      lines.splice(shown, Infinity, `… select for ${lines.length - shown} more lines`);
    }
    for (const line of lines) this.#add({ kind: "log", step, line });
  }

  get length() {
    return this.#rows.length;
  }

  /** Returns the row of the step with this index. One that is not shown lies between two rows. */
  rowOf(index) {
    return this.#rowOfStep[index];
  }

  rowOfFault(fault) {
    return this.#rowOfFault.get(fault);
  }

  /** Returns the index of the step that the nearest row stands for. */
  stepAt(row) {
    return this.#rows[clamp(row, 0, this.length - 1)].owner.index;
  }

  isGap(row) {
    return this.#rows[row].kind === "gap";
  }

  /** Creates a row's element. With named set it says whose step it is, for when the lane may be out of view. */
  render(position, { selected, named }) {
    const row = this.#rows[position];
    if (row.kind === "step") return this.#renderStep(row.step, selected, named);
    const element = html("div", `row ${row.kind} ${row.fault?.kind ?? ""}`, html("span", "text", ...this.#remark(row)));
    // Screen readers get the same facts from the step's label and its details.
    return withAttributes(element, { "aria-hidden": true, title: row.fault?.text ?? "" });
  }

  #remark({ kind, step, line, count }) {
    const remark = (heading, text) => [html("strong", "", heading), html("span", "", text)];
    switch (kind) {
      case "stall":
        return remark("Stall", `${step.stall} passed while a goroutine could run`);
      case "preemption":
        return remark("Preempted", `${preemptedName(this.#trace, step)} could have gone on`);
      case "omitted":
        return remark("Left out", `${counted(step.omitted, "step")} of a long run`);
      case "gap":
        return [html("span", "link", `${counted(count, "step")} outside the causal past`)];
      case "fault":
        return [html("span", "", shorten(line, MAX_ROW_CHARACTERS))];
      default:
        return [html("span", "op", "log"), html("code", "", shorten(line, MAX_ROW_CHARACTERS))];
    }
  }

  #renderStep(step, selected, named) {
    const trace = this.#trace;
    const framework = trace.isFramework(step.stack);
    // The caller's line is said once, and again where the call matters.
    const matters = step.blocks || step.index === trace.failing || trace.decidingRole(step);
    const inside = framework || matters ? null : trace.inside(step);
    const site = inside ?? trace.site(step.stack) ?? trace.site(step.timer?.stack ?? 0);
    const code = framework ? `package testing: ${site.func}` : step.taken ? `select { ${step.taken}` : site?.code || site?.func;
    const timer = step.timer && `${step.timer.name} fires`;
    const decides = trace.decidingRole(step);
    const failing = step.index === trace.failing;
    const advanced = step.index > 0 && step.time !== trace.steps[step.index - 1].time;
    const what = html("span", "what",
      named && renderName("who", step.goroutine.name),
      html("span", code ? "op" : "op alone", step.op),
      code && html("code", "", code),
      timer && html("span", "tag timer", timer),
      step.note && html("span", "tag note", shorten(step.note, MAX_ROW_CHARACTERS)),
      step.blocks && html("span", "tag", "blocks"),
      step.ends && html("span", "tag", "ends"),
      decides && html("span", "tag decides", decides),
      failing && html("span", "tag fails", "fails"));
    const element = html("div", "row step",
      html("span", "number", step.interlude ? "" : step.label),
      html("span", advanced ? "time advanced" : "time", step.time),
      html("span", "text", what, site && !framework && html("span", "where", site.where.split("/").at(-1))));
    element.classList.toggle("failing", failing);
    element.classList.toggle("inside", inside !== null);
    element.classList.toggle("framework", framework);
    element.classList.toggle("selected", step.index === selected);
    const label = [
      stepTitle(step), step.goroutine.name, step.op, code, site?.where, timer,
      step.preempts && "preempts", step.stall && `after a stall of ${step.stall}`,
      step.blocks && "blocks", step.ends && "ends", decides && `${decides} of the deciding pair`, failing && "fails",
    ];
    return withAttributes(element, {
      id: `step-${step.label}`,
      role: "option",
      "aria-label": label.filter(Boolean).join(", "),
      "aria-selected": step.index === selected,
      "aria-posinset": countBelow(this.#scope.indices, step.index) + 1,
      "aria-setsize": this.#scope.steps.length,
    });
  }
}

const preemptedName = (trace, step) => trace.stepBefore(step)?.goroutine.name ?? "another goroutine";

const stepTitle = (step) => `${step.interlude ? "After step" : "Step"} ${step.number}`;

/** Creates a name that is cut in the middle if it must be, since its end is what tells it from its like. */
function renderName(className, name) {
  const [, stem, number] = name.match(/^(.*?)(#\d+|@\d+)?$/s);
  return withAttributes(html("span", className, html("span", "stem", stem), number && html("span", "", number)), { title: name });
}
