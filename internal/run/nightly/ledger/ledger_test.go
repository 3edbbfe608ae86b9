package ledger

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"testing"

	"paperpipe/internal/storage/spill"
)

func build(t testing.TB, holders map[string][]string, old *File, alive map[string]bool) []byte {
	sorter := spill.New(t.TempDir(), 1<<16)
	defer sorter.Close()
	b := NewBuilder(sorter)
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	for name, ids := range holders {
		must(b.Index(name, func(add func(string) error) (string, error) {
			for _, id := range ids {
				must(add(id))
			}
			return "m", nil
		}))
	}
	if old != nil {
		must(b.Absorb(old, alive))
	}
	var out bytes.Buffer
	must(b.Write(t.Context(), &out))
	return out.Bytes()
}

func TestFindAgreesWithAMap(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	want, alive := map[string]map[string]bool{}, map[string]bool{}
	var f *File
	for generation := range 2 {
		holders := map[string][]string{}
		for h := range 700 { // so many that the id which all have spans pages
			name := fmt.Sprint(generation, "/", h)
			holders[name] = []string{"0", fmt.Sprint(rng.IntN(2000)), fmt.Sprint(rng.IntN(2000))}
			if alive[name] = generation == 1 || h%3 > 0; !alive[name] {
				continue
			}
			for _, id := range holders[name] {
				if want[id] == nil {
					want[id] = map[string]bool{}
				}
				want[id][name] = true
			}
		}
		content := build(t, holders, f, alive)
		var err error
		if f, err = Open(bytes.NewReader(content), int64(len(content))); err != nil {
			t.Fatal(err)
		}
	}
	for i := range 2100 {
		id, got := fmt.Sprint(i), map[string]bool{}
		if err := f.Find([]uint64{Hash(id)}, got); err != nil || !maps.Equal(got, want[id]) {
			t.Fatalf("%s is in %d holders, want %d: %v", id, len(got), len(want[id]), err)
		}
	}
}

func FuzzOpen(f *testing.F) {
	f.Add(build(f, map[string][]string{"a": {"1", "2"}, "b": nil}, nil, nil))
	f.Add(append(bytes.Repeat([]byte{0xff}, 12), 0, 0, 0, Version))
	f.Fuzz(func(t *testing.T, content []byte) {
		file, err := Open(bytes.NewReader(content), int64(len(content)))
		if err != nil {
			return
		}
		found := map[string]bool{}
		if err := file.Find([]uint64{0, Hash("1"), 1<<64 - 1}, found); err == nil && len(found) > len(file.Holders) {
			t.Errorf("found %v among %v", found, file.Holders)
		}
	})
}
