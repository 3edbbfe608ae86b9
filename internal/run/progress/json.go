package progress

import (
	"io"
	"log/slog"
)

// NewJSON returns a console that writes an object a line, with `time` in UTC,
// `level` and `msg`, and with durations in seconds. It has no status line.
func NewJSON(w io.Writer, quiet bool) *Console {
	level := slog.LevelInfo
	if quiet {
		level = slog.LevelWarn
	}
	plain := func(_ []string, a slog.Attr) slog.Attr {
		switch a.Value.Kind() {
		case slog.KindTime:
			a.Value = slog.TimeValue(a.Value.Time().UTC())
		case slog.KindDuration:
			a.Value = slog.Float64Value(a.Value.Duration().Seconds())
		}
		return a
	}
	return &Console{json: slog.NewJSONHandler(w, &slog.HandlerOptions{Level: level, ReplaceAttr: plain})}
}
