package decompress

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"regexp"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Encoding is the encoding of text that has no byte-order mark. The zero value is UTF-8.
type Encoding struct{ legacy encoding.Encoding }

// ParseEncoding looks up one of the WHATWG Encoding Standard's names. The empty name is UTF-8.
func ParseEncoding(name string) (Encoding, error) {
	e, err := htmlindex.Get(name)
	switch {
	case name == "", e == unicode.UTF8:
		return Encoding{}, nil
	case err != nil, e == encoding.Replacement:
		return Encoding{}, fmt.Errorf("%q is not a known encoding; names are like utf-8, utf-16le, windows-1252, iso-8859-2, macintosh, gbk and shift_jis", name)
	}
	return Encoding{e}, nil
}

// Decode returns r as UTF-8, without its byte-order mark. Bytes that do not decode
// come out as invalid UTF-8, so that a caller can reject just the record that holds them.
func (e Encoding) Decode(r io.Reader) io.Reader {
	var fallback transform.Transformer = transform.Nop
	if e.legacy != nil {
		fallback = strict{e.legacy.NewDecoder()}
	}
	return transform.NewReader(r, unicode.BOMOverride(fallback))
}

// strict makes invalid UTF-8 of the U+FFFD that a decoder writes for bytes that it does not know.
type strict struct{ transform.Transformer }

func (s strict) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	written, read, err = s.Transformer.Transform(dst, src, atEOF)
	copy(dst, bytes.ReplaceAll(dst[:written], []byte("\ufffd"), []byte("\xff\xff\xff")))
	return written, read, err
}

var xmlDeclaration = regexp.MustCompile(`^<\?xml[^>]*encoding\s*=\s*["']([\w.:-]+)`)

// Text is Decode for a file. An XML declaration outranks e, and
// in a file whose lines end in carriage returns those become line feeds.
func (e Encoding) Text(r *bufio.Reader) *bufio.Reader {
	head, _ := r.Peek(256)
	// A declaration that can be read as ASCII is not in UTF-16, whatever it says.
	if m := xmlDeclaration.FindSubmatch(head); m != nil && !strings.Contains(strings.ToLower(string(m[1])), "utf-16") {
		if declared, err := ParseEncoding(string(m[1])); err == nil {
			e = declared
		}
	}
	r = bufio.NewReaderSize(e.Decode(r), HeadSize)
	head, _ = r.Peek(HeadSize)
	// The last byte may be half of a CRLF, and a quoted cell may hold line feeds.
	returns := bytes.Count(head[:max(0, len(head)-1)], []byte("\r"))
	if returns <= bytes.Count(head, []byte("\n")) || bytes.Contains(head, []byte("\r\n")) {
		return r
	}
	return bufio.NewReaderSize(readerFunc(func(p []byte) (int, error) {
		n, err := r.Read(p)
		copy(p, bytes.ReplaceAll(p[:n], []byte("\r"), []byte("\n")))
		return n, err
	}), HeadSize)
}
