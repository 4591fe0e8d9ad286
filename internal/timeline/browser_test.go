package timeline

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/internal/testenv"
)

func findChromium(t *testing.T) string {
	t.Helper()
	names := []string{
		"google-chrome", "chromium", "chromium-browser", "chrome",
		"/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
	}
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	testenv.Need(t, "Chromium or Chrome on the PATH", false)
	return ""
}

type browser struct{ ctx context.Context }

func startBrowser(t *testing.T) browser {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(findChromium(t)),
		// Chromium refuses to start its sandbox as root.
		chromedp.Flag("no-sandbox", os.Getuid() == 0))
	allocator, stopAllocator := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(stopAllocator)
	ctx, stop := chromedp.NewContext(allocator)
	t.Cleanup(stop)
	require.NoError(t, chromedp.Do(ctx), "starting the browser")
	return browser{ctx}
}

// tab is an open page. Its test fails if the page writes to the console or requests anything.
type tab struct {
	t   *testing.T
	ctx context.Context
}

func (b browser) open(t *testing.T, p Page) tab {
	t.Helper()
	path := filepath.Join(t.TempDir(), "timeline.html")
	require.NoError(t, os.WriteFile(path, []byte(render(t, p)), 0o644))
	return b.openFile(t, path)
}

// openRecording opens the page that the command writes for a recording of the corpus.
func (b browser) openRecording(t *testing.T, name string) tab {
	t.Helper()
	path := filepath.Join(t.TempDir(), "timeline.html")
	show := exec.CommandContext(t.Context(), "go", "run", "./cmd/racerepro", "show", "-html", path, "corpus/"+name)
	show.Dir = "../.."
	output, err := show.CombinedOutput()
	require.NoError(t, err, "%s", output)
	return b.openFile(t, path)
}

func (b browser) openFile(t *testing.T, path string) tab {
	t.Helper()
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}

	ctx, closeTab := chromedp.NewContext(b.ctx)
	t.Cleanup(closeTab)
	page := tab{t, ctx}
	page.expectSilence()
	page.do(chromedp.EmulateViewport(1280, 800), chromedp.Navigate(address.String()))
	return page
}

func (p tab) expectSilence() {
	var mu sync.Mutex
	var problems []string
	require.NoError(p.t, chromedp.Listen(p.ctx, func(event any) {
		mu.Lock()
		defer mu.Unlock()
		switch event := event.(type) {
		case *runtime.EventExceptionThrown:
			problems = append(problems, fmt.Sprintf("exception: %s %+v", event.ExceptionDetails.Text, event.ExceptionDetails.Exception))
		case *runtime.EventConsoleAPICalled:
			problems = append(problems, fmt.Sprintf("console.%s call", event.Type))
		case *log.EventEntryAdded:
			problems = append(problems, "browser log: "+event.Entry.Text)
		case *network.EventRequestWillBeSent:
			if !strings.HasSuffix(event.Request.URL, "/timeline.html") {
				problems = append(problems, "request: "+event.Request.URL)
			}
		}
	}))
	p.t.Cleanup(func() {
		mu.Lock()
		defer mu.Unlock()
		assert.Empty(p.t, problems)
	})
}

// do runs the actions and waits for the frames in which the page reacts to a scroll or resize.
func (p tab) do(actions ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	require.NoError(p.t, chromedp.Do(p.ctx, actions...))
	evaluate[bool](p, `(async () => { for (let i = 0; i < 3; i++) await new Promise(requestAnimationFrame); return true })()`)
}

func evaluate[T any](p tab, format string, args ...any) T {
	p.t.Helper()
	value, err := chromedp.Run(p.ctx, chromedp.Evaluate[T](fmt.Sprintf(format, args...), chromedp.EvalAwaitPromise))
	require.NoError(p.t, err)
	return value
}

// press sends each key's text along with its going down, as a keyboard does. chromedp.KeyEvent sends it
// apart, and so types even what the page has prevented.
func (p tab) press(keys string) {
	p.t.Helper()
	p.do(chromedp.Func(func(ctx context.Context, target *chromedp.Target) error {
		for _, key := range keys {
			events := kb.Encode(key)
			down, up := events[0], events[len(events)-1]
			down.Text = events[1].Text
			for _, event := range []*input.DispatchKeyEventParams{down, up} {
				_, err := cdp.Call(ctx, target, input.DispatchKeyEvent, *event)
				if err != nil {
					return err
				}
			}
		}
		return nil
	}))
}

// click clicks where the element is, so it also checks that nothing else is in the way.
func (p tab) click(selector string) {
	p.t.Helper()
	middle := evaluate[[2]float64](p, `(r => [r.x + r.width/2, r.y + r.height/2])(document.querySelector(%q).getBoundingClientRect())`, selector)
	p.do(chromedp.MouseClickXY(middle[0], middle[1]))
}

func (p tab) texts(selector string) []string {
	p.t.Helper()
	return evaluate[[]string](p, `[...document.querySelectorAll(%q)].map(e => e.textContent)`, selector)
}

func (p tab) text(selector string) string {
	p.t.Helper()
	texts := p.texts(selector)
	require.NotEmpty(p.t, texts, "nothing matches %s", selector)
	return texts[0]
}

func (p tab) count(selector string) int {
	p.t.Helper()
	return evaluate[int](p, `document.querySelectorAll(%q).length`, selector)
}

// assertSelected checks that the step with this number is selected, with its row and lane in view.
func (p tab) assertSelected(number int) {
	p.t.Helper()
	require.Equal(p.t, []string{fmt.Sprint(number)}, p.texts(`[aria-selected=true] .number`))
	assert.Contains(p.t, p.text("#details h2"), fmt.Sprintf("Step %d of", number))
	assert.True(p.t, evaluate[bool](p, `(() => {
		const box = (selector) => document.querySelector(selector).getBoundingClientRect();
		const row = box(".selected"), name = box(".name.current"), names = box("#names");
		return row.top >= names.bottom && row.bottom <= box("#view").bottom && name.left >= names.left && name.right <= names.right;
	})()`), "step %d is in view", number)
}

func (p tab) assertFitsWindow() {
	p.t.Helper()
	assert.True(p.t, evaluate[bool](p, `document.documentElement.scrollWidth <= document.documentElement.clientWidth`), "the page fits the window's width")
}

// box is a rectangle in the window.
type box struct{ Left, Top, Right, Bottom float64 }

func (b box) middle() float64 { return (b.Top + b.Bottom) / 2 }

func (b box) contains(other box) bool {
	return b.Left <= other.Left && other.Right <= b.Right && b.Top <= other.Top && other.Bottom <= b.Bottom
}

func (p tab) box(selector string) box {
	p.t.Helper()
	return evaluate[box](p, `(r => ({Left: r.left, Top: r.top, Right: r.right, Bottom: r.bottom}))(document.querySelector(%q).getBoundingClientRect())`, selector)
}

// lane returns the place of the name above a goroutine's lane.
func (p tab) lane(name string) box {
	p.t.Helper()
	return p.box(fmt.Sprintf(".name[title=%q]", name))
}

// passes reports whether a line in the drawing goes through a goroutine's lane, on the row of a step.
// Gaps between dashes count as part of it.
func (p tab) passes(line, goroutine, step string) bool {
	p.t.Helper()
	lane, lanes := p.lane(goroutine), p.box("#lanes")
	return evaluate[bool](p, `[...document.querySelectorAll(%q)].some((path) => {
		for (let at = 0; at < path.getTotalLength(); at++) {
			const { x, y } = path.getPointAtLength(at);
			if (%f <= x && x < %f && Math.abs(y - %f) < 1) return true;
		}
		return false;
	})`, "#lanes "+line, lane.Left-lanes.Left, lane.Right-lanes.Left, p.box("#step-"+step).middle()-lanes.Top)
}

// facts returns what the panel says of the selected step.
func (p tab) facts() map[string]string {
	p.t.Helper()
	return evaluate[map[string]string](p, `Object.fromEntries([...document.querySelectorAll("#details dt")].map(e => [e.textContent, e.nextSibling.textContent]))`)
}

// navigate evaluates an expression that moves through the history, and waits for the page to follow.
func (p tab) navigate(expression string) {
	p.t.Helper()
	evaluate[bool](p, `new Promise((resolve) => { addEventListener("popstate", () => resolve(true), { once: true }); %s })`, expression)
	p.do()
}
