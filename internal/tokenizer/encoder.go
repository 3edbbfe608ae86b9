package tokenizer

import (
	"unicode/utf8"
	"unsafe"

	"paperpipe/internal/tokenizer/wordkey"
)

// Encoder holds a word cache of about 5 MB and the scratch space of encoding.
// It serves one goroutine at a time, and is worth keeping: a warm one is
// several times faster than a new one.
type Encoder struct {
	t     *Tokenizer
	cache cache
	batch wordkey.Batch

	buffers  [][]byte // the output of each normaliser
	prefixed []byte   // a word with a space put before it
	spelled  []byte   // a word in the model's alphabet
	merger   merger
	lattice  []latticeNode
}

// NewEncoder returns an Encoder with an empty cache.
func (t *Tokenizer) NewEncoder() *Encoder {
	return &Encoder{t: t, cache: newCache(), buffers: make([][]byte, len(t.normalisers))}
}

// Append appends the ids of text to dst, without start and end marks. The
// spelling of a special token, such as "<s>", is plain text. Each byte of
// invalid UTF-8 counts as U+FFFD. It may write to all of dst's spare capacity.
func (e *Encoder) Append(dst []int32, text string) []int32 {
	return e.appendText(dst, text, false)
}

// AppendMarked is Append for text in which special tokens stand for
// themselves, as they do for Hugging Face.
func (e *Encoder) AppendMarked(dst []int32, text string) []int32 {
	return e.appendText(dst, text, true)
}

// AppendSpaced is Append for a word that follows a space. Only byte-level
// vocabularies need telling: the others add that space themselves, or ignore it.
func (e *Encoder) AppendSpaced(dst []int32, word string) []int32 {
	if e.t.pre.space == " " {
		word = " " + word
	}
	return e.Append(dst, word)
}

func (e *Encoder) appendText(dst []int32, text string, marked bool) []int32 {
	if !utf8.ValidString(text) {
		text = string([]rune(text))
	}
	for at := 0; at < len(text); {
		id, start, end := e.t.raw.find(text, at, marked)
		dst = e.appendNormalised(dst, e.normalise(text[at:start]), marked, at == 0)
		if id != none {
			dst = append(dst, id)
		}
		at = end
	}
	return dst
}

// appendNormalised encodes a stretch of text; first says that it opens the whole.
func (e *Encoder) appendNormalised(dst []int32, text string, marked, first bool) []int32 {
	for at := 0; at < len(text); {
		id, start, end := e.t.normalised.find(text, at, marked)
		dst = e.appendSplit(dst, text[at:start], e.t.pre.splitters, first && at == 0)
		if id != none {
			dst = append(dst, id)
		}
		at = end
	}
	return dst
}

// normalise returns a string that is valid until its next call.
func (e *Encoder) normalise(text string) string {
	for i, n := range e.t.normalisers {
		if text == "" {
			break
		}
		e.buffers[i] = n(e.buffers[i][:0], text)
		text = view(e.buffers[i])
	}
	return text
}

// appendSplit cuts text with each splitter in turn and encodes the parts.
func (e *Encoder) appendSplit(dst []int32, text string, splitters []splitter, first bool) []int32 {
	if len(splitters) == 0 {
		return e.appendPart(dst, text, first)
	}
	for text != "" {
		start, end := splitters[0](text)
		dst = e.appendSplit(dst, text[start:end], splitters[1:], first && start == 0)
		text, first = text[end:], false
	}
	return dst
}

// appendPart runs the last step of the pre-tokenizer, which may put a space
// before the text and cut it into words.
func (e *Encoder) appendPart(dst []int32, text string, first bool) []int32 {
	if text == "" {
		return dst
	}
	pre := &e.t.pre
	if pre.needsPrefix(text, first) {
		e.prefixed = append(append(e.prefixed[:0], ' '), text...)
		text = view(e.prefixed)
	}
	for text != "" {
		at, stop := 0, len(text)
		if pre.plain != 0 && len(text) > wordkey.Exact {
			at, stop = e.batch.Cut(text, pre.plain)
			dst = e.appendBatch(dst)
		}
		for at <= stop && at < len(text) {
			end := at + pre.wordEnd(text[at:])
			dst = e.appendWord(dst, text[at:end])
			at = end
		}
		text = text[at:]
	}
	return dst
}

// appendNewWord asks the model, for a word that the cache lacks.
func (e *Encoder) appendNewWord(dst []int32, word string) []int32 {
	if spell := e.t.pre.spell; spell != nil {
		e.spelled = spell(e.spelled[:0], word)
		word = view(e.spelled)
	}
	return e.t.model.appendWord(e, dst, word)
}

// view reads a scratch buffer as a string without copying. The string must not
// outlive the next write to the buffer.
func view(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }
