package timeline

import (
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"

	"github.com/racerepro/racerepro/internal/inproc/model"
)

// TestInBrowser shares one browser among its subtests, because starting it takes the longest.
func TestInBrowser(t *testing.T) {
	b := startBrowser(t)
	t.Run("rendering", b.testRendering)
	t.Run("keyboard", b.testKeyboard)
	t.Run("click", b.testClick)
	t.Run("narrow window", b.testNarrowWindow)
	t.Run("a recorded deadlock", b.testRecordedDeadlock)
	t.Run("a wait for a mutex", b.testMutexWait)
	t.Run("starts", b.testStarts)
	t.Run("timers, cases and cleanups", b.testRemarks)
	t.Run("a call into the standard library", b.testLibraryCall)
	t.Run("causal past", b.testCausalPast)
	t.Run("leaving the past", b.testLeavingThePast)
	t.Run("address", b.testAddress)
	t.Run("go to", b.testGoTo)
	t.Run("thinned trace", b.testThinnedTrace)
	t.Run("hosts", b.testHosts)
	t.Run("recorded hosts", b.testRecordedHosts)
	t.Run("busy hosts", b.testBusyHosts)
	t.Run("hostile text", b.testHostileText)
	t.Run("empty trace", b.testEmptyTrace)
	t.Run("broken indices", b.testBrokenIndices)
	t.Run("large trace", b.testLargeTrace)
	t.Run("taller than an element can be", b.testTallTrace)
}

func (b browser) testRendering(t *testing.T) {
	page := b.open(t, deadlockPage())

	page.assertSelected(15)
	assert.Equal(t, "chart", evaluate[string](page, `document.activeElement.id`))
	assert.Equal(t, []string{"test", "worker", "restart"}, page.texts(".name"))
	assert.Equal(t, []string{"RWMutex.Lock", "s.mu.Lock()", "blocks", "fails", "supervisor.go:23"}, page.texts(".failing .what > *, .failing .where"))
	assert.Equal(t, 15, page.count("#lanes .mark"))
	assert.Equal(t, []string{"s.mu", "s.mu"}, page.texts(".hold-label"))
	assert.Equal(t, 3, evaluate[int](page, `document.querySelector("#lanes .arrowhead").getAttribute("d").match(/M/g).length`))
	assert.Equal(t, []string{"5ms"}, page.texts(".time.advanced"))
	assert.Equal(t, "running job 7", page.text("#step-6 + .log code"))
	assert.Contains(t, page.text(".preemption:has(+ #step-7)"), "worker could have gone on")
	assert.Contains(t, page.text(".stall:has(+ #step-11)"), "5ms passed")
}

func (b browser) testKeyboard(t *testing.T) {
	page := b.open(t, deadlockPage())
	moves := []struct {
		keys string
		want int
	}{
		{"j", 15}, {"k", 14}, {kb.ArrowUp, 13}, {kb.ArrowDown, 14}, {"j", 15},
		{"h", 6}, {kb.ArrowLeft, 5}, {"h", 5}, {"l", 6}, {kb.ArrowRight, 15},
		{"P", 7}, {"w", 6}, {kb.Home, 1}, {"k", 1}, {"p", 7}, {"p", 7}, {"f", 15},
		{kb.PageUp, 1}, {kb.PageDown, 15}, {"g12" + kb.Enter, 12}, {"g3" + kb.Escape, 12},
		{"gk" + kb.Enter + kb.Escape, 12}, {kb.End, 15}, {"g0" + kb.Enter, 1},
	}
	for _, move := range moves {
		page.press(move.keys)
		page.assertSelected(move.want)
	}
}

func (b browser) testClick(t *testing.T) {
	page := b.open(t, deadlockPage())

	page.click("#step-12")
	page.assertSelected(12)
	assert.Equal(t, []string{"(*Mutex).Lock", "(*Supervisor).Restart", "TestRestart.func1", "TestRestart"}, page.texts(".frame :first-child"))
	assert.Equal(t, "11\ts.mu.Lock()", page.text(".source .current"))
	assert.Contains(t, page.text("#details dl"), "s.mu (#1) since step 12")

	page.click("li:nth-child(3) .frame")
	assert.Equal(t, "10\t\ts.Restart()", page.text(".source .current"))
	page.click(".frame")
	assert.Equal(t, "The source is not available.", page.text(".absent"))

	page.press(kb.ArrowUp)
	page.assertSelected(11)

	page.click("[data-move=previousPreemption]")
	page.assertSelected(7)
	page.click("#details .link")
	page.assertSelected(6)
	assert.Equal(t, "running job 7", page.text(".logs"))
}

func (b browser) testNarrowWindow(t *testing.T) {
	page := b.open(t, deadlockPage())
	page.do(chromedp.EmulateViewport(360, 640))
	assert.True(t, evaluate[bool](page, `(e => e.scrollWidth <= e.clientWidth)(document.querySelector("#step-12 code"))`), "short source lines fit")
	page.assertSelected(15)
	page.assertFitsWindow()

	crowd := crowdPage()
	crowd.Summary = slices.Repeat(crowd.Summary, 6)
	page = b.open(t, crowd)
	window := box{Right: 400, Bottom: 600}
	page.do(chromedp.EmulateViewport(int64(window.Right), int64(window.Bottom)), chromedp.Reload())
	for _, keys := range []string{"", "a", kb.Home, kb.End} {
		page.press(keys)
		assert.True(t, window.contains(page.box(".selected")), "the selected row is in the window after %q", keys)
		assert.True(t, evaluate[bool](page, `(e => e.scrollWidth <= e.clientWidth)(document.querySelector(".selected code"))`), "its source is whole after %q", keys)
		page.assertFitsWindow()
	}
}

func (b browser) testHostileText(t *testing.T) {
	page := b.open(t, hostilePage())
	places := []string{
		"h1", "#summary", "#notice", "#command", "#stray-logs", ".name", "#step-1 code", ".note", ".log code",
		".logs", ".source .current", ".frame :first-child", ".frame .where", ".host", ".row.fault", "#details dd li",
	}
	for _, selector := range places {
		assert.Contains(t, page.text(selector), hostileShown, selector)
	}
	page.press("j")
	page.assertSelected(2)
	page.assertFitsWindow()
	assert.Zero(t, page.count("img"))
	assert.False(t, evaluate[bool](page, `"injected" in window`))
}

func (b browser) testEmptyTrace(t *testing.T) {
	page := b.open(t, Page{})
	page.press("jfp" + kb.End)
	assert.Equal(t, "This run has no steps.", page.text("#empty:not([hidden])"))
}

func (b browser) testBrokenIndices(t *testing.T) {
	page := b.open(t, brokenPage())
	page.assertSelected(1)
	page.press("fwjwjw")
	page.assertSelected(3)
	assert.Equal(t, "before\nafter", page.text("#stray-logs"))
}

func (b browser) testLargeTrace(t *testing.T) {
	const maxElements = 1000
	p := largePage()
	// Neither many locks held at once nor many goroutines woken at once may grow the page.
	for i := range 2000 {
		p.Trace.Holds = append(p.Trace.Holds, model.Hold{Object: 100 + i, To: -1})
		p.Trace.Steps[5+5*i].Cause = 0
	}
	page := b.open(t, p)
	check := func(number int, lane string) {
		t.Helper()
		page.assertSelected(number)
		assert.Equal(t, lane, page.text(".name.current"))
		assert.Less(t, page.count("*"), maxElements)
	}

	check(77_778, "test.556")
	page.press("l")
	check(77_779, "test.556")
	page.press(kb.Home)
	check(1, "test.1")
	page.press(kb.End)
	check(100_000, "test.1000")

	evaluate[bool](page, `(document.getElementById("chart").scrollTo(0, 0), true)`)
	page.do()
	assert.Equal(t, "test.1", page.text(".name"))
	page.click("#step-7")
	check(7, "test.2")
}

func (b browser) testTallTrace(t *testing.T) {
	p := largePage()
	p.Trace.Logs = nil
	for i := range p.Trace.Steps {
		p.Trace.Logs = append(p.Trace.Logs, model.Log{Step: i, Text: strings.Repeat("x\n", 10)})
	}
	page := b.open(t, p)
	page.assertSelected(77_778)
	assert.Contains(t, page.texts(".log code"), "… select for 3 more lines")
	page.press(kb.End)
	page.assertSelected(100_000)
}
