package progress

import (
	"bytes"
	"encoding/json"
	"errors"
	"testing"
	"time"
)

func TestJSONLogIsAnObjectALine(t *testing.T) {
	var out bytes.Buffer
	log := NewJSON(&out, true).Logger()
	log.Info("left out when quiet")
	log.Warn("a\nb", "took", 1500*time.Millisecond, "error", errors.New("full"))
	var got struct {
		Time              time.Time
		Level, Msg, Error string
		Took              float64
	}
	if err := json.Unmarshal(out.Bytes(), &got); err != nil || bytes.Count(out.Bytes(), []byte("\n")) != 1 ||
		got.Level != "WARN" || got.Msg != "a\nb" || got.Took != 1.5 || got.Error != "full" || got.Time.Location() != time.UTC {
		t.Errorf("%s: %v", &out, err)
	}
}
