package decompress

import (
	"bufio"
	"bytes"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
	"golang.org/x/text/transform"
)

// BOM is the byte-order mark in UTF-8.
const BOM = "\ufeff"

// Text turns UTF-16 and UTF-32 into UTF-8, drops a byte-order mark, and makes
// line feeds of the carriage returns in a file that has only those. It leaves
// Windows-1252 to Mend, which can work on many records at once.
func Text(r *bufio.Reader) *bufio.Reader {
	head, _ := r.Peek(1024)
	if wide := wideEncoding(head); wide != nil {
		r = bufio.NewReaderSize(transform.NewReader(r, wide.NewDecoder()), HeadSize)
	}
	if head, _ = r.Peek(len(BOM)); string(head) == BOM {
		_, _ = r.Discard(len(BOM))
	}
	head, _ = r.Peek(HeadSize)
	// The last byte may be half of a CRLF, and a quoted cell may hold line feeds.
	returns := bytes.Count(head[:max(0, len(head)-1)], []byte("\r"))
	if returns <= bytes.Count(head, []byte("\n")) || bytes.Contains(head, []byte("\r\n")) {
		return r
	}
	return bufio.NewReaderSize(readerFunc(func(p []byte) (int, error) {
		n, err := r.Read(p)
		for i, c := range p[:n] {
			if c == '\r' {
				p[i] = '\n'
			}
		}
		return n, err
	}), HeadSize)
}

// wideEncoding goes by the byte-order mark, or else by where the zero bytes of ASCII characters fall.
func wideEncoding(head []byte) encoding.Encoding {
	has := func(mark string) bool { return bytes.HasPrefix(head, []byte(mark)) }
	var zeros [2]int
	for i, c := range head {
		if c == 0 {
			zeros[i%2]++
		}
	}
	mostly := func(parity int) bool { return 8*zeros[parity] > len(head) && zeros[parity] > 8*zeros[1-parity] }
	switch {
	case has("\xff\xfe\x00\x00"):
		return utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM)
	case has("\x00\x00\xfe\xff"):
		return utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM)
	case has("\xff\xfe"), mostly(1):
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case has("\xfe\xff"), mostly(0):
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	return nil
}

// Mend reads each byte of s that is not part of valid UTF-8 as Windows-1252.
// So a file may be in either, or be pasted together from both.
func Mend(s string) string {
	if utf8.ValidString(s) {
		return s
	}
	s, _, _ = transform.String(mender{}, s)
	return s
}

// Mended is Mend for a stream.
func Mended(r io.Reader) io.Reader { return transform.NewReader(r, mender{}) }

type mender struct{ transform.NopResetter }

func (mender) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	for read < len(src) {
		if !atEOF && !utf8.FullRune(src[read:]) {
			return written, read, transform.ErrShortSrc
		}
		r, size := utf8.DecodeRune(src[read:])
		if r == utf8.RuneError && size == 1 {
			r = charmap.Windows1252.DecodeByte(src[read])
		}
		if written+utf8.RuneLen(r) > len(dst) {
			return written, read, transform.ErrShortDst
		}
		written += utf8.EncodeRune(dst[written:], r)
		read += size
	}
	return written, read, nil
}

// Foreign says whether text is plainly in a legacy encoding other than
// Windows-1252, such as GBK or Windows-1251, where most letters are high bytes.
func Foreign(text string) bool {
	invalid := len(text) - len(strings.ToValidUTF8(text, ""))
	return invalid > 16 && 4*invalid > len(text)
}
