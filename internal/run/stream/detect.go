package stream

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"strings"

	"paperpipe/sources"
)

const (
	maxHead = 128 << 10 // of lines that are no JSON object, before the input counts as another format
	maxLine = 64 << 20
)

// Detect says whether in is JSON Lines, and returns a reader of all of it.
// It reads no further than the first line that is a paper, or a first line that is meant as one.
func Detect(in io.Reader, o sources.Options) (all io.Reader, isLines bool) {
	r := bufio.NewReader(in)
	var head []byte
	for start, blank := 0, true; o.RecordList == "" && start < maxHead && len(head) < maxLine; {
		piece, err := r.ReadSlice('\n')
		if head = append(head, piece...); bytes.ContainsFunc(piece, isBinary) {
			break
		}
		if errors.Is(err, bufio.ErrBufferFull) {
			continue
		}
		line := bytes.TrimSpace(bytes.TrimPrefix(head[start:], []byte("\ufeff")))
		first, opens := blank && len(line) > 0, bytes.HasPrefix(line, []byte("{"))
		isLines = opens && (isPaper(line, o) || first && isFaultyRecord(line, o))
		if errors.Is(err, io.EOF) && blank && !first { // nothing was sent
			return bytes.NewReader(nil), true
		}
		if isLines || err != nil || first && bytes.ContainsAny(line[:1], "{[<@") { // JSON in another form, XML or BibTeX
			break
		}
		start, blank = len(head), blank && len(line) == 0
	}
	return io.MultiReader(bytes.NewReader(head), r), isLines
}

// isBinary is true of bytes that compressed data, archives and UTF-16 are full of, and that JSON never holds.
func isBinary(r rune) bool { return r < '\t' || r == 0x1f }

func isPaper(line []byte, o sources.Options) bool {
	for b, err := range sources.ReadLines(bytes.NewReader(line), o) {
		return err == nil && len(b.Papers) > 0
	}
	return false
}

// isFaultyRecord is asked about an object that is no paper. It is false if that goes on in the next line, or wraps papers.
func isFaultyRecord(line []byte, o sources.Options) bool {
	var object any
	if err := json.NewDecoder(io.MultiReader(bytes.NewReader(line), strings.NewReader("\n"))).Decode(&object); err != nil {
		return !errors.Is(err, io.ErrUnexpectedEOF)
	}
	const deepest = 3
	return !wrapsPapers(object, deepest, o)
}

func wrapsPapers(value any, depth int, o sources.Options) bool {
	object, _ := value.(map[string]any)
	for _, inner := range object {
		if list, _ := inner.([]any); len(list) > 0 {
			inner = list[0]
		}
		if _, nested := inner.(map[string]any); nested && depth > 0 {
			if line, _ := json.Marshal(inner); isPaper(line, o) || wrapsPapers(inner, depth-1, o) {
				return true
			}
		}
	}
	return false
}
