package spill

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestOrderIsTheSameAtAnyBudget(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	records := make([][]byte, 3000)
	for i := range records {
		// Few distinct bytes, zero among them, make ties and shared prefixes common.
		records[i] = make([]byte, rng.IntN(14))
		for j := range records[i] {
			records[i][j] = byte(rng.IntN(2))
		}
	}
	want := slices.SortedFunc(slices.Values(records), bytes.Compare)

	for _, budget := range []int64{400, 20_000, 1 << 20} {
		dir := t.TempDir()
		s := New(dir, budget)
		for _, r := range records {
			if err := s.Add(r); err != nil {
				t.Fatal(err)
			}
		}
		for pass := range 2 {
			var got [][]byte
			if err := s.Each(func(r []byte) error { got = append(got, bytes.Clone(r)); return nil }); err != nil {
				t.Fatal(err)
			}
			if !slices.EqualFunc(got, want, bytes.Equal) {
				t.Errorf("budget %d, pass %d: wrong order or records", budget, pass)
			}
		}
		if spilled := len(s.runs) > 0; spilled != (budget < 1<<20) {
			t.Errorf("budget %d: spilled = %v", budget, spilled)
		}
		s.Close()
		if left, _ := os.ReadDir(dir); len(left) > 0 {
			t.Errorf("budget %d: %d files left after Close", budget, len(left))
		}
	}
}

func TestAModestSortLeavesItsBudgetAlone(t *testing.T) {
	s := New(t.TempDir(), 1<<30)
	defer s.Close()
	record := make([]byte, 1000)
	for i := range 3 * firstRun / len(record) {
		record[0] = byte(i)
		if err := s.Add(record); err != nil || s.held() > firstRun+entrySize {
			t.Fatalf("it holds %d bytes: %v", s.held(), err)
		}
	}
}

func TestFailedSpillIsReported(t *testing.T) {
	s := New(filepath.Join(t.TempDir(), "missing"), 1)
	defer s.Close()
	if err := s.Add([]byte("a")); err != nil {
		t.Fatal(err)
	}
	if err := s.Add([]byte("b")); err == nil {
		t.Error("no error from spilling into a missing folder")
	}
}

// The buckets depend on which bits of the first eight bytes differ, and on the number of records.
func TestOrderHoldsWhicheverBitsDiffer(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for _, varying := range []uint64{0, 1, 1 << 63, 0xff00, 0x0300_0000_ffff, ^uint64(0)} {
		for _, n := range []int{0, 1, 3, 4, 9, 5000} {
			s, fixed := New("", 1<<30), rng.Uint64()
			var want, got [][]byte
			for range n {
				record := append(binary.BigEndian.AppendUint64(nil, fixed^rng.Uint64()&varying), byte(rng.Uint32()))
				want = append(want, record)
				if err := s.Add(record); err != nil {
					t.Fatal(err)
				}
			}
			slices.SortFunc(want, bytes.Compare)
			err := s.Each(func(r []byte) error { got = append(got, r); return nil })
			if err != nil || !slices.EqualFunc(got, want, bytes.Equal) {
				t.Errorf("%d records that differ in %#x are out of order: %v", n, varying, err)
			}
		}
	}
}
