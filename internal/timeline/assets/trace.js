// The trace as data.go encodes it, and the questions that the page asks of it. Its steps include
// the interludes of events.go. Those share the number of the step that they follow.

const NONE = -1;
const FLAG_PREEMPTS = 1;
const FLAG_BLOCKS = 2;
const FLAG_ENDS = 4;
const FLAG_INTERLUDE = 8;
const FLAG_OUTSIDE_PAST = 16;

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
  #logs;
  #faults;
  #received;

  constructor({ goroutines = [], holds = [], logs = [], faults = [], messages = [], ...data }) {
    this.#data = data;
    this.failing = data.failing;
    this.first = data.first;
    this.second = data.second;
    this.goroutines = goroutines.map((goroutine) => ({ ...goroutine, steps: [], holds: [] }));
    this.steps = (data.steps.goroutine ?? []).map((_, index) => this.#decodeStep(index));
    this.#numberSteps();
    for (const step of this.steps) step.goroutine.steps.push(step.index);
    for (const hold of holds.sort((a, b) => a.from - b.from)) {
      this.goroutines[hold.goroutine].holds.push({ ...hold, to: hold.to === NONE ? Infinity : hold.to });
    }
    this.faults = faults.map((fault) => ({ hosts: [], others: [], ...fault }));
    this.messages = messages;
    this.#logs = Map.groupBy(logs, (log) => log.step);
    this.#faults = Map.groupBy(this.faults, (fault) => fault.after);
    this.#received = Map.groupBy(messages, (message) => message.received);
    for (const goroutine of this.goroutines) {
      goroutine.death = this.faults.find(({ kind, hosts, after }) => kind === "down" && hosts.includes(goroutine.host) && after >= goroutine.steps.at(-1));
    }
  }

  /** Labels the steps, as "15" or "15-1", and counts them: in the run, in the trace and in the causal past. */
  #numberSteps() {
    let interludes = 0;
    this.length = this.recorded = this.inPast = 0;
    for (const step of this.steps) {
      interludes = step.interlude ? interludes + 1 : 0;
      if (!step.interlude) {
        this.length += step.omitted + 1;
        this.recorded++;
        if (step.inPast) this.inPast++;
      }
      step.number = this.length;
      step.label = step.interlude ? `${step.number}-${interludes}` : `${step.number}`;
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
      omitted: steps.omitted[index] ?? 0,
      timer: this.#data.timers?.[steps.timer[index] - 1],
      taken: steps.case[index],
      interlude: (flags & FLAG_INTERLUDE) !== 0,
      inPast: (flags & FLAG_OUTSIDE_PAST) === 0,
      preempts: (flags & FLAG_PREEMPTS) !== 0,
      blocks: (flags & FLAG_BLOCKS) !== 0,
      ends: (flags & FLAG_ENDS) !== 0,
    };
  }

  /** Returns the index of the step with a number, or of the next that the trace has, or of the last. */
  nearest(number) {
    const real = this.steps.filter((step) => !step.interlude);
    return (real.find((step) => step.number >= number) ?? real.at(-1)).index;
  }

  /** Returns the step that the run took before this one, if the trace has it. */
  stepBefore(step) {
    let index = step.index - 1;
    while (this.steps[index]?.interlude) index--;
    return step.omitted > 0 ? undefined : this.steps[index];
  }

  /** Returns the index of the step that woke this one, set its timer or sent its message, or NONE. */
  sourceOf(step) {
    return step.cause !== NONE ? step.cause : step.timer?.set ?? this.receivedIn(step)[0]?.sent ?? NONE;
  }

  /** Returns the holds, from earlier steps, of the lock that a step works on. */
  holdersOf(step) {
    return this.goroutines.flatMap(({ holds }) => holds.filter(({ object, from, to }) => object === step.object && from < step.index && step.index < to));
  }

  /** Returns "first" or "second" for a step of the deciding pair, and "" for any other. */
  decidingRole(step) {
    return step.index === this.first ? "first" : step.index === this.second ? "second" : "";
  }

  /** Returns all that a step logged, or "". */
  logOf(step) {
    return this.#logs.get(step.index)?.map(({ text }) => text.trimEnd()).join("\n") ?? "";
  }

  faultsAfter(step) {
    return this.#faults.get(step.index) ?? [];
  }

  receivedIn(step) {
    return this.#received.get(step.index) ?? [];
  }

  isFramework(stack) {
    return this.#data.stacks[stack].framework === true;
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

  /** Returns the standard library's line for a step that goes on with the call of its goroutine's last one, or null. */
  inside(step) {
    const { frames, site, inside } = this.#data.stacks[step.stack];
    const before = this.#data.stacks[this.steps[lastBelow(step.goroutine.steps, step.index)]?.stack ?? 0];
    return inside !== NONE && before.frames[before.site] === frames[site] ? this.#frame(frames[inside]) : null;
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
    return `${name}${number}${hold.shared ? " for reading" : ""} since step ${this.steps[hold.from].number}`;
  }
}
