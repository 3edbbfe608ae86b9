package compiled

import (
	"bytes"
	"encoding/binary"
	"log/slog"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"paperpipe/internal/model/safetensors"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func ownCache(t *testing.T) string {
	root := t.TempDir()
	t.Setenv("PIPELINE_CACHE", root)
	return filepath.Join(root, "compiled")
}

// planOf returns a plan for a matrix [600, 2] of one value, from a file of its own.
func planOf(t *testing.T, value float32, form Form) *Plan {
	data, err := binary.Append(nil, binary.LittleEndian, slices.Repeat([]float32{value}, 1200))
	must(t, err)
	file := filepath.Join(t.TempDir(), "weights")
	must(t, os.WriteFile(file, data, 0o644))
	p := new(Plan)
	p.Add("w", safetensors.Tensor{DType: "F32", Shape: []int64{600, 2}, File: file, Size: int64(len(data))}, form)
	return p
}

// open returns the weights of a Float16 plan of 1, having checked them, and the log.
func open(t *testing.T, p *Plan) (*Weights, string) {
	var log bytes.Buffer
	w, err := p.Open(t.Context(), 2, slog.New(slog.NewTextHandler(&log, nil)))
	if err != nil {
		t.Error(err)
		return nil, ""
	}
	t.Cleanup(func() { must(t, w.Close()) })
	if data, err := os.ReadFile(filepath.Join(w.Folder, File)); !bytes.HasPrefix(data, bytes.Repeat([]byte{0, 0x3c}, 1200)) {
		t.Errorf("the file is wrong: %v", err)
	}
	return w, log.String()
}

func TestAnEntryIsKeyedOnContentAndWrittenOnce(t *testing.T) {
	root := ownCache(t)
	logs := make([]string, 4)
	var group sync.WaitGroup
	for i := range logs {
		p := planOf(t, 1, Float16)
		group.Go(func() { _, logs[i] = open(t, p) })
	}
	group.Wait()
	if all := strings.Join(logs, ""); strings.Count(all, "\n") != 1 || !strings.Contains(all, "converting") {
		t.Errorf("the logs are %q", logs)
	}
	for _, p := range []*Plan{planOf(t, 2, Float16), planOf(t, 1, Int8)} {
		w, err := p.Open(t.Context(), 1, slog.New(slog.DiscardHandler))
		must(t, err)
		must(t, w.Close())
	}
	if entries, _ := filepath.Glob(filepath.Join(root, "v*", File)); len(entries) != 3 {
		t.Errorf("the entries are %q", entries)
	}
}

func TestADamagedEntryIsWrittenAgain(t *testing.T) {
	ownCache(t)
	p := planOf(t, 1, Float16)
	for _, damage := range []func([]byte) []byte{
		func(data []byte) []byte { data[1000]++; return data },
		func(data []byte) []byte { return data[:len(data)-1] },
		func([]byte) []byte { return nil },
	} {
		w, _ := open(t, p)
		path := filepath.Join(w.Folder, File)
		data, err := os.ReadFile(path)
		must(t, err)
		must(t, os.WriteFile(path, damage(data), 0o644))
		if _, log := open(t, p); !strings.Contains(log, "converted again") {
			t.Errorf("the log is %q", log)
		}
	}
}

func TestACacheThatCannotBeWrittenIsNotFatal(t *testing.T) {
	root := ownCache(t)
	must(t, os.WriteFile(root, nil, 0o644)) // a mode would not stop the superuser
	w, log := open(t, planOf(t, 1, Float16))
	must(t, w.Close())
	if _, err := os.Stat(w.Folder); err == nil || !strings.Contains(log, "PIPELINE_CACHE") {
		t.Errorf("the temporary folder stays, or the log is %q", log)
	}
}

func TestTheOldestIdleEntriesMakeRoom(t *testing.T) {
	ownCache(t)
	defer func(was int64) { maxCacheBytes = was }(maxCacheBytes)
	maxCacheBytes = 3 * 2500
	var all []*Weights
	for i := range 4 {
		w, err := planOf(t, float32(i), Float16).Open(t.Context(), 1, slog.New(slog.DiscardHandler))
		must(t, err)
		defer w.Close()
		must(t, os.Chtimes(w.Folder, time.Time{}, time.Unix(int64(1000+i), 0)))
		if all = append(all, w); i > 0 {
			must(t, w.Close())
		}
	}
	for i, w := range all {
		if _, err := os.Stat(w.Folder); (err != nil) != (i == 1) {
			t.Errorf("entry %d: %v", i, err)
		}
	}
}

func TestWeightsOutOfRangeAreRefused(t *testing.T) {
	root := ownCache(t)
	_, err := planOf(t, 70000, Float16).Open(t.Context(), 1, slog.New(slog.DiscardHandler))
	if left, _ := os.ReadDir(root); err == nil || !strings.Contains(err.Error(), `"w" holds 70000`) || len(left) != 1 {
		t.Errorf("got %v, and the cache holds %v", err, left)
	}
}

func TestEveryFloat16(t *testing.T) {
	if fromHalf(1) != 0x1p-24 || fromHalf(0xc000) != -2 || fromHalf(0x7bff) != maxHalf || !math.IsInf(float64(fromHalf(0x7c00)), 1) {
		t.Error("a known value is wrong")
	}
	for h := range uint16(0x7bff) {
		middle := (fromHalf(h) + fromHalf(h+1)) / 2
		below, above := math.Nextafter32(middle, 0), math.Nextafter32(middle, maxHalf)
		if toHalf(-fromHalf(h)) != h|0x8000 || toHalf(below) != h || toHalf(above) != h+1 || toHalf(middle) != h+h&1 {
			t.Fatalf("%#x and the next are not rounded to", h)
		}
	}
}
