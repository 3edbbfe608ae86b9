//go:build browser

package report_test

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	jt "paperpipe/internal/run/jobstest"
	"paperpipe/internal/storage/store"
)

func startBrowser(t *testing.T) context.Context {
	path := os.Getenv("CHROMIUM")
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		found, _ := exec.LookPath(name)
		path = cmp.Or(path, found)
	}
	if path == "" {
		t.Fatal("no Chromium is on PATH or in $CHROMIUM; scripts/browser-tests installs one")
	}
	// The defaults turn background networking off, and the sandbox too if this is root.
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"), chromedp.StartTimeout(2*time.Minute))
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	jt.Must(t, chromedp.Do(ctx))
	return ctx
}

// tab shows a report, and notes every request but the page's own, and every error.
type tab struct {
	*testing.T
	ctx context.Context

	mu     sync.Mutex
	events []string
}

func open(t *testing.T, browser context.Context, dir string, before ...chromedp.Action[chromedp.Void]) *tab {
	ctx, cancel := chromedp.NewContext(browser)
	t.Cleanup(cancel)
	ctx, cancel = context.WithTimeout(ctx, time.Minute)
	t.Cleanup(cancel)
	b := &tab{T: t, ctx: ctx}
	address := (&url.URL{Scheme: "file", Path: filepath.Join(dir, store.ReportFile)}).String()
	b.do(chromedp.EmulateViewport(1200, 900))
	jt.Must(t, chromedp.Listen(ctx, func(event any) {
		b.mu.Lock()
		defer b.mu.Unlock()
		switch e := event.(type) {
		case *network.EventRequestWillBeSent:
			if e.Request.URL != address {
				b.events = append(b.events, "request for "+e.Request.URL)
			}
		case *log.EventEntryAdded:
			b.events = append(b.events, e.Entry.Text)
		case *runtime.EventExceptionThrown:
			b.events = append(b.events, e.ExceptionDetails.Text)
		}
	}))
	b.do(append(before, chromedp.Navigate(address))...)
	return b
}

func (b *tab) do(actions ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	jt.Must(b, chromedp.Do(b.ctx, actions...))
}

func (b *tab) noted() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return strings.Join(b.events, "\n")
}

func evaluate[T any](b *tab, expression string) T {
	b.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
	jt.Must(b, err)
	return value
}

// visible returns the text of the elements that match and can be seen.
func (b *tab) visible(selector string) []string {
	b.Helper()
	return evaluate[[]string](b, fmt.Sprintf(`[...document.querySelectorAll(%q)].filter(e => e.checkVisibility()).map(e => e.textContent)`, selector))
}

func (b *tab) shows(selector string, want ...string) {
	b.Helper()
	if got := b.visible(selector); !slices.Equal(got, want) {
		b.Errorf("%s shows %q, want %q", selector, got, want)
	}
}

func TestInChromium(t *testing.T) {
	browser, phrases := startBrowser(t), keyphraseFolder(t).write(t)
	for _, c := range []struct {
		job, dir string
		charts   int
		odd      map[string]string // by the selector of where it must stand as text
	}{
		{"prep", runPrep(t), 5, map[string]string{"svg text": oddField, "#run td": oddFile, "#records td": oddPhrase}},
		{"keyphrase", phrases, 6, map[string]string{"h4": oddTitle, "svg text": oddPhrase, "li.absent": oddPhrase}},
		{"eval", runOwnEval(t), 3, map[string]string{"#documents td": oddFile + ":3"}},
		{"train", trainFolder(t).write(t), 2, map[string]string{"h3": "Training of " + oddPhrase + " on cpu"}},
	} {
		t.Run(c.job, func(t *testing.T) {
			b := open(t, browser, c.dir)
			evaluate[bool](b, `document.querySelectorAll("details").forEach(d => d.open = true), true`)
			for selector, text := range c.odd {
				if got := b.visible(selector); !slices.Contains(got, text) {
					t.Errorf("no %s says %s: %q", selector, text, got)
				}
			}
			// The policy would stop such elements from working, but they must not exist at all.
			if evaluate[bool](b, `"ran" in window || document.scripts.length != 1 || !!document.querySelector("img, image, [onerror]")`) {
				t.Error("some text became markup")
			}
			if n := len(b.visible("svg:has(path):has(text)")); n < c.charts {
				t.Errorf("%d charts, want %d", n, c.charts)
			}
			fitsAPhone(b)
			if noted := b.noted(); noted != "" {
				t.Error(noted)
			}
		})
	}
	t.Run("search", func(t *testing.T) { search(open(t, browser, phrases)) })
	t.Run("without JavaScript", func(t *testing.T) {
		b := open(t, browser, phrases, chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
			_, err := chromedp.Call(ctx, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true})
			return err
		}))
		b.shows("#search")
		// chromedp.Click never returns on a page whose scripts are off.
		at := evaluate[[]float64](b, `more.scrollIntoView(), (r => [r.x + 30, r.bottom - 8])(more.getBoundingClientRect())`)
		b.do(chromedp.MouseClickXY(at[0], at[1]))
		if papers := b.visible("article"); len(papers) != 20 {
			t.Errorf("%d papers can be read", len(papers))
		}
	})
	t.Run("policy", func(t *testing.T) { policyHolds(open(t, browser, phrases)) })
}

func fitsAPhone(b *tab) {
	b.do(chromedp.EmulateViewport(360, 740))
	for _, fault := range evaluate[[]string](b, `[
		...document.documentElement.scrollWidth > 360 ? ["the page scrolls sideways"] : [],
		...[...document.querySelectorAll("svg text")].filter(text => {
			const box = text.getBoundingClientRect(), card = text.closest(".panel").getBoundingClientRect()
			return box.height < 9 || box.left < card.left || box.right > card.right
		}).map(text => "too small or out of its card: " + text.textContent)]`) {
		b.Error(fault)
	}
}

func search(b *tab) {
	erase := func(typed int) { b.do(chromedp.SendKeys("#search", strings.Repeat(kb.Backspace, typed))) }
	b.do(chromedp.SendKeys("#search", "NAIVE ice"))
	b.shows("h4", oddTitle)
	b.shows("article mark", "<script>", "naïve")
	b.shows("li.absent", "ice flow")
	b.shows("#found", "1 of 20 papers")
	if evaluate[bool](b, `["li.present", "li.absent"].map(s => getComputedStyle(document.querySelector(s)).color).reduce((a, b) => a == b)`) {
		b.Error("absent phrases look like present ones")
	}
	erase(9)
	b.do(chromedp.SendKeys("#search", "<b>(.*"))
	b.shows("h4")
	b.shows("#found", "0 of 20 papers")
	erase(6)
	b.shows("h4", "Study new0.", "Study new1.", "Study new2.", "Study new3.")
	if noted := b.noted(); noted != "" {
		b.Error(noted)
	}
}

// policyHolds adds what escaping keeps out. It also shows that a tab would note a fault.
func policyHolds(b *tab) {
	var requests atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	defer server.Close()
	ran := evaluate[bool](b, fmt.Sprintf(`(async () => {
		document.body.append(Object.assign(document.createElement("script"), {textContent: "window.ran = 1"}))
		await new Promise(done => Object.assign(new Image(), {onload: done, onerror: done, src: %q}))
		await fetch(%[1]q).catch(() => {})
		return "ran" in window
	})()`, server.URL))
	if ran || requests.Load() > 0 || !strings.Contains(b.noted(), "Content Security Policy") {
		b.Errorf("the script ran: %t; %d requests arrived; noted: %s", ran, requests.Load(), b.noted())
	}
}
