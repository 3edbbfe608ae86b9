package sources

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"paperpipe/internal/storage/decompress"
)

const parquetMagic = "PAR1"

// container names the binary format that c is in, if it is one that we read.
func container(c content) string {
	head, _ := c.Peek(512)
	switch {
	case bytes.HasPrefix(head, []byte(parquetMagic+"\x15")), string(head) == parquetMagic:
		return "Parquet" // the magic alone could be a title about the PAR1 receptor
	case bytes.HasPrefix(head, []byte("PK\x03\x04")), bytes.HasPrefix(head, []byte("PK\x05\x06")):
		return "zip"
	case len(head) > 263 && (string(head[257:263]) == "ustar\x00" || string(head[257:263]) == "ustar " && head[99] == 0):
		return "tar"
	case bytes.Equal(head, make([]byte, 512)) && slices.Contains([]string{".tar", ".tgz"}, path.Ext(bare(c.name))):
		return "tar" // an empty one is all zeros
	}
	return ""
}

// content frames a file or a member in whatever format it has.
func (s *scanner) content(c content) error {
	switch container(c) {
	case "Parquet":
		return s.parquet(c)
	case "zip":
		return s.zip(c)
	case "tar":
		return s.archive(c, s.tarMembers(c), c.again)
	}
	return s.text(c)
}

// text frames the formats that are made of characters. A name's ending only
// decides between a document and an error, when the content has no structure.
func (s *scanner) text(c content) error {
	r := s.encoding.Text(c.Reader)
	peeked, cut := r.Peek(decompress.HeadSize)
	if cut = ended(c.name, 0, cut); cut != nil && len(peeked) == 0 {
		return cut
	}
	head, ext := string(peeked), path.Ext(bare(c.name))
	if frame := detectFeed(head); frame != nil {
		return frame(s, c.name, r)
	}
	unknown := func(cause error) error { return cmp.Or(cut, notUnderstood(c.name, cause)) }
	if err := refuse(head); err != nil {
		return unknown(err)
	}
	if wrapper, ok := s.spansLines(head); ok {
		return s.frames(&origin{name: c.name, format: "JSON", parse: parseJSON}, newValues(r, wrapper).next)
	}
	tabular := slices.Contains([]string{".csv", ".tsv", ".tab"}, ext)
	header := s.findHeader(head, tabular)
	l := &lines{r: r}
	switch {
	case header.known:
		return s.csv(c.name, l, header)
	case strings.TrimSpace(head) == "", hasObjectLine(head), slices.Contains([]string{".json", ".jsonl", ".ndjson"}, ext) && !isBinary(head):
		return s.frames(&origin{name: c.name, format: "JSON Lines", parse: parseJSON}, l.records)
	case isBinary(head):
		return unknown(errors.New("unknown format: it is not text from line 1 on; if it is UTF-16 without a byte-order mark, pass --encoding utf-16le or utf-16be"))
	case tabular:
		return unknown(header.unknown())
	case isSourceText(c.name, head):
		return s.frames(&origin{name: c.name, format: "text lines", kind: tokenised, read: readSourceLine}, l.records)
	case len(partners(c.name, targetSide)) > 0:
		return unknown(errors.New("it holds only keyphrases, and the source file with their documents is not beside it; put it there, or leave this file out"))
	case c.name == stdinName, slices.Contains([]string{".txt", ".text", ".md", ".abstr"}, ext):
		return s.document(c.name, r)
	case header.width() > 1 && header.regular(), header.tooWide:
		return unknown(header.unknown())
	}
	return unknown(errors.New("unknown format: not JSON, CSV with a header, Parquet, a provider's export, zip, tar or a .txt document; convert it, or leave it out"))
}

// isBinary allows text the odd control character.
func isBinary(head string) bool {
	controls := 0
	for _, c := range []byte(head) {
		if c < '\t' || '\r' < c && c < ' ' {
			controls++
		}
	}
	return controls > 2 && 20*controls > len(head)
}

// hasObjectLine says whether any line opens a JSON object, so a bad first line does not matter.
func hasObjectLine(head string) bool {
	for line := range strings.Lines(head) {
		if rest, ok := strings.CutPrefix(strings.TrimSpace(line), "{"); ok && strings.HasPrefix(strings.TrimSpace(rest), `"`) {
			return true
		}
	}
	return false
}

// unsupported are formats that people may well try, by how they start.
var unsupported = []struct{ magic, advice string }{
	{"%PDF-", "a PDF; extract its title and abstract first, with GROBID for example"},
	{"\xd0\xcf\x11\xe0", "an Office file; save it as CSV"},
	{"ARROW1", "an Arrow file; write it as Parquet or JSON Lines"},
	{"\xff\xff\xff\xff", "an Arrow stream; write it as Parquet or JSON Lines"},
	{"PARE\x15", "encrypted Parquet; write it again without encryption"},
	{"7z\xbc\xaf", "a 7z archive; unpack it first"},
	{"Rar!\x1a", "a RAR archive; unpack it first"},
	{"\x04\x22\x4d\x18", "compressed with LZ4; decompress it first"},
	{"SQLite format 3", "an SQLite database; export the table as CSV or JSON Lines"},
	{"version https://git-lfs", "a Git LFS pointer and not the data; run git lfs pull"},
	{"<?xml", "XML, but not PubMed's, JATS, OAI-PMH records or Atom; convert it to JSON Lines"},
	{"<!DOCTYPE html", "a web page, perhaps from a download that failed; get the file again"},
	{"<!doctype html", "a web page, perhaps from a download that failed; get the file again"},
	{"<html", "a web page, perhaps from a download that failed; get the file again"},
}

func refuse(head string) error {
	for _, u := range unsupported {
		if strings.HasPrefix(head, u.magic) && !hasObjectLine(head) {
			return fmt.Errorf("this is %s", u.advice)
		}
	}
	return nil
}

// seekable gives random access to c, through memory if it is compressed or inside an archive.
func (s *scanner) seekable(c content) (*io.SectionReader, error) {
	if c.file != nil {
		return io.NewSectionReader(s.meter.CountAt(c.file), 0, c.file.Size()), nil
	}
	data, err := io.ReadAll(io.LimitReader(c, maxHeld+1))
	if err != nil {
		return nil, ended(c.name, 0, err)
	}
	if len(data) > maxHeld {
		return nil, notUnderstood(c.name, fmt.Errorf("a Parquet or zip file that is compressed or in an archive is past the limit of %d MiB; unpack it first", maxHeld>>20))
	}
	return io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))), nil
}
