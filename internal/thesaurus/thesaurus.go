// Package thesaurus reads a controlled vocabulary and ranks the concepts that a paper mentions.
package thesaurus

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"paperpipe/internal/storage/decompress"
	"paperpipe/internal/storage/vfs"
)

// Version goes into a thesaurus's digest. Raise it when a change to the code changes the concepts.
const Version = 1

const (
	maxFileBytes  = 2 << 30 // decompressed
	maxLabels     = 5_000_000
	maxLabelBytes = 2000 // also of an id
	maxLineBytes  = 1 << 20
)

// concept is an entry of a thesaurus as its file has it.
type concept struct {
	id, label string
	synonyms  []string
}

// concepts collects what a reader finds.
type concepts struct {
	byID   map[string]*concept
	labels int
}

// add gives a concept a label. The first preferred one names it, and the others are synonyms.
func (cs *concepts) add(id, label string, preferred bool) error {
	label = strings.Join(strings.Fields(label), " ")
	switch cs.labels++; {
	case cs.labels > maxLabels:
		return fmt.Errorf("there are more than the limit of %d labels", maxLabels)
	case len(id) > maxLabelBytes || len(label) > maxLabelBytes:
		return fmt.Errorf("an id or a label is longer than the limit of %d bytes", maxLabelBytes)
	case label == "":
		return nil
	}
	c := cs.byID[id]
	if c == nil {
		c = &concept{id: id}
		cs.byID[id] = c
	}
	if preferred && c.label == "" {
		c.label = label
	} else {
		c.synonyms = append(c.synonyms, label)
	}
	return nil
}

// sorted returns the concepts in an order that does not depend on the file's.
func (cs *concepts) sorted() []concept {
	list := make([]concept, 0, len(cs.byID))
	for _, id := range slices.Sorted(maps.Keys(cs.byID)) {
		c := *cs.byID[id]
		slices.Sort(c.synonyms)
		if c.label == "" {
			c.label = c.synonyms[0]
		}
		c.synonyms = slices.DeleteFunc(slices.Compact(c.synonyms), func(s string) bool { return s == c.label })
		list = append(list, c)
	}
	return list
}

// Load reads a thesaurus in any of the formats, which it tells apart by content.
func Load(path string) (*Thesaurus, error) {
	found := &concepts{byID: map[string]*concept{}}
	if err := readText(path, func(r *bufio.Reader) error { return found.read(r, vfs.Base(path)) }); err != nil {
		return nil, err
	}
	if len(found.byID) == 0 {
		return nil, fmt.Errorf("%s: it has no concept with a label", vfs.Display(path))
	}
	return newThesaurus(found.sorted()), nil
}

var (
	xmlStart    = regexp.MustCompile(`^\s*<(\?xml|!|[\w.-]+(:[\w.-]+)?\s+[\w:.-]+\s*=|DescriptorRecordSet|SupplementalRecordSet|html)`)
	turtleStart = regexp.MustCompile(`^(\s|#.*\n)*((?i:@prefix|@base|prefix\s+\S*:\s*<|base\s+<)|(<[^\s>]*>|_:\S+)\s+(<[^\s>]*>|a)\s+[<"_\[])`)
	jsonStart   = regexp.MustCompile(`^\s*(\{\s*"|\[\s*[{"])`)
)

func (cs *concepts) read(r *bufio.Reader, name string) error {
	switch head, _ := r.Peek(r.Size()); {
	case xmlStart.Match(head), turtleStart.Match(head), jsonStart.Match(head):
		return errors.New("it is not TSV or CSV")
	}
	return cs.readTable(r, name)
}

// lineError is a fault at a line of the file, counted from 1.
type lineError struct {
	line int
	error
}

// readText gives read the text of a file, which may be compressed, and names the file and the line in an error.
func readText(path string, read func(*bufio.Reader) error) error {
	f, err := vfs.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	meter := &decompress.Meter{Size: f.Size()}
	stream := decompress.Decompress(meter.Count(f), meter)
	defer stream.Close()
	text := &checkedText{line: 1}
	decoder := transform.Chain(unicode.BOMOverride(encoding.Nop.NewDecoder()), text)
	err = read(bufio.NewReaderSize(transform.NewReader(stream, decoder), 64<<10))
	if at := (lineError{}); errors.As(errors.Join(text.err, err), &at) {
		return fmt.Errorf("%s:%d: %w", vfs.Display(path), at.line, at.error)
	} else if err != nil {
		return fmt.Errorf("%s: %w", vfs.Display(path), err)
	}
	return nil
}

// checkedText passes on UTF-8 that is within the limit on size.
type checkedText struct {
	transform.NopResetter
	line int
	size int64
	err  error
}

func (t *checkedText) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	written, read, err = encoding.UTF8Validator.Transform(dst, src, atEOF)
	t.line += bytes.Count(src[:read], []byte("\n"))
	t.size += int64(read)
	switch {
	case errors.Is(err, encoding.ErrInvalidUTF8), bytes.IndexByte(src[:read], 0) >= 0, bytes.ContainsRune(src[:read], utf8.RuneError):
		t.err = lineError{t.line, errors.New("this is not UTF-8 text; save the file as UTF-8")}
	case t.size > maxFileBytes:
		t.err = lineError{t.line, fmt.Errorf("the file is larger than the limit of %d GiB", maxFileBytes>>30)}
	default:
		return written, read, err
	}
	return 0, 0, t.err
}

// digestOf tells one list of concepts from another.
func digestOf(list []concept) string {
	h := sha256.New()
	w := bufio.NewWriter(h)
	fmt.Fprintln(w, Version)
	for _, c := range list {
		_, _ = io.WriteString(w, c.id+"\t"+c.label+"\t"+strings.Join(c.synonyms, "\t")+"\n")
	}
	_ = w.Flush() // a hash takes every write
	return fmt.Sprintf("%x", h.Sum(nil))
}
