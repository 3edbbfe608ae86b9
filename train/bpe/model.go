package bpe

// Version changes whenever the same text would give other files.
const Version = 2

// reserved is SentencePiece's first pieces. SciBART's ids add <pad> after the
// first and <mask> at the very end.
var reserved = []string{"<unk>", "<s>", "</s>"}

// Model is a trained vocabulary.
type Model struct {
	merges [][2]string // in the order learned
	chars  []rune      // by falling count
}

// Size returns the number of ids a network needs: the pieces, <pad> and <mask>.
func (m *Model) Size() int { return m.pieces() + 2 }

func (m *Model) pieces() int { return len(reserved) + len(m.merges) + len(m.chars) }

// learned returns the pieces that follow the reserved ones, in id order.
func (m *Model) learned() []string {
	pieces := make([]string, 0, len(m.merges)+len(m.chars))
	for _, pair := range m.merges {
		pieces = append(pieces, pair[0]+pair[1])
	}
	for _, r := range m.chars {
		pieces = append(pieces, spell(r))
	}
	return pieces
}
