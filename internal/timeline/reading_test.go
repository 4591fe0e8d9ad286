package timeline

// What a reader learns from the page: who waits, who woke whom, and what matters.

import (
	"runtime"
	"slices"
	"strconv"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"

	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/model"
)

func (b browser) testRecordedDeadlock(t *testing.T) {
	page := b.openRecording(t, "restart-under-lock-buggy.json")

	page.press(kb.End)
	assert.Equal(t, []string{"Lock", "s.mu.Lock()", "blocks"}, page.texts(".selected .what > *"))
	assert.Contains(t, page.text("#summary"), "waits for s.mu ("+page.text(".selected .where")+")")
	assert.Equal(t, "worker", page.text(".name.current"))
	assert.Contains(t, page.facts()["Held by"], "restart, step ")

	page.press("hhhhhhw")
	assert.Equal(t, []string{"go", "go func() {"}, page.texts(".selected .what > *"))
}

func (b browser) testMutexWait(t *testing.T) {
	page := b.open(t, handoverPage())

	assert.Equal(t, []string{"Lock", "mu.Lock()", "blocks"}, page.texts("#step-5-1 .what > *"))
	assert.True(t, page.passes(".life.blocked", "waiter", "7"), "the lane is dotted during the wait")
	assert.False(t, page.passes(".life:not(.blocked)", "waiter", "7"))
	page.click("#step-5-1")
	assert.Equal(t, "holder, step 4", page.facts()["Held by"])
	page.press("l")
	page.assertSelected(9)
	assert.Equal(t, "holder, step 8", page.facts()["Woken by"])
	assert.True(t, page.passes(".arrow.current", "holder", "8"))
}

func (b browser) testStarts(t *testing.T) {
	page := b.open(t, handoverPage())
	for _, start := range []struct{ step, statement, by, code string }{
		{"3", "2", "test, step 2", "go hold()"},
		{"5", "2-1", "test, after step 2", "go wait()"}, // it runs before its parent's next step
	} {
		page.click("#step-" + start.step)
		assert.Equal(t, start.by, page.facts()["Started by"])
		assert.True(t, page.passes(".arrow.current", "test", start.statement), "the arrow leaves from the go statement")
		page.press("w")
		assert.Equal(t, []string{"go", start.code}, page.texts(".selected .what > *"))
	}
}

func (b browser) testRemarks(t *testing.T) {
	page := b.open(t, handoverPage())

	assert.Equal(t, "package testing", page.facts()["Run by"])
	assert.Equal(t, []string{"12"}, page.texts(".framework .number"))
	assert.Equal(t, "package testing: (*common).runCleanup", page.text("#step-12 code"))
	assert.Equal(t, "select { case <-done:", page.text("#step-11 code"))

	page.click("#step-10")
	assert.Equal(t, "a timer of 10ms fires", page.text("#step-10 .timer"))
	assert.Equal(t, "a timer of 10ms, set at scene.go:4", page.facts()["Started by"])
	assert.Equal(t, "4time.AfterFunc(ttl, expire)", page.text(".source .current"))
	page.press("w")
	page.assertSelected(7)
}

func (b browser) testLibraryCall(t *testing.T) {
	s := newScene(model.Goroutine{Name: "test"})
	call := s.Trace.Stacks[s.at("http.Get(url)")][0]
	for _, code := range []string{"t.idleMu.Lock()", "t.idleMu.Unlock()", "<-w.result"} {
		inner := s.Trace.Stacks[s.at(code)][0]
		inner.Origin = model.Standard
		s.step(model.Step{Op: abi.OpLock, Stack: s.stack(inner, call), Blocks: code == "<-w.result"})
	}
	page := b.open(t, s.Page)

	assert.Equal(t, []string{"http.Get(url)", "t.idleMu.Unlock()", "http.Get(url)"}, page.texts(".step code"))
	assert.Equal(t, []string{"2"}, page.texts(".inside .number"))
}

func (b browser) testCausalPast(t *testing.T) {
	page := b.open(t, crowdPage())

	assert.Equal(t, []string{"reload", "cleanup"}, page.texts(".name"))
	assert.Equal(t, []string{"1", "92", "93"}, page.texts(".step .number"))
	assert.Equal(t, "90 steps outside the causal past", page.text(".gap"))
	assert.Contains(t, page.text(".preemption"), "reload could have gone on")
	assert.Equal(t, []string{"m.sourceMu", "m.targetsMu"}, page.texts(".hold-label"))
	page.press("d")
	page.assertSelected(1)
	page.press("d")
	page.assertSelected(92)

	page.click("#scope-toggle")
	page.assertSelected(92)
	assert.Equal(t, "91", page.text(".step:has(+ #step-92) .number"))
	for _, culprit := range []string{"reload", "cleanup"} {
		assert.True(t, page.box("#names").contains(page.lane(culprit)), "%s is in view", culprit)
	}
	for n := 1; n <= 3; n++ {
		name := ".name[title$='#" + strconv.Itoa(n) + "']"
		assert.True(t, page.box(name).contains(page.box(name+" :last-child")), "a long name keeps the number that tells it apart")
	}

	page.press("ka")
	page.assertSelected(1)
	page.click(".gap")
	assert.Zero(t, page.count(".gap"))
}

func (b browser) testLeavingThePast(t *testing.T) {
	p := handoverPage()
	p.Past = slices.Repeat([]bool{true}, len(p.Trace.Steps))
	p.Past[7] = false // the holder's last step
	p.Trace.Steps[7].Ends, p.Trace.Steps[7].Blocks = false, true
	page := b.open(t, p)

	assert.True(t, page.passes(".life", "holder", "7"))
	assert.False(t, page.passes(".life", "holder", "9"), "one that blocks unseen is not drawn as running")
}

func (b browser) testAddress(t *testing.T) {
	page := b.open(t, crowdPage())
	address := func() string { return evaluate[string](page, `location.hash`) }

	page.click("#step-92")
	assert.Equal(t, "#step=92", address())
	page.press("g40" + kb.Enter)
	assert.Equal(t, "#step=40&all", address())
	page.do(chromedp.Reload())
	page.assertSelected(40)

	page.navigate(`history.back()`)
	page.assertSelected(92)
	assert.Equal(t, 3, page.count(".step"))
	page.navigate(`history.back()`)
	page.assertSelected(93)
	page.navigate(`location.hash = "step=7"`)
	page.assertSelected(7)
	page.navigate(`location.hash = "step=<b>"`)
	page.assertSelected(93)
}

func (b browser) testGoTo(t *testing.T) {
	page := b.open(t, crowdPage())
	for _, text := range []string{"1.5", "1,5", "-3", "1e1"} {
		page.press("g" + text + kb.Enter)
		page.assertSelected(93)
		assert.Equal(t, text, evaluate[string](page, `document.querySelector("#go-to:invalid").value`))
		page.press(kb.Escape)
	}
	page.press("g15" + kb.Enter)
	page.assertSelected(15)
	page.press("g1,000" + kb.Enter)
	page.assertSelected(93)
}

func (b browser) testThinnedTrace(t *testing.T) {
	p := deadlockPage()
	for i := 9; i < len(p.Trace.Steps); i++ {
		p.Trace.Steps[i].Omitted = 1_000_000
	}
	page := b.open(t, p)

	page.assertSelected(1_000_015)
	assert.Contains(t, page.text(".omitted:has(+ #step-1000010)"), "1,000,000 steps")
	page.press("g500" + kb.Enter)
	page.assertSelected(1_000_010)
}

func (b browser) testHosts(t *testing.T) {
	page := b.open(t, clusterPage())
	db := page.box(".host[title=db]")

	assert.Equal(t, []string{"test", "serve", "flush", "recover", "ask"}, page.texts(".name"))
	assert.Equal(t, []string{"db", "app"}, page.texts(".host"))
	assert.Equal(t, []float64{page.lane("serve").Left, page.lane("recover").Right}, []float64{db.Left, db.Right})

	assert.Equal(t, []string{"power cut on db after Rename (scene.go:4)", "lost: the last 512 bytes of log"}, page.texts(".fault.down"))
	outage := page.box("#lanes .outage.down")
	assert.InDeltaSlice(t, []float64{db.Left, page.box("#step-6 + .fault").middle(), db.Right, page.box("#step-7 + .fault").middle()},
		[]float64{outage.Left, outage.Top, outage.Right, outage.Bottom}, 1.5)
	assert.True(t, page.passes(".life", "serve", "6"))
	assert.False(t, page.passes(".life", "serve", "7"), "a goroutine dies with its host")

	assert.True(t, page.passes(".cut", "ask", "5"), "the partition runs between the hosts")
	assert.False(t, page.passes(".cut", "ask", "6"), "and ends when it heals")

	assert.True(t, page.passes(".message", "ask", "3") && page.passes(".message", "serve", "4"))
	page.click("#step-4")
	assert.Equal(t, "12 bytes from app/ask, step 3", page.facts()["Receives"])
	page.press("xx")
	page.assertSelected(6)
	assert.Contains(t, page.facts()["Then"], "power cut on db")
}

func (b browser) testRecordedHosts(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("package sim needs Linux")
	}
	page := b.openRecording(t, "remote-restart-buggy.json")

	assert.ElementsMatch(t, []string{"agent", "control"}, page.texts(".host"))
	assert.True(t, evaluate[bool](page, `[...document.querySelectorAll(".host")].every(e => e.scrollWidth <= e.clientWidth)`), "their names are whole")
	assert.Contains(t, page.text("#totals"), "1 fault")
	page.press(kb.Home + "x")
	assert.Regexp(t, `between agent and control in \w+ \(wire.go:\d+\)`, page.facts()["Then"])
	assert.Positive(t, evaluate[float64](page, `document.querySelector("#lanes .message").getTotalLength()`))
}

func (b browser) testBusyHosts(t *testing.T) {
	p := crowdPage()
	p.Past = slices.Repeat([]bool{true}, len(p.Past))
	p.Past[1] = false
	for i := range p.Trace.Goroutines {
		p.Trace.Goroutines[i].Host = []string{"db", "app"}[i%2]
	}
	page := b.open(t, p)

	assert.Equal(t, []string{"reload", "15 goroutines", "cleanup", "15 goroutines"}, page.texts(".name"))
	page.click("#step-91")
	page.assertSelected(91)
	assert.Equal(t, "handleRequestsOfClient@51#30", page.text(".selected .who"))
	page.press("a")
	assert.Equal(t, "handleRequestsOfClient@51#30", page.text(".name.current"))
}
