// The trace as data.go encodes it, and the questions that the page asks of it.

const NONE = -1;
const FLAG_PREEMPTS = 1;
const FLAG_BLOCKS = 2;
const FLAG_ENDS = 4;

/** Returns how many of the ascending numbers are below value. */
function countBelow(numbers, value) {
  let low = 0;
  let high = numbers.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (numbers[middle] < value) low = middle + 1;
    else high = middle;
  }
  return low;
}

const firstAbove = (numbers, value) => numbers[countBelow(numbers, value + 1)] ?? NONE;
const lastBelow = (numbers, value) => numbers[countBelow(numbers, value) - 1] ?? NONE;

class Trace {
  #data;
  #logs = new Map();

  constructor({ goroutines = [], holds = [], logs = [], ...data }) {
    this.#data = data;
    this.failing = data.failing;
    this.omitted = data.omitted;
    this.goroutines = goroutines.map((goroutine, lane) => ({ ...goroutine, lane, steps: [], holds: [] }));
    this.steps = (data.steps.goroutine ?? []).map((_, index) => this.#decodeStep(index));
    this.preemptions = this.steps.filter((step) => step.preempts).map((step) => step.index);
    for (const step of this.steps) step.goroutine.steps.push(step.index);
    for (const hold of holds.sort((a, b) => a.from - b.from)) {
      this.goroutines[hold.goroutine].holds.push({ ...hold, to: hold.to === NONE ? Infinity : hold.to });
    }
    for (const { step, text } of logs) {
      if (!this.#logs.has(step)) this.#logs.set(step, []);
      this.#logs.get(step).push(text.trimEnd());
    }
  }

  #decodeStep(index) {
    const { steps, texts } = this.#data;
    const flags = steps.flags[index];
    return {
      index,
      goroutine: this.goroutines[steps.goroutine[index]],
      object: steps.object[index],
      stack: steps.stack[index],
      cause: steps.cause[index],
      op: texts[steps.op[index]],
      time: texts[steps.time[index]],
      stall: texts[steps.stall[index]],
      note: texts[steps.note[index]],
      preempts: (flags & FLAG_PREEMPTS) !== 0,
      blocks: (flags & FLAG_BLOCKS) !== 0,
      ends: (flags & FLAG_ENDS) !== 0,
    };
  }

  /** Returns all that a step logged, or "". */
  logOf(step) {
    return this.#logs.get(step.index)?.join("\n") ?? "";
  }

  /** Returns a stack's frames, innermost first. */
  frames(stack) {
    const { frames, site } = this.#data.stacks[stack];
    return frames.map((frame, position) => ({ ...this.#frame(frame), isSite: position === site }));
  }

  /** Returns the frame that stands for a stack, or null. */
  site(stack) {
    const { frames, site } = this.#data.stacks[stack];
    return site === NONE ? null : this.#frame(frames[site]);
  }

  #frame(index) {
    const frame = this.#data.frames[index];
    const { path, lines } = this.#data.files[frame.file];
    return { ...frame, lines, where: `${path}:${frame.line}`, code: lines[frame.line]?.trim() ?? "" };
  }

  /** Names a lock after the expression it was taken through, or failing that by its number. */
  lockName(hold) {
    const code = this.site(this.steps[hold.from].stack)?.code ?? "";
    return code.match(/([\p{L}_][\p{L}\d_.[\]]*)\.(?:Try)?R?Lock\(/u)?.[1] ?? `#${hold.object}`;
  }

  describeHold(hold) {
    const name = this.lockName(hold);
    const number = name.startsWith("#") ? "" : ` (#${hold.object})`;
    return `${name}${number}${hold.shared ? " for reading" : ""} since step ${hold.from + 1}`;
  }
}
