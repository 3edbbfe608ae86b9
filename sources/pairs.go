package sources

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"

	"paperpipe/internal/storage/decompress"
	"paperpipe/paper"
	"paperpipe/sources/internal/layout"
)

// pairEndings are how the names of a source file and its target file end.
var pairEndings = [][2]string{
	{"src.txt", "trg.txt"}, {"src.txt", "tgt.txt"}, {"_context.txt", "_allkeywords.txt"},
	{"_context_filtered.txt", "_keyword_filtered.txt"}, {"_context.txt", "_keyword.txt"},
	{".source", ".target"}, {".src", ".tgt"}, {".src", ".trg"},
}

// The sides of a pair, as indexes into an entry of pairEndings.
const (
	sourceSide = 0
	targetSide = 1
)

var compressedEndings = []string{".gz", ".gzip", ".zst", ".zstd", ".bz2", ".xz"}

// uncompressed returns a name without the ending that says it is compressed.
func uncompressed(name string) string {
	if ext := path.Ext(name); slices.Contains(compressedEndings, strings.ToLower(ext)) {
		return strings.TrimSuffix(name, ext)
	}
	return name
}

// bare is the form in which names are compared.
func bare(name string) string { return strings.ToLower(uncompressed(name)) }

// partners returns the bare names that the other file may have, if name is that side of a pair.
func partners(name string, side int) []string {
	var names []string
	for _, endings := range pairEndings {
		if stem, ok := strings.CutSuffix(bare(name), endings[side]); ok {
			names = append(names, stem+endings[1-side])
		}
	}
	return names
}

// pair frames two files line by line, in step.
func (s *scanner) pair(source, target content) error {
	src, trg := &lines{r: s.encoding.Text(source.Reader)}, &lines{r: s.encoding.Text(target.Reader)}
	from := &origin{name: source.name, format: "text lines", kind: tokenisedPairs, labelled: true, read: readTextPair}
	if head, _ := src.r.Peek(decompress.HeadSize); hasObjectLine(string(head)) {
		from = &origin{name: source.name, format: "JSON Lines pair", parse: parseJSONPair}
	}
	return s.frames(from, func() (frame, error) {
		for {
			a, errA := src.next()
			b, errB := trg.next()
			if err := cmp.Or(ended(source.name, src.number, errA), ended(target.name, trg.number, errB)); err != nil {
				return frame{}, err
			}
			switch {
			case errA != nil && errB != nil:
				return frame{}, io.EOF
			case a.blank() && b.blank():
				continue
			case errA != nil || errB != nil:
				return frame{}, fmt.Errorf("%s has %d lines and %s has %d, so documents and keyphrases would not line up; get both files again",
					source.name, src.count(), target.name, trg.count())
			}
			a.target, a.fault = b.text, cmp.Or(a.fault, b.fault)
			return a, nil
		}
	})
}

// count reads to the end and returns the number of lines.
func (l *lines) count() int64 {
	for {
		if _, err := l.next(); err != nil {
			return l.number
		}
	}
}

// isSourceText recognises a source file whose target is missing: by its name, or by title marks on most lines.
func isSourceText(name, head string) bool {
	balance := 0
	for line := range strings.Lines(head) {
		if _, _, marked := layout.CutTitle(line); marked {
			balance++
		} else if strings.TrimSpace(line) != "" {
			balance--
		}
	}
	return balance > 0 || len(partners(name, sourceSide)) > 0 && !strings.Contains(bare(name), "_context")
}

func readSourceLine(f frame, p *paper.Paper) error {
	p.ID = strconv.FormatInt(f.line-1, 10)
	layout.ReadSource(f.text, p)
	return nil
}

func readTextPair(f frame, p *paper.Paper) error {
	err := readSourceLine(f, p)
	layout.ReadTarget(f.target, p)
	return err
}

// parseJSONPair makes one record of OpenNMT's two.
func parseJSONPair(f frame, into layout.Record) (layout.Record, error) {
	source, err := parseJSON(f, into)
	if err != nil {
		return source, err
	}
	both, err := source.Parse(f.target)
	if err != nil {
		return both, fmt.Errorf("in the target file: %w", err)
	}
	if id := source.Get("id"); id != "" && id.Text() != both.Get("id").Text() {
		return both, errors.New("the source and target lines have different ids")
	}
	return both, nil
}
