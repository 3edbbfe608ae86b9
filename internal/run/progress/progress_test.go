package progress

import (
	"bytes"
	"testing"
	"testing/synctest"
	"time"
)

func TestLogLinesGiveRateAndTimeLeft(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out bytes.Buffer
		meter := New(&out, false).Start("scan", 1000)
		meter.Reuse(400)
		meter.Add(200, 60_000)
		time.Sleep(logEvery + time.Second)
		meter.Stop()
		if want := "2000-01-01T00:00:30Z scan: 60%, 60,000 records, 2,000/s, 1m0s left\n"; out.String() != want {
			t.Errorf("got %q, want %q", &out, want)
		}
	})
}

func TestStatusLineMakesWayForLogLines(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out bytes.Buffer
		console := &Console{w: &out, width: func() int { return 9 }}
		meter := console.Start("scan", 0)
		time.Sleep(redrawEvery + time.Millisecond)
		console.Logger().Info("hello")
		meter.Stop()
		if want := clearLine + "scan: 0s" + clearLine + "hello\nscan: 0s" + clearLine; out.String() != want {
			t.Errorf("got %q, want %q", &out, want)
		}
	})
}

func TestUsersTextCannotForgeALine(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out bytes.Buffer
		log := New(&out, true).Logger()
		log.Info("hidden when quiet")
		log.With("n", 1).Warn("reading a\nb", "id", "x\x1b[2J")
		if want := "2000-01-01T00:00:00Z warning: reading a\ufffdb id=\"x\\x1b[2J\" n=1\n"; out.String() != want {
			t.Errorf("got %q, want %q", &out, want)
		}
	})
}
