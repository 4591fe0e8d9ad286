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

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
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

func (p tab) press(keys string) {
	p.t.Helper()
	p.do(chromedp.KeyEvent(keys))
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
