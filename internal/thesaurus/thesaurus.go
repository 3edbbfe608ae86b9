// Package thesaurus reads a controlled vocabulary and ranks the concepts that a paper mentions.
package thesaurus

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/unicode/norm"

	"paperpipe/internal/extract"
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

// Thesaurus is a vocabulary with an index of its labels. It is safe for concurrent use.
type Thesaurus struct {
	concepts []concept
	forms    func() index              // waits until it is built
	share    func(word string) float64 // of all papers, that hold it
	digest   string
}

// Digest tells this thesaurus from one with other concepts or labels.
func (t *Thesaurus) Digest() string { return t.digest }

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
	label = norm.NFC.String(strings.Join(strings.Fields(label), " "))
	cs.labels++
	if err := checkLimits(cs.labels, id, label); err != nil || label == "" {
		return err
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

func checkLimits(labels int, id, label string) error {
	switch {
	case labels > maxLabels:
		return fmt.Errorf("there are more than the limit of %d labels", maxLabels)
	case len(id) > maxLabelBytes || len(label) > maxLabelBytes:
		return fmt.Errorf("an id or a label is longer than the limit of %d bytes", maxLabelBytes)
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
	list := found.sorted()
	forms := sync.OnceValue(func() index { return indexOf(list) })
	go forms() // while the caller loads its model and reads its papers
	share, shareDigest, err := extract.WordShares()
	if err != nil {
		return nil, err
	}
	return &Thesaurus{concepts: list, forms: forms, share: share, digest: digestOf(list, shareDigest)}, nil
}

var (
	xmlStart    = regexp.MustCompile(`^\s*<(\?xml|!|[\w.-]+(:[\w.-]+)?\s+[\w:.-]+\s*=|DescriptorRecordSet|SupplementalRecordSet|html)`)
	turtleStart = regexp.MustCompile(`^(\s|#.*\n)*((?i:@prefix|@base|prefix\s+\S*:\s*<|base\s+<)|(<[^\s>]*>|_:\S+)\s+(<[^\s>]*>|a)\s+[<"_\[])`)
	jsonStart   = regexp.MustCompile(`^\s*(\{\s*"|\[\s*[{"])`)
)

func (cs *concepts) read(r *bufio.Reader, name string) error {
	switch head, _ := r.Peek(r.Size()); {
	case turtleStart.Match(head):
		return cs.readTurtle(r)
	case xmlStart.Match(head):
		return cs.readXML(r)
	case jsonStart.Match(head):
		return errors.New("it is JSON; give TSV, CSV, SKOS as Turtle or RDF/XML, or MeSH's XML")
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
	f, err := decompress.OpenText(path)
	if err != nil {
		return err
	}
	defer f.Close()
	text := &limitedText{r: f}
	err = cmp.Or(read(bufio.NewReaderSize(text, 64<<10)), text.err)
	if at := (lineError{}); text.err == nil && errors.As(err, &at) {
		return fmt.Errorf("%s line %d: %w", vfs.Display(path), at.line, at.error)
	} else if err != nil {
		return fmt.Errorf("%s: %w", vfs.Display(path), cmp.Or(text.err, err))
	}
	return nil
}

// limitedText fails past the limit on size. It keeps its error, which a parser may take for one of syntax.
type limitedText struct {
	r    io.Reader
	size int64
	err  error
}

func (t *limitedText) Read(p []byte) (int, error) {
	n, err := t.r.Read(p)
	if t.size += int64(n); t.size > maxFileBytes {
		err = fmt.Errorf("it is larger than the limit of %d GiB", maxFileBytes>>30)
	}
	if !errors.Is(err, io.EOF) {
		t.err = cmp.Or(t.err, err)
	}
	return n, err
}

// digestOf tells one list of concepts from another.
func digestOf(list []concept, shares []byte) string {
	h := sha256.New()
	w := bufio.NewWriter(h)
	fmt.Fprintf(w, "%d %x\n", Version, shares)
	for _, c := range list {
		_, _ = io.WriteString(w, c.id+"\t"+c.label+"\t"+strings.Join(c.synonyms, "\t")+"\n")
	}
	_ = w.Flush() // a hash takes every write
	return fmt.Sprintf("%x", h.Sum(nil))
}
