package feeds

import (
	"cmp"
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"paperpipe/paper"
)

// maxFields bounds the fields of a record of tagged text or BibTeX.
const maxFields = 1 << 18

// longestPreamble bounds the bytes before the first record of tagged text.
const longestPreamble = 4096

// A tagReader cuts a line that starts a field into its tag and the rest. For any other line the tag is empty.
type tagReader func(line string) (tag, rest string)

// field is a tag and its text, which may have several lines.
type field struct{ tag, text string }

type fields []field

func parseFields(record string, cut tagReader) (fs fields, err error) {
	start, end := 0, 0 // of the last field's text
	for line := range strings.Lines(record) {
		end += len(line)
		if tag, rest := cut(strings.TrimPrefix(line, bom)); tag != "" {
			if len(fs) == maxFields {
				return nil, tooMany("fields", maxFields)
			}
			fs, start = append(fs, field{tag: tag}), end-len(rest)
		}
		if len(fs) > 0 {
			fs[len(fs)-1].text = record[start:end]
		}
	}
	return fs, nil
}

// all returns the texts of the fields with any of the tags, each on one line, in the order of the tags.
func (fs fields) all(tags ...string) (texts []string) {
	for _, tag := range tags {
		for _, f := range fs {
			if f.tag == tag {
				texts = appendText(texts, squeeze(f.text))
			}
		}
	}
	return texts
}

// first returns the first text that all would.
func (fs fields) first(tags ...string) string { return cmp.Or(fs.all(tags...)...) }

func (fs fields) values(path string) (texts []string) {
	for _, f := range fs {
		if sameName(f.tag, path) {
			texts = appendText(texts, squeeze(f.text))
		}
	}
	return texts
}

// readFields makes a Feed's read function of one that takes fields.
func readFields(cut tagReader, read func(fields, *paper.Paper) error) func(Record, *paper.Paper) (values, error) {
	return func(r Record, p *paper.Paper) (values, error) {
		fs, err := parseFields(r.Text, cut)
		if err != nil {
			return nil, err
		}
		return fs.values, read(fs, p)
	}
}

// cutTag cuts a line into the capitals and digits that start it, the number of spaces after them, and the rest.
// Text that went through a web page or a word processor has no-break spaces there.
func cutTag(line string) (tag string, spaces int, rest string) {
	n := 0
	for n < len(line) && ('A' <= line[n] && line[n] <= 'Z' || n > 0 && isDigit(line[n])) {
		n++
	}
	rest = strings.TrimLeft(line[n:], " \u00a0")
	return line[:n], utf8.RuneCountInString(line[n : len(line)-len(rest)]), rest
}

// cutHyphen also takes the dashes that word processors make of a hyphen.
func cutHyphen(s string) (rest string, found bool) {
	r, size := utf8.DecodeRuneInString(s)
	return s[size:], r == '-' || r == '–' || r == '—'
}

// peekLine returns enough of the next line to hold its tag. Files that were joined with cat have byte-order marks inside.
func (in *input) peekLine() (string, error) {
	ahead, err := in.peek(24)
	line, _, _ := strings.Cut(strings.TrimPrefix(string(ahead), bom), "\n")
	return line, err
}

// readLine collects a line, and says whether it has a line ending.
func (in *input) readLine() (ended bool, err error) {
	_, err = in.through('\n')
	if errors.Is(err, io.EOF) {
		return false, nil
	}
	return err == nil, err
}

func isBlank(line string) bool { return strings.Trim(line, whitespace) == "" }

// firstTags returns the first n tags of head. Exports may start with a few lines about themselves; JSON and markup are not such.
func firstTags(head string, n int, cut tagReader) (tags []string) {
	if strings.ContainsAny(head[:min(len(head), 1)], "{[<") {
		return nil
	}
	skipped := 0
	for line := range strings.Lines(head) {
		if tag, _ := cut(line); tag != "" {
			tags = append(tags, tag)
		} else if len(tags) == 0 {
			skipped += len(line)
		}
		if len(tags) == n || skipped > longestPreamble {
			break
		}
	}
	return tags
}
