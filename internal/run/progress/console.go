// Package progress tells the user what a run is doing: a status line on a
// terminal, and plain log lines anywhere else.
package progress

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"

	"golang.org/x/term"
)

const clearLine = "\r\x1b[K"

// Console shares one stream between log lines and the status line.
type Console struct {
	mu     sync.Mutex
	w      io.Writer
	width  func() int // nil unless w is a terminal
	status string
	level  slog.Level
	json   slog.Handler // if set, it writes every line
}

// New returns a console on w. A quiet one shows only warnings and errors.
func New(w io.Writer, quiet bool) *Console {
	c := &Console{w: w}
	if quiet {
		c.level = slog.LevelWarn
	} else if f, ok := w.(*os.File); ok && term.IsTerminal(int(f.Fd())) && os.Getenv("TERM") != "dumb" {
		c.width = func() int {
			if width, _, err := term.GetSize(int(f.Fd())); err == nil && width > 0 {
				return width
			}
			return 80
		}
	}
	return c
}

// Logger returns a logger that writes to the console.
func (c *Console) Logger() *slog.Logger {
	if c.json != nil {
		return slog.New(c.json)
	}
	return slog.New(handler{console: c})
}

func (c *Console) setStatus(status string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.status = status[:min(len(status), c.width()-1)] // a wrapped line could not be cleared
	fmt.Fprint(c.w, clearLine, c.status)
}

func (c *Console) println(at time.Time, line string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.width == nil {
		fmt.Fprintln(c.w, at.UTC().Format(time.RFC3339), line)
	} else {
		fmt.Fprint(c.w, clearLine, line, "\n", c.status)
	}
}

type handler struct {
	console *Console
	attrs   []slog.Attr
}

func (h handler) Enabled(_ context.Context, level slog.Level) bool { return level >= h.console.level }
func (h handler) WithGroup(string) slog.Handler                    { return h }

func (h handler) WithAttrs(attrs []slog.Attr) slog.Handler {
	return handler{h.console, slices.Concat(h.attrs, attrs)}
}

func (h handler) Handle(_ context.Context, r slog.Record) error {
	var line strings.Builder
	if r.Level >= slog.LevelWarn {
		line.WriteString("warning: ")
	}
	line.WriteString(Printable(r.Message))
	r.AddAttrs(h.attrs...)
	for a := range r.Attrs {
		value := a.Value.Resolve().String()
		if value == "" || strings.ContainsAny(value, ` "=`) || Printable(value) != value {
			value = strconv.Quote(value)
		}
		fmt.Fprintf(&line, " %s=%s", a.Key, value)
	}
	h.console.println(r.Time, line.String())
	return nil
}

// Printable replaces control characters, so that a file name or an id cannot
// forge a log line or steer the terminal.
func Printable(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return unicode.ReplacementChar
		}
		return r
	}, s)
}
