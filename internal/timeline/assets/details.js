// The panel that shows the selected step's facts, source, stack and log.

const EXCERPT_CONTEXT = 4; // contextLines in stacks.go
const MAX_LISTED_HOLDS = 8;

function showDetails(trace, step, onSelect) {
  const log = trace.logOf(step);
  const heading = html("h2", "",
    `Step ${step.index + 1} of ${trace.steps.length + trace.omitted}`,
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
  const facts = [
    ["Goroutine", path && path !== name ? `${name} (${path})` : name],
    ["Operation", operation.filter(Boolean).join("")],
    ["Virtual time", step.stall ? `${step.time}, after a stall of ${step.stall}` : step.time],
    [first ? "Started by" : "Woken by", step.cause !== NONE && renderStepLink(trace.steps[step.cause], onSelect)],
    ["Preempts", step.preempts && preemptedName(trace, step)],
    ["Holds", renderHolds(trace, step)],
    ["Choices", step.note],
  ];
  const known = facts.filter(([, value]) => value);
  return html("dl", "", ...known.flatMap(([term, value]) => [html("dt", "", term), html("dd", "", value)]));
}

function renderStepLink(step, onSelect) {
  const link = html("button", "link", `${step.goroutine.name}, step ${step.index + 1}`);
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
  const stacks = [["Stack", trace.frames(step.stack)], ["Goroutine started at", trace.frames(step.goroutine.spawn)]];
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
