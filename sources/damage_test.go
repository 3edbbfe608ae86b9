package sources

import (
	"bytes"
	"errors"
	"io"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"paperpipe/internal/storage/decompress"
	"paperpipe/sources/internal/layout"
)

// A file cut anywhere gives whole records in order and then names the last of them.
func TestCutOffFiles(t *testing.T) {
	lines := numbered(4000)
	array := "[" + strings.ReplaceAll(strings.TrimSpace(lines), "\n", ",") + "]"
	archive := tarred("m", lines)
	for name, data := range (files{
		"gzip": gzipped(lines), "zstd": zstded(lines), "xz": xzed(lines), "array": array, "zip": zipped("m", lines),
		"tar": archive[:len(archive)-1023], "tar.gz": gzipped(archive), "parquet": parqueted([]struct{ Abstract string }{{lines}}),
	}) {
		cuts := []int{len(data) / 7, len(data) / 2, len(data) - 5, len(data) - 1}
		if name != "tar" { // which is known by its 263rd byte
			cuts = append(cuts, 4, 11, 12, 24, 300)
		}
		for _, n := range cuts {
			b, err := files{name: data[:n], "~other": first}.read(t)
			var damage *DamageError
			if !errors.As(err, &damage) || len(b.Rejects) > 0 {
				t.Errorf("%s cut at %d: %v, %d rejects", name, n, err, len(b.Rejects))
				continue
			}
			good := b.Papers[:len(b.Papers)-1]
			equal(t, b.Papers[len(good)].SourceFile, "~other")
			equal(t, strings.TrimSuffix(damage.File, "/m"), name)
			equal(t, damage.LastGoodLine, int64(len(good)))
			for i, p := range good {
				equal(t, p.ID, strconv.Itoa(i+1))
			}
			if name == "gzip" && n == len(data)/2 && len(good) < 1000 {
				t.Errorf("half the file gave %d records", len(good))
			}
		}
	}
}

func TestChecksumsAreReached(t *testing.T) {
	for _, data := range []string{gzipped(jsonLines), gzipped(tarred("m", jsonLines))} {
		corrupt := []byte(data)
		corrupt[len(data)-6]++
		_, err := files{"a": string(corrupt)}.read(t)
		says(t, err, "damaged after line 2", "corrupt")
	}
}

func TestRecordSizeLimit(t *testing.T) {
	long := `{"id":"long","abstract":"` + strings.Repeat("x", 3<<20) + `"}`
	equal(t, len(clean(t, files{"a": long}.write(t))[0].Abstract), 3<<20)
	if testing.Short() {
		return
	}
	huge := `{"abstract":"` + strings.Repeat("x", maxRecord) + `"}`
	for _, data := range []string{huge + "\n" + first, "[" + huge + "," + first + "]"} {
		equal(t, brief(must(files{"a": data}.read(t))), "a:2 1, a:1 too_large")
	}
}

func TestDecompressionLimits(t *testing.T) {
	largeDictionary := []byte(xzed(first))
	largeDictionary[16] = 40
	for data, want := range map[string]string{
		zstded(first+"\n") + strings.Repeat(zstded(strings.Repeat("x", 4<<20)), 5000): "500 times its size",
		gzipped(gzipped(gzipped(gzipped(first)))):                                     "limit of 3",
		zipped("a", zipped("a", zipped("a", zipped("a", first)))):                     "limit of 3",
		string(largeDictionary):                                                       "128 MiB",
		"\x28\xb5\x2f\xfd\x00\xa8\x01\x00\x00":                                        "128 MiB",
	} {
		_, err := files{"a": data}.read(t)
		var damage *DamageError
		equal(t, errors.As(err, &damage), true)
		says(t, err, want)
	}
}

// FuzzFile feeds any bytes to every format, alone and as a pair.
func FuzzFile(f *testing.F) {
	for name, data := range spellings() {
		f.Add(name, []byte(data))
	}
	f.Add("a", []byte(`[{"message":{"items":[{"DOI":"10.1/x","title":["T"],"issued":{"date-parts":[[2024,3,5]]}}]}}]`))
	f.Add("a.txt", []byte("PT\tTI\tAB\tUT\nJ\t\"T\tA\"\tWOS:1\t\n"))
	f.Add("a", []byte(tarred("deletes/a", `{"corpusid":1}`, "deleted_ids.csv", "work_id,deleted_date\nW1,2026-01-02\n")))
	f.Add("a.txt", []byte("Title\n\nText."))
	f.Add("a.source", []byte(sourceLines))
	f.Add("a", []byte(tarred("x.src", first, "x.tgt", second)))
	f.Add("a", []byte(tarred("p", `{"corpusid":1,"title":"T"}`, "a", `{"corpusid":1,"abstract":"A"}`)))
	settings := must(newSettings(Options{}))
	f.Fuzz(func(t *testing.T, name string, data []byte) {
		var scratch layout.Record
		left := 1000
		s := &scanner{settings: settings, ctx: t.Context(), meter: &decompress.Meter{Size: int64(len(data))}, emit: func(f frame) error {
			if p, err := f.decode(&scratch); err == nil && (p.SourceLine < 1 || !utf8.ValidString(p.Title+" "+p.Abstract+" "+strings.Join(p.Gold, " "))) {
				t.Fatalf("bad paper %#v", p)
			}
			if left--; left < 0 {
				return errStop
			}
			return nil
		}}
		var open func(data []byte) content
		open = func(data []byte) content {
			c := content{Stream: decompress.Decompress(s.meter.Count(bytes.NewReader(data)), s.meter), name: name}
			c.again = func(visit func(string, io.Reader) error) error { return s.tarMembers(open(data))(visit) }
			t.Cleanup(c.Close)
			return c
		}
		if errors.Is(s.content(open(data)), io.EOF) || errors.Is(s.pair(open(data[:len(data)/2]), open(data[len(data)/2:])), io.EOF) {
			t.Fatal("an error would pass for the end of the input")
		}
	})
}
