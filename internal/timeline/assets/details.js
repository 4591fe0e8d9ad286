// The panel that shows the selected step's facts, source, stack and log.

const EXCERPT_CONTEXT = 4; // contextLines in stacks.go
const MAX_LISTED_HOLDS = 8;

function showDetails(trace, step, onSelect) {
  const log = trace.logOf(step);
  const heading = html("h2", "",
    `${stepTitle(step)} of ${trace.length}`,
    step.index === trace.failing && html("span", "tag fails", "fails"));
  byId("details").replaceChildren(
    heading,
    renderFacts(trace, step, onSelect),
    ...(log ? [html("h3", "", "Log"), html("pre", "logs", log)] : []),
    ...renderStacks(trace, step));
}

function renderFacts(trace, step, onSelect) {
  const { name, path } = step.goroutine;
  const first = step.goroutine.steps[0] === step.index;
  const operation = [step.op, step.object > 0 && ` on #${step.object}`, step.blocks && ", blocks", step.ends && ", ends"];
  const link = (index) => renderStepLink(trace.steps[index], onSelect);
  const list = (items) => items.length > 0 && html("ul", "", ...items.map((item) => html("li", "", ...item)));
  const other = { first: trace.second, second: trace.first }[trace.decidingRole(step)] ?? NONE;
  const facts = [
    ["Goroutine", path && path !== name ? `${name} (${path})` : name],
    ["Host", step.goroutine.host],
    ["Run by", trace.isFramework(step.stack) && "package testing"],
    ["Operation", operation.filter(Boolean).join("")],
    ["Case taken", step.taken],
    ["Virtual time", step.stall ? `${step.time}, after a stall of ${step.stall}` : step.time],
    [first ? "Started by" : "Woken by", step.cause !== NONE ? link(step.cause) : step.timer && describeTimer(trace, step.timer)],
    ["Timer set in", step.timer && step.timer.set !== NONE && link(step.timer.set)],
    ["Receives", list(trace.receivedIn(step).map(({ sent, text }) => [`${text || "data"} from `, link(sent)]))],
    [step.index === trace.first ? "Fails if before" : "Fails if after", other !== NONE && link(other)],
    ["Held by", step.blocks && list(trace.holdersOf(step).slice(0, MAX_LISTED_HOLDS).map(({ from }) => [link(from)]))],
    ["Preempts", step.preempts && preemptedName(trace, step)],
    ["Holds", renderHolds(trace, step)],
    ["Choices", step.note],
    ["Then", list(trace.faultsAfter(step).map(({ text }) => [text]))],
  ];
  const known = facts.filter(([, value]) => value);
  return html("dl", "", ...known.flatMap(([term, value]) => [html("dt", "", term), html("dd", "", value)]));
}

function describeTimer(trace, timer) {
  const site = trace.site(timer.stack);
  return site ? `${timer.name}, set at ${site.where.split("/").at(-1)}` : timer.name;
}

function renderStepLink(step, onSelect) {
  const link = html("button", "link", `${step.goroutine.name}, ${stepTitle(step).toLowerCase()}`);
  link.addEventListener("click", () => onSelect(step.index));
  return link;
}

/** Lists the locks that the goroutine still holds after the step. */
function renderHolds(trace, step) {
  const holds = step.goroutine.holds.filter((hold) => hold.from <= step.index && step.index < hold.to);
  if (holds.length === 0) return null;
  const items = holds.slice(0, MAX_LISTED_HOLDS).map((hold) => trace.describeHold(hold));
  if (holds.length > items.length) items.push(`and ${holds.length - items.length} more`);
  return html("ul", "", ...items.map((item) => html("li", "", item)));
}

/** Renders a source excerpt, and the frames as buttons that choose what it shows. */
function renderStacks(trace, step) {
  const timer = step.timer?.stack ?? 0;
  const stacks = [
    ["Stack", trace.frames(step.stack)],
    ["Timer set at", trace.frames(timer)],
    ["Goroutine started at", trace.frames(timer === step.goroutine.spawn ? 0 : step.goroutine.spawn)],
  ];
  const source = html("div", "");
  const buttons = new Map();
  const show = (shown) => {
    for (const [frame, button] of buttons) button.setAttribute("aria-pressed", frame === shown);
    source.replaceChildren(html("h3", "", shown.where), renderExcerpt(shown));
  };
  const renderFrame = (frame) => {
    const button = html("button", frame.user ? "frame user" : "frame", html("span", "", frame.func), html("span", "where", frame.where));
    button.addEventListener("click", () => show(frame));
    buttons.set(frame, button);
    return html("li", "", button);
  };
  const sections = stacks
    .filter(([, frames]) => frames.length > 0)
    .flatMap(([title, frames]) => [html("h3", "", title), html("ol", "", ...frames.map(renderFrame))]);
  const frames = [...buttons.keys()];
  if (frames.length > 0) show(frames.find((frame) => frame.isSite) ?? frames[0]);
  return [source, ...sections];
}

function renderExcerpt({ lines, line }) {
  if (!(line in lines)) return html("p", "absent", "The source is not available.");
  const excerpt = html("pre", "source");
  for (let n = line - EXCERPT_CONTEXT; n <= line + EXCERPT_CONTEXT; n++) {
    if (!(n in lines)) continue;
    excerpt.append(html("span", n === line ? "current" : "", html("span", "line-number", `${n}`), html("span", "", lines[n])));
  }
  return excerpt;
}
