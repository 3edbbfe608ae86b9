package run

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"paperpipe/internal/storage/decompress"
	"paperpipe/internal/storage/store"
	"paperpipe/internal/storage/vfs"
	"paperpipe/paper"
	"paperpipe/sources"
)

// Whole is a stage that fails at the first reject, for input that is of no use in part.
func Whole(_ context.Context, b paper.Batch) (paper.Batch, error) {
	if len(b.Rejects) > 0 {
		return b, errors.New(describe(b.Rejects[0]) + "; mend or remove that record")
	}
	return b, nil
}

func describe(r paper.Reject) string {
	return fmt.Sprintf("%s: %s", Place(r.SourceFile, r.SourceLine), r.Detail)
}

// Place spells where a record is.
func Place(file string, line int64) string { return fmt.Sprintf("%s line %d", file, line) }

// LogSources names each input and its layout, for a job that does not scan.
func (r *Run) LogSources() {
	for _, in := range r.Sources {
		r.logSource(in)
	}
}

func (r *Run) logSource(in *sources.Input) {
	r.Log.Info("reading "+in.Name, "layout", in.Layout, "format", in.Format, "compression", in.Compression)
}

// Describe returns an input's entry for the manifest, without its record count.
func (r *Run) Describe(in *sources.Input) (store.Input, error) {
	sums := make([]string, len(in.Files))
	for i, file := range in.Files {
		var err error
		if sums[i], err = r.Store.DigestOf(r.ctx, file); err != nil {
			return store.Input{}, err
		}
	}
	entry := store.Input{Name: in.Name, Layout: in.Layout, Bytes: in.Size, SHA256: store.Fingerprint(sums)}
	if len(sums) == 1 {
		entry.SHA256 = sums[0]
	}
	return entry, nil
}

// DescribeAll is Describe for several inputs.
func (r *Run) DescribeAll(inputs []*sources.Input) (entries []store.Input, err error) {
	entries = make([]store.Input, len(inputs))
	for i := 0; i < len(inputs) && err == nil; i++ {
		entries[i], err = r.Describe(inputs[i])
	}
	return entries, err
}

const maxLine = 64 << 20

// EachLine calls visit on the lines of a text file in any encoding and compression.
func EachLine(path string, visit func(number int64, line string) error) error {
	f, err := decompress.OpenText(path)
	if err != nil {
		return Named(err)
	}
	defer f.Close()
	if err := eachLine(f, visit); errors.As(err, new(lineError)) {
		return fmt.Errorf("%s %w", vfs.Display(path), err)
	} else if err != nil {
		return fmt.Errorf("%s: %w", vfs.Display(path), err)
	}
	return nil
}

type lineError struct {
	line  int64
	cause error
}

func (e lineError) Error() string { return fmt.Sprintf("line %d: %v", e.line, e.cause) }
func (e lineError) Unwrap() error { return e.cause }

func eachLine(text io.Reader, visit func(number int64, line string) error) error {
	lines := bufio.NewScanner(text)
	lines.Buffer(nil, maxLine)
	number := int64(1)
	for ; lines.Scan(); number++ {
		if err := visit(number, lines.Text()); err != nil {
			return lineError{number, err}
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return lineError{number, fmt.Errorf("it is longer than %d MiB", maxLine>>20)}
	}
	return lines.Err()
}

// FileStem turns an input's name into the start of its output files' names:
// readable, safe in a glob, and distinct for distinct names.
func FileStem(name string) string {
	base := name[strings.LastIndexByte(name, '/')+1:]
	base, _, _ = strings.Cut(base, ".")
	slug := strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' || r >= '0' && r <= '9' {
			return r
		}
		return '-'
	}, strings.ToLower(base))
	slug = strings.Trim(slug[:min(len(slug), 40)], "-")
	return strings.TrimPrefix(slug+"-"+store.Fingerprint([]byte(name))[:12], "-")
}
