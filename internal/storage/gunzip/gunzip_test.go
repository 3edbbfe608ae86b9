package gunzip

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"slices"
	"testing"
	"testing/iotest"

	klauspost "github.com/klauspost/compress/gzip"
)

func read(r io.Reader, buffer int) ([]byte, error) {
	z, err := NewReader(bufio.NewReaderSize(r, buffer))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(io.LimitReader(z, 1<<24))
}

// checkAgainstLibrary wants the library's content, and an error where it has one.
func checkAgainstLibrary(t *testing.T, file []byte) {
	t.Helper()
	var want []byte
	z, wantErr := klauspost.NewReader(bytes.NewReader(file))
	if wantErr == nil {
		want, wantErr = io.ReadAll(io.LimitReader(z, 1<<24))
	}
	for _, buffer := range []int{64, 1 << 16} {
		got, err := read(bytes.NewReader(file), buffer)
		// Where the input ends, the library leaves the last few codes undecoded.
		if (err == nil) != (wantErr == nil) || !bytes.HasPrefix(got, want) || len(got) > len(want) && !errors.Is(wantErr, io.ErrUnexpectedEOF) {
			t.Fatalf("%.200x gives %d bytes and %v, want %d and %v", file, len(got), err, len(want), wantErr)
		}
	}
}

// content has literals of very unequal frequency, and matches of every length and distance.
func content(random *rand.Rand, size int) []byte {
	var data []byte
	for len(data) < size {
		if data = append(data, byte(random.ExpFloat64()*12)); random.IntN(4) == 0 {
			distance := 1 + random.IntN(min(len(data), 1<<random.IntN(17)))
			for range random.IntN(1 << random.IntN(10)) {
				data = append(data, data[len(data)-distance])
			}
		}
	}
	return data[:size]
}

func compress(data []byte, level int) []byte {
	var file bytes.Buffer
	w, _ := gzip.NewWriterLevel(&file, level)
	w.Name = "papers.jsonl"
	_, _ = w.Write(data[:len(data)/3])
	_ = w.Flush()
	_, _ = w.Write(data[len(data)/3:])
	_ = w.Close()
	return file.Bytes()
}

var levels = []int{gzip.HuffmanOnly, gzip.NoCompression, gzip.BestSpeed, gzip.BestCompression}

func TestSoundFiles(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var members, all []byte
	for _, size := range []int{0, 1, 30, 5000, full - 1, full, full + 1, 600_000} {
		for _, level := range levels {
			data := content(random, size)
			members, all = append(members, compress(data, level)...), append(all, data...)
		}
	}
	for _, r := range []io.Reader{bytes.NewReader(members), iotest.DataErrReader(iotest.HalfReader(bytes.NewReader(members)))} {
		if got, err := read(r, 4096); err != nil || !bytes.Equal(got, all) {
			t.Fatalf("%d bytes and %v, want %d", len(got), err, len(all))
		}
	}
	checkAgainstLibrary(t, members)
}

func TestEveryCutAndFlippedBit(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, level := range levels[1:] {
		file := slices.Concat(compress(content(random, 10), level), compress(content(random, 100*level+40), level))
		for i := range file {
			checkAgainstLibrary(t, file[:i])
			damaged := slices.Clone(file)
			damaged[i] ^= 1 << random.IntN(8)
			checkAgainstLibrary(t, damaged)
		}
		checkAgainstLibrary(t, append(file, "trailing text"...))
	}
}

// failsOnce then reports the end, as a source may.
type failsOnce struct{ err error }

func (f *failsOnce) Read([]byte) (int, error) {
	err := f.err
	f.err = io.EOF
	return 0, err
}

func TestAFailedReadIsNeverTakenForTheEnd(t *testing.T) {
	failure, member := errors.New("the disk failed"), compress([]byte("some text, some text"), gzip.BestCompression)
	file := slices.Concat(member, compress(nil, gzip.BestSpeed), member)
	for i := range len(file) + 1 {
		if _, err := read(io.MultiReader(bytes.NewReader(file[:i]), &failsOnce{failure}), 64); !errors.Is(err, failure) {
			t.Errorf("after %d bytes: %v", i, err)
		}
	}
}

func FuzzGunzip(f *testing.F) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, level := range levels {
		f.Add(compress(content(random, 2000), level))
		f.Add(compress(content(random, 20), level))
	}
	f.Fuzz(checkAgainstLibrary)
}

func BenchmarkGunzip(b *testing.B) {
	file, err := os.ReadFile("../../../../shared/data/train/acm/part-00.jsonl.gz")
	if err != nil {
		b.Skip(err)
	}
	for name, open := range map[string]func(*bufio.Reader) (io.Reader, error){
		"ours":      func(r *bufio.Reader) (io.Reader, error) { return NewReader(r) },
		"klauspost": func(r *bufio.Reader) (io.Reader, error) { return klauspost.NewReader(r) },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				z, err := open(bufio.NewReaderSize(bytes.NewReader(file), 128<<10))
				if err != nil {
					b.Fatal(err)
				}
				n, err := io.Copy(io.Discard, struct{ io.Reader }{z})
				if b.SetBytes(n); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
