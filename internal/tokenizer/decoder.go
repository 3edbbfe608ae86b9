package tokenizer

import "strings"

// A decoder joins tokens into text. It may change the slice.
type decoder func(tokens []string) string

func newDecoder(s *step) (decoder, error) {
	if s == nil {
		return func(tokens []string) string { return strings.Join(tokens, " ") }, nil
	}
	switch s.Type {
	case "ByteLevel":
		return decodeBytes, nil
	case "Metaspace":
		prefix, err := metaspacePrefix(s)
		return metaspaceDecoder(prefix != prefixNever), err
	case "WordPiece":
		return wordPieceDecoder(s.Prefix, s.Cleanup), nil
	default:
		return nil, unsupported("decoder", s.Type)
	}
}

func metaspaceDecoder(prefixed bool) decoder {
	return func(tokens []string) string {
		if prefixed && len(tokens) > 0 {
			tokens[0] = strings.ReplaceAll(tokens[0], metaspace, "")
		}
		return strings.ReplaceAll(strings.Join(tokens, ""), metaspace, " ")
	}
}

// wordPieceCleanup lists, in order, what Hugging Face replaces in each token.
var wordPieceCleanup = [][2]string{
	{" .", "."}, {" ?", "?"}, {" !", "!"}, {" ,", ","}, {" ' ", "'"}, {" n't", "n't"},
	{" 'm", "'m"}, {" do not", " don't"}, {" 's", "'s"}, {" 've", "'ve"}, {" 're", "'re"},
}

func wordPieceDecoder(prefix string, cleanup bool) decoder {
	return func(tokens []string) string {
		for i, token := range tokens {
			if i > 0 {
				var continues bool
				if token, continues = strings.CutPrefix(token, prefix); !continues {
					token = " " + token
				}
			}
			if cleanup {
				for _, pair := range wordPieceCleanup {
					token = strings.ReplaceAll(token, pair[0], pair[1])
				}
			}
			tokens[i] = token
		}
		return strings.Join(tokens, "")
	}
}
