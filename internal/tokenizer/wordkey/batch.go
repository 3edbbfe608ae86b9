package wordkey

import (
	"encoding/binary"
	"math/bits"
)

// A Rule says where the words of plain text start. Plain text is visible ASCII
// with single spaces. Under every rule a space starts a word and takes the next
// character with it.
type Rule uint8

const (
	// ByScript also starts a word wherever letters and other characters meet.
	ByScript Rule = iota + 1
	// ByClass keeps letters, digits and signs apart, and does not count an apostrophe as plain.
	ByClass
)

// BatchSize is the most bytes, and so the most words, in a Batch.
const BatchSize = 2048

// Batch holds the first words of a text. Finding them eight bytes at a time
// spares the mispredicted branch at the end of each, and with all their keys at
// hand a table can fetch their slots side by side instead of one after another.
type Batch struct {
	Keys []Key

	text   string
	keys   [BatchSize]Key
	bounds [BatchSize + 1]uint16 // word i is from bounds[i] to bounds[i+1]
}

// Word returns the word of Keys[i].
func (b *Batch) Word(i int) string { return b.text[b.bounds[i]:b.bounds[i+1]] }

// Cut takes the words that lie wholly in the plain start of text, which end at
// end. Another Cut is of no use until the caller has passed text[stop] by other means.
func (b *Batch) Cut(text string, rule Rule) (end, stop int) {
	window := text[:min(len(text), BatchSize)]
	n, stop := b.findStarts(window, rule)
	if stop == len(text) {
		b.bounds[n] = uint16(stop)
		n++
	}
	b.text, b.Keys = text, b.keys[:max(n-1, 0)]
	keys, start := b.Keys, 0
	for i, bound := range b.bounds[1:][:len(keys)] {
		end = int(bound)
		if length := uint(end - start); length <= Exact && start+16 <= len(text) {
			word, mask := text[start:start+16], &masks[length]
			keys[i] = Key{load64(word) & mask.head, load64(word[8:])&mask.tail | uint64(length)<<56}
		} else {
			keys[i] = Of(text[start:end])
		}
		start = end
	}
	return end, stop
}

// masks keep the first bytes of sixteen, by their number.
var masks = func() (masks [Exact + 1]Key) {
	for n := range masks {
		masks[n] = Key{1<<(8*min(n, 8)) - 1, 1<<(8*max(n-8, 0)) - 1}
	}
	return masks
}()

// Below, the high bit of each byte of an integer answers a question about one byte of text.
const (
	ones  = 0x0101010101010101
	highs = 0x80 * ones
)

// within marks the bytes of w from lo to hi. It is right up to the first byte that is not ASCII.
func within(w, lo, hi uint64) uint64 { return (w + (0x80-lo)*ones) &^ (w + (0x7f-hi)*ones) }

// findStarts puts in bounds the starts of the n words that begin before stop, the first byte that is not plain.
func (b *Batch) findStarts(text string, rule Rule) (n, stop int) {
	var last classes // of the byte before the block
	for at := 0; at < len(text); at += 64 {
		var block [64]byte
		if len(text)-at >= len(block) {
			copy(block[:], text[at:at+len(block)]) // needs no call
		} else {
			copy(block[:], text[at:])
		}
		now, odd := classify(&block, rule)
		afterSpace := now.space<<1 | last.space>>63
		change := (now.letter ^ (now.letter<<1 | last.letter>>63)) | (now.digit ^ (now.digit<<1 | last.digit>>63))
		starts := now.space | change&^afterSpace
		if at == 0 {
			starts |= 1
		}
		plain := bits.TrailingZeros64(odd | now.space&afterSpace) // the padding is not plain
		for starts &= 1<<plain - 1; starts != 0; starts &= starts - 1 {
			b.bounds[n] = uint16(at + bits.TrailingZeros64(starts))
			n++
		}
		if last = now; plain < 64 {
			return n, at + plain
		}
	}
	return n, len(text)
}

// classes has a bit for each of 64 bytes.
type classes struct{ space, letter, digit uint64 }

// classify sorts 64 bytes. It is right up to the first one that is odd, which no plain text holds.
func classify(block *[64]byte, rule Rule) (c classes, odd uint64) {
	for i := 56; i >= 0; i -= 8 {
		w := binary.LittleEndian.Uint64(block[i:])
		c.space = c.space<<8 | gather(within(w, ' ', ' '))
		c.letter = c.letter<<8 | gather(within(w|0x20*ones, 'a', 'z'))
		bad := w | ^within(w, ' ', '~')
		if rule == ByClass {
			c.digit = c.digit<<8 | gather(within(w, '0', '9'))
			bad |= within(w, '\'', '\'')
		}
		odd = odd<<8 | gather(bad)
	}
	return c, odd
}

// gather makes eight bits of the high bits of eight bytes.
func gather(w uint64) uint64 { return (w & highs) * 0x0002040810204081 >> 56 }
