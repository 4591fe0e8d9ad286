// The scrolling chart. An empty element gives the scroll bars their range, while a view of
// the window's size stays in place and is redrawn with only the rows and lanes in sight.

const ROW_HEIGHT = 26;
// A share is the most that the lanes take of the width they divide with the text.
const WIDE_LANE = { least: 72, header: 34, share: 0.48 };
const COMPACT_LANE = { width: 42, share: 0.34 };
// Lanes grow within these bounds to fit the longest name, written across or downwards.
const NAME_LENGTH = { least: 84, most: 132, perCharacter: 8, padding: 12 };
const DIGIT_WIDTH = 7.3;
// Browsers cap an element's height near 17 million pixels; taller charts scroll proportionally.
const MAX_SCROLL_RANGE = 15e6;
// Shapes are cut off this far outside the view, which keeps dashed lines cheap to paint.
const OVERDRAW = 60;

class Chart {
  #element = byId("chart");
  #trace;
  #rows;
  #lanes;
  #longestTime;
  #nameLength;
  #size;
  #selected = NONE;

  constructor(trace, onSelect) {
    this.#trace = trace;
    this.#rows = new Rows(trace);
    this.#lanes = new Lanes(trace);
    this.#longestTime = trace.steps.reduce((longest, step) => Math.max(longest, step.time.length), 4);
    const longestName = trace.goroutines.reduce((longest, { name }) => Math.max(longest, name.length), 0);
    this.#nameLength = clamp(longestName * NAME_LENGTH.perCharacter + NAME_LENGTH.padding, NAME_LENGTH.least, NAME_LENGTH.most);
    this.#measure();
    this.#element.addEventListener("scroll", () => this.#draw());
    byId("view").addEventListener("click", (event) => {
      const index = this.#stepUnder(event);
      if (index !== NONE) onSelect(index);
    });
    new ResizeObserver(() => {
      // Measuring can add a scroll bar, which is a resize that the observer must not cause itself.
      requestAnimationFrame(() => this.#resize());
    }).observe(this.#element);
  }

  focus() {
    this.#element.focus({ preventScroll: true });
  }

  select(index) {
    this.#selected = index;
    this.#reveal(this.#trace.steps[index]);
    this.#draw();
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
    const laneCount = this.#trace.goroutines.length;
    const narrow = width <= 480;
    const padding = narrow ? 10 : 20;
    const numberWidth = Math.ceil(Math.max(`${this.#trace.steps.length}`.length, 4) * DIGIT_WIDTH) + padding;
    const timeWidth = Math.ceil(Math.min(this.#longestTime, narrow ? 6 : 13) * DIGIT_WIDTH) + padding;
    const roomFor = ({ share }) => Math.max(Math.floor((width - numberWidth - timeWidth) * share), COMPACT_LANE.width);
    const compact = roomFor(WIDE_LANE) / laneCount < WIDE_LANE.least;
    const room = roomFor(compact && !narrow ? COMPACT_LANE : WIDE_LANE);
    const laneWidth = compact ? COMPACT_LANE.width : Math.min(Math.floor(room / laneCount), this.#nameLength);
    const lanesWidth = Math.min(laneWidth * laneCount, room);
    const headerHeight = compact ? this.#nameLength : WIDE_LANE.header;
    const rowsHeight = height - headerHeight;
    const overflowX = laneWidth * laneCount - lanesWidth;
    const overflowY = Math.max((this.#rows.length + 0.5) * ROW_HEIGHT - rowsHeight, 0);
    const scrollScale = Math.max(overflowY / MAX_SCROLL_RANGE, 1);
    this.#size = { width, height, compact, laneWidth, lanesWidth, headerHeight, rowsHeight, scrollScale };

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
    const left = scrollToShow(this.#element.scrollLeft, lanesWidth, step.goroutine.lane * laneWidth, laneWidth);
    this.#element.scrollTo(left, top / scrollScale);
  }

  #stepUnder(event) {
    const y = event.clientY - byId("view").getBoundingClientRect().top - this.#size.headerHeight;
    const row = Math.floor((y + this.#top) / ROW_HEIGHT);
    return y >= 0 && row < this.#rows.length ? this.#rows.stepAt(row) : NONE;
  }

  /** Describes what is in sight, and where in the view a goroutine and a step are drawn. */
  #view() {
    const { height, compact, laneWidth, lanesWidth, headerHeight, rowsHeight } = this.#size;
    const top = this.#top;
    const left = Math.max(this.#element.scrollLeft, 0);
    const firstRow = Math.max(Math.floor(top / ROW_HEIGHT), 0);
    const lastRow = Math.min(Math.floor((top + rowsHeight) / ROW_HEIGHT), this.#rows.length - 1);
    const rowTop = (row) => headerHeight + row * ROW_HEIGHT - top;
    const laneLeft = (goroutine) => goroutine.lane * laneWidth - left;
    const stepMiddle = (index) => (index === Infinity ? rowTop(this.#rows.length) : rowTop(this.#rows.rowOf(index))) + ROW_HEIGHT / 2;
    return {
      compact, laneWidth, firstRow, lastRow, rowTop, laneLeft,
      selected: this.#selected,
      firstStep: this.#rows.stepAt(firstRow),
      lastStep: this.#rows.stepAt(lastRow),
      goroutines: this.#trace.goroutines.slice(Math.floor(left / laneWidth), Math.ceil((left + lanesWidth) / laneWidth)),
      x: (goroutine) => clamp(laneLeft(goroutine) + LIFELINE_INSET, -OVERDRAW, lanesWidth + OVERDRAW),
      y: (index) => clamp(stepMiddle(index), -OVERDRAW, height + OVERDRAW),
    };
  }

  #draw() {
    const view = this.#view();
    const rows = [];
    for (let row = view.firstRow; row <= view.lastRow; row++) {
      const element = this.#rows.render(row, { selected: view.selected, named: view.compact });
      rows.push(setPixels(element, { top: view.rowTop(row) }));
    }
    byId("rows").replaceChildren(...rows);
    byId("lanes").replaceChildren(...this.#lanes.draw(view));
    byId("names").replaceChildren(...view.goroutines.map((goroutine) => this.#renderName(view, goroutine)));
    const selectedId = `step-${view.selected + 1}`;
    this.#element.setAttribute("aria-activedescendant", byId(selectedId) ? selectedId : "");
  }

  #renderName(view, goroutine) {
    const current = goroutine === this.#trace.steps[view.selected]?.goroutine;
    const element = html("span", current ? "name current" : "name", goroutine.name);
    element.title = goroutine.name;
    return setPixels(element, { left: view.laneLeft(goroutine) });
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
