// The text of the chart: one row per step, with rows around it for stalls, preemptions and logs.

const MAX_LOG_ROWS = 8;
const MAX_ROW_CHARACTERS = 400;

class Rows {
  #trace;
  #rows = [];
  #rowOfStep = [];

  constructor(trace) {
    this.#trace = trace;
    for (const step of trace.steps) {
      if (step.stall) this.#rows.push({ kind: "stall", step });
      if (step.preempts) this.#rows.push({ kind: "preemption", step });
      this.#rowOfStep.push(this.#rows.length);
      this.#rows.push({ kind: "step", step });
      this.#addLog(step);
    }
    if (trace.omitted > 0) this.#rows.push({ kind: "omitted", step: trace.steps.at(-1) });
  }

  #addLog(step) {
    const log = this.#trace.logOf(step);
    if (!log) return;
    const lines = log.split("\n").map((line) => line.trim()).filter(Boolean);
    if (lines.length > MAX_LOG_ROWS) {
      const shown = MAX_LOG_ROWS - 1;
      lines.splice(shown, Infinity, `… select for ${lines.length - shown} more lines`);
    }
    for (const line of lines) this.#rows.push({ kind: "log", step, line });
  }

  get length() {
    return this.#rows.length;
  }

  /** Returns the row of the step with this index. */
  rowOf(index) {
    return this.#rowOfStep[index];
  }

  /** Returns the index of the step that the nearest row belongs to. */
  stepAt(row) {
    return this.#rows[clamp(row, 0, this.length - 1)].step.index;
  }

  /** Creates a row's element. With named set it says whose step it is, for when the lane may be out of view. */
  render(position, { selected, named }) {
    const row = this.#rows[position];
    if (row.kind === "step") return this.#renderStep(row.step, selected, named);
    const element = html("div", `row ${row.kind}`, html("span", "text", ...this.#remark(row)));
    // Screen readers get the same facts from the step's label and its details.
    return withAttributes(element, { "aria-hidden": true });
  }

  #remark({ kind, step, line }) {
    const remark = (heading, text) => [html("strong", "", heading), html("span", "", text)];
    switch (kind) {
      case "stall":
        return remark("Stall", `${step.stall} passed while a goroutine could run`);
      case "preemption":
        return remark("Preempted", `${preemptedName(this.#trace, step)} could have gone on`);
      case "omitted":
        return remark("Cut short", `${counted(this.#trace.omitted, "more step")} not recorded`);
      default:
        return [html("span", "op", "log"), html("code", "", shorten(line, MAX_ROW_CHARACTERS))];
    }
  }

  #renderStep(step, selected, named) {
    const trace = this.#trace;
    const site = trace.site(step.stack);
    const failing = step.index === trace.failing;
    const advanced = step.index > 0 && step.time !== trace.steps[step.index - 1].time;
    const what = html("span", "what",
      named && html("span", "who", step.goroutine.name),
      html("span", site ? "op" : "op alone", step.op),
      site && html("code", "", site.code || site.func),
      step.note && html("span", "tag note", shorten(step.note, MAX_ROW_CHARACTERS)),
      step.blocks && html("span", "tag", "blocks"),
      step.ends && html("span", "tag", "ends"),
      failing && html("span", "tag fails", "fails"));
    const element = html("div", "row step",
      html("span", "number", `${step.index + 1}`),
      html("span", advanced ? "time advanced" : "time", step.time),
      html("span", "text", what, site && html("span", "where", site.where.split("/").at(-1))));
    element.classList.toggle("failing", failing);
    element.classList.toggle("selected", step.index === selected);
    const label = [
      `Step ${step.index + 1}`, step.goroutine.name, step.op, site?.code, site?.where,
      step.preempts && "preempts", step.stall && `after a stall of ${step.stall}`,
      step.blocks && "blocks", step.ends && "ends", failing && "fails",
    ];
    return withAttributes(element, {
      id: `step-${step.index + 1}`,
      role: "option",
      "aria-label": label.filter(Boolean).join(", "),
      "aria-selected": step.index === selected,
      "aria-posinset": step.index + 1,
      "aria-setsize": trace.steps.length,
    });
  }
}

const preemptedName = (trace, step) => trace.steps[step.index - 1]?.goroutine.name ?? "another goroutine";
