// The scrolling chart. An empty element gives the scroll bars their range, while a view of
// the window's size stays in place and is redrawn with only the rows and lanes in sight.

const ROW_HEIGHT = 26;
// A share is the most that the lanes take of the width they divide with the text.
const WIDE_LANE = { least: 72, header: 34, share: 0.48 };
// A host's name stands above its lanes, so those grow as far as hostWidth where there is room.
const COMPACT_LANE = { width: 42, hostWidth: 76, share: 0.34 };
// In a window as narrow as a phone, the source text gets all that the lanes can spare.
const NARROW = { width: 480, laneWidth: 34, lanes: 3 };
const HOST_BAND = 20;
// Lanes grow within these bounds to fit the longest name, written across or downwards.
const NAME_LENGTH = { least: 84, most: 132, perCharacter: 8, padding: 12 };
const DIGIT_WIDTH = 7.3;
// Browsers cap an element's height near 17 million pixels; taller charts scroll proportionally.
const MAX_SCROLL_RANGE = 15e6;
// Shapes are cut off this far outside the view, which keeps dashed lines cheap to paint.
const OVERDRAW = 60;

class Chart {
  #element = byId("chart");
  #scope;
  #rows;
  #lanes;
  #hosts;
  #longestTime;
  #nameLength;
  #size;
  #selected = NONE;

  constructor({ onSelect, onGap }) {
    this.#element.addEventListener("scroll", () => this.#draw());
    byId("view").addEventListener("click", (event) => {
      const row = this.#rowUnder(event);
      if (row === NONE) return;
      onSelect(this.#rows.stepAt(row));
      if (this.#rows.isGap(row)) onGap();
    });
    new ResizeObserver(() => {
      // Measuring can add a scroll bar, which is a resize that the observer must not cause itself.
      requestAnimationFrame(() => this.#resize());
    }).observe(this.#element);
  }

  /** Changes what the chart holds. It is drawn once a step is selected. */
  show(scope) {
    this.#scope = scope;
    this.#rows = new Rows(scope);
    this.#lanes = new Lanes(scope);
    this.#hosts = new Hosts(scope);
    this.#longestTime = scope.steps.reduce((longest, step) => Math.max(longest, step.time.length), 4);
    const longestName = scope.lanes.reduce((longest, lane) => Math.max(longest, lane.name.length), 0);
    this.#nameLength = clamp(longestName * NAME_LENGTH.perCharacter + NAME_LENGTH.padding, NAME_LENGTH.least, NAME_LENGTH.most);
    this.#measure();
  }

  focus() {
    this.#element.focus({ preventScroll: true });
  }

  select(index) {
    this.#selected = index;
    this.#reveal(this.#scope.trace.steps[index]);
    this.#draw();
    this.#scrollWindow();
  }

  /** Returns the step that lies a number of screens below the selected one. */
  stepScreensAway(screens) {
    const rows = Math.max(Math.floor(this.#size.rowsHeight / ROW_HEIGHT) - 1, 1);
    return this.#rows.stepAt(this.#rows.rowOf(this.#selected) + screens * rows);
  }

  #resize() {
    if (this.#element.clientWidth === this.#size.width && this.#element.clientHeight === this.#size.height) return;
    this.#measure();
    this.select(this.#selected);
  }

  #measure() {
    const { clientWidth: width, clientHeight: height } = this.#element;
    const laneCount = this.#scope.lanes.length;
    const narrow = width <= NARROW.width;
    const padding = narrow ? 10 : 20;
    const numberWidth = Math.ceil(Math.max(`${this.#scope.trace.length}`.length, 4) * DIGIT_WIDTH) + padding;
    const timeWidth = narrow ? 0 : Math.ceil(Math.min(this.#longestTime, 13) * DIGIT_WIDTH) + padding;
    const roomFor = ({ share }) => Math.max(Math.floor((width - numberWidth - timeWidth) * share), COMPACT_LANE.width);
    const compact = narrow || this.#scope.sharesLanes || roomFor(WIDE_LANE) / laneCount < WIDE_LANE.least;
    const room = narrow ? NARROW.lanes * NARROW.laneWidth : roomFor(compact ? COMPACT_LANE : WIDE_LANE);
    const fairWidth = Math.floor(room / laneCount);
    const hasHosts = this.#scope.hosts.length > 0;
    const compactWidth = narrow ? NARROW.laneWidth : clamp(fairWidth, COMPACT_LANE.width, hasHosts ? COMPACT_LANE.hostWidth : COMPACT_LANE.width);
    const laneWidth = compact ? compactWidth : Math.min(fairWidth, Math.max(this.#nameLength, Math.min(this.#lanes.labelledWidth, NAME_LENGTH.most)));
    const lanesWidth = Math.min(laneWidth * laneCount, room);
    const hostBand = hasHosts ? HOST_BAND : 0;
    const headerHeight = hostBand + (narrow ? NAME_LENGTH.least : compact ? this.#nameLength : WIDE_LANE.header);
    const rowsHeight = height - headerHeight;
    const overflowX = laneWidth * laneCount - lanesWidth;
    const overflowY = Math.max((this.#rows.length + 0.5) * ROW_HEIGHT - rowsHeight, 0);
    const scrollScale = Math.max(overflowY / MAX_SCROLL_RANGE, 1);
    const named = compact && (overflowX > 0 || this.#scope.sharesLanes);
    this.#size = { width, height, compact, named, laneWidth, lanesWidth, headerHeight, rowsHeight, scrollScale };

    this.#element.classList.toggle("compact", compact);
    // Percentages let the content shrink with the chart, so it never forces a scroll bar by itself.
    setPixels(byId("view"), { width, height });
    byId("extent").style.width = `calc(100% + ${overflowX}px)`;
    byId("extent").style.height = `calc(100% + ${overflowY / scrollScale}px)`;
    setPixels(this.#element, {
      "--number-width": numberWidth,
      "--time-width": timeWidth,
      "--lane-width": laneWidth,
      "--lanes-width": lanesWidth,
      "--header-height": headerHeight,
      "--host-band": hostBand,
      "--name-length": this.#nameLength,
      "--row-height": ROW_HEIGHT,
    });
  }

  get #top() {
    return Math.round(this.#element.scrollTop * this.#size.scrollScale);
  }

  #reveal(step) {
    const { rowsHeight, laneWidth, lanesWidth, scrollScale } = this.#size;
    const rowTop = this.#rows.rowOf(step.index) * ROW_HEIGHT;
    const top = scrollToShow(this.#top, rowsHeight, rowTop - 2 * ROW_HEIGHT, 5 * ROW_HEIGHT);
    const left = scrollToShow(this.#element.scrollLeft, lanesWidth, this.#scope.laneOf(step.goroutine) * laneWidth, laneWidth);
    this.#element.scrollTo(left, top / scrollScale);
  }

  /** Where the page is longer than the window, brings the selected row into that too. */
  #scrollWindow() {
    const { top, bottom } = this.#element.querySelector(".selected")?.getBoundingClientRect() ?? { top: 0, bottom: 0 };
    if (top < 0 || bottom > innerHeight) this.#element.scrollIntoView({ block: "nearest" });
  }

  #rowUnder(event) {
    const y = event.clientY - byId("view").getBoundingClientRect().top - this.#size.headerHeight;
    const row = Math.floor((y + this.#top) / ROW_HEIGHT);
    return y >= 0 && row < this.#rows.length ? row : NONE;
  }

  /** Describes what is in sight, and where in the view a goroutine and a step are drawn. */
  #view() {
    const { height, compact, laneWidth, lanesWidth, headerHeight, rowsHeight } = this.#size;
    const top = this.#top;
    const left = Math.max(this.#element.scrollLeft, 0);
    const firstRow = Math.max(Math.floor(top / ROW_HEIGHT), 0);
    const lastRow = Math.min(Math.floor((top + rowsHeight) / ROW_HEIGHT), this.#rows.length - 1);
    const rowTop = (row) => headerHeight + row * ROW_HEIGHT - top;
    const laneLeft = (lane) => lane * laneWidth - left;
    const laneX = (lane) => clamp(laneLeft(lane) + LIFELINE_INSET, -OVERDRAW, lanesWidth + OVERDRAW);
    const firstLane = Math.floor(left / laneWidth);
    const lanes = this.#scope.lanes.slice(firstLane, Math.ceil((left + lanesWidth) / laneWidth))
      .map((lane, n) => ({ ...lane, number: firstLane + n, left: laneLeft(firstLane + n), x: laneX(firstLane + n) }));
    const rowMiddle = (row) => clamp(rowTop(row) + ROW_HEIGHT / 2, -OVERDRAW, height + OVERDRAW);
    const laneSide = (lane) => clamp(laneLeft(lane), -OVERDRAW, lanesWidth + OVERDRAW);
    return {
      compact, laneWidth, firstRow, lastRow, rowTop, lanes,
      selected: this.#selected,
      firstStep: this.#rows.stepAt(firstRow),
      lastStep: this.#rows.stepAt(lastRow),
      goroutines: lanes.map((lane) => lane.goroutine).filter(Boolean),
      x: (goroutine) => laneX(this.#scope.laneOf(goroutine)),
      y: (index) => rowMiddle(this.#rows.rowOf(index)),
      // A fault that never comes lies after the last row.
      faultY: (fault) => rowMiddle(this.#rows.rowOfFault(fault) ?? this.#rows.length),
      sides: (host) => ({ left: laneSide(host.firstLane), right: laneSide(host.firstLane + host.lanes) }),
    };
  }

  #draw() {
    const view = this.#view();
    const rows = [];
    for (let row = view.firstRow; row <= view.lastRow; row++) {
      const element = this.#rows.render(row, { selected: view.selected, named: this.#size.named });
      rows.push(setPixels(element, { top: view.rowTop(row) }));
    }
    byId("rows").replaceChildren(...rows);
    byId("lanes").replaceChildren(...this.#hosts.draw(view), ...this.#lanes.draw(view));
    byId("names").replaceChildren(...this.#hosts.renderNames(view), ...view.lanes.map((lane) => this.#renderName(view, lane)));
    const selectedId = `step-${this.#scope.trace.steps[view.selected].label}`;
    this.#element.setAttribute("aria-activedescendant", byId(selectedId) ? selectedId : "");
  }

  #renderName(view, lane) {
    const current = lane.number === this.#scope.laneOf(this.#scope.trace.steps[view.selected].goroutine);
    return setPixels(renderName(current ? "name current" : "name", lane.name), { left: lane.left });
  }
}

/** Returns the scroll offset that shows a span: the nearest one after a short move, centred after a jump. */
function scrollToShow(offset, windowLength, start, length) {
  const nearest = clamp(offset, start + length - windowLength, start);
  const centred = start + (length - windowLength) / 2;
  return length > windowLength || Math.abs(nearest - offset) > windowLength / 2 ? centred : nearest;
}

function setPixels(element, lengths) {
  for (const [name, length] of Object.entries(lengths)) element.style.setProperty(name, `${length}px`);
  return element;
}
