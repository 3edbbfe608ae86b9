package bpe

import (
	"math"

	"google.golang.org/protobuf/encoding/protowire"
)

// The kinds of piece and of model, as SentencePiece numbers them.
const (
	pieceNormal  = 1
	pieceUnknown = 2
	pieceControl = 3
	modelBPE     = 2
)

// SentencePiece returns the content of sentencepiece.bpe.model. Its ids other
// than <unk> are one less than the network's.
func (m *Model) SentencePiece() []byte {
	var file message
	piece := func(text string, score float32, kind uint64) {
		file = file.bytes(1, message{}.bytes(1, []byte(text)).float(2, score).number(3, kind))
	}
	piece(reserved[0], 0, pieceUnknown)
	for _, text := range reserved[1:] {
		piece(text, 0, pieceControl)
	}
	for rank, text := range m.learned() {
		piece(text, float32(-rank), pieceNormal)
	}
	// The trainer's type, size and character coverage.
	file = file.bytes(2, message{}.number(3, modelBPE).number(4, uint64(m.pieces())).float(10, 1))
	// The normaliser's name and its empty character map.
	return file.bytes(3, message{}.bytes(1, []byte("identity")).bytes(2, nil))
}

// message is a protocol buffer; each method appends a field.
type message []byte

func (m message) bytes(field protowire.Number, value []byte) message {
	return protowire.AppendBytes(protowire.AppendTag(m, field, protowire.BytesType), value)
}

func (m message) number(field protowire.Number, value uint64) message {
	return protowire.AppendVarint(protowire.AppendTag(m, field, protowire.VarintType), value)
}

func (m message) float(field protowire.Number, value float32) message {
	return protowire.AppendFixed32(protowire.AppendTag(m, field, protowire.Fixed32Type), math.Float32bits(value))
}
