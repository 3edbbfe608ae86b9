package score

import (
	"slices"
	"strings"

	"paperpipe/internal/phrase/normalise"
	"paperpipe/paper"
)

const (
	maxPredictions = 200
	peos           = "<peos>" // ends the present phrases in some target files
	angleDigit     = "<digit>"
)

// keyphrase is a gold or predicted phrase, ready to compare.
type keyphrase struct {
	text, stems string // tokens joined by spaces
	present     bool
}

// reader prepares the phrases of one document. The protocols differ only here.
type reader struct {
	protocol   Protocol
	paper      *paper.Paper
	normaliser normalise.Normaliser
	text       text
	met        [len(warnings)]int
}

func newReader(protocol Protocol, p *paper.Paper) *reader {
	r := &reader{protocol: protocol, paper: p, normaliser: normalise.For(p)}
	title := strings.TrimSpace(r.normaliser.Title(p.Title))
	body := strings.TrimSpace(r.normaliser.Body(p.Abstract))
	r.text = newText(r.mend(normalise.Lower(strings.TrimSpace(title + " " + body))))
	return r
}

// avoids is called on meeting an accident. It says whether to leave it out, and
// otherwise counts it.
func (r *reader) avoids(accident warning) bool {
	if r.protocol == Strict {
		return true
	}
	r.met[accident]++
	return false
}

func (r *reader) predictions(pieces []string) []keyphrase {
	respell := !r.angleDigitIsText(pieces)
	phrases := make([]keyphrase, 0, min(len(pieces), maxPredictions))
	for i, piece := range pieces {
		if len(phrases) == maxPredictions {
			r.met[tooMany] += len(pieces) - i
			break
		}
		if respell {
			piece = strings.ReplaceAll(piece, angleDigit, normalise.Digit)
		}
		phrases = r.add(phrases, r.tokens(piece), emptyPrediction)
	}
	return phrases
}

// angleDigitIsText says whether "<digit>" in these predictions is ordinary
// text, as it is to the authors' script. Gold files of Chan et al. spell numbers
// that way and are respelt on reading, so predictions made for them must be too.
// That cannot be the case for DeepKPG's own X.source, or beside a "[digit]".
func (r *reader) angleDigitIsText(pieces []string) bool {
	name := strings.TrimSuffix(strings.TrimSuffix(r.paper.SourceFile, ".gz"), ".zst")
	return strings.HasSuffix(name, ".source") || slices.ContainsFunc(pieces, func(piece string) bool {
		return strings.Contains(piece, normalise.Digit) || strings.Contains(piece, "[ digit ]")
	})
}

func (r *reader) gold(predicted []keyphrase) []keyphrase {
	phrases := make([]keyphrase, 0, len(r.paper.Gold))
	for _, piece := range r.paper.Gold {
		switch tokens := r.tokens(piece); {
		case tokens != "" || r.paper.Tokenised:
			phrases = r.add(phrases, tokens, emptyGold)
		case strings.TrimSpace(piece) != "":
			r.met[goldErased]++
		}
	}
	r.stemOnce(phrases, predicted)
	return phrases
}

// stemOnce finds gold that was already stemmed, and that would meet the text or
// a prediction had it not been stemmed again. A prediction that copies such a
// phrase is stemmed already too.
func (r *reader) stemOnce(gold, predicted []keyphrase) {
	spoilt := map[string]bool{}
	for _, g := range gold {
		if g.text != g.stems && !g.present &&
			(r.text.hasStems(g.text) || slices.ContainsFunc(predicted, func(k keyphrase) bool { return k.stems == g.text })) {
			spoilt[g.text] = true
		}
	}
	if len(spoilt) == 0 || !r.text.looksStemmed(gold) {
		return
	}
	for i, g := range gold {
		if spoilt[g.text] && r.avoids(stemmedTwice) {
			gold[i] = r.stemmed(g.text, g.text)
		}
	}
	for i, k := range predicted {
		if spoilt[k.text] && r.protocol == Strict {
			predicted[i] = r.stemmed(k.text, k.text)
		}
	}
}

func (r *reader) stemmed(tokens, stems string) keyphrase {
	return keyphrase{text: tokens, stems: stems, present: r.text.hasStems(stems)}
}

// tokens repairs what WordPiece did to a phrase, and normalises it.
func (r *reader) tokens(piece string) string {
	piece = strings.TrimSpace(normalise.Lower(piece))
	piece = strings.ReplaceAll(piece, " ##", "")
	piece = strings.ReplaceAll(piece, "[ digit ]", normalise.Digit)
	if piece == peos {
		return piece
	}
	return r.normaliser.Phrase(piece)
}

func (r *reader) add(phrases []keyphrase, tokens string, whenEmpty warning) []keyphrase {
	if tokens == "" && r.avoids(whenEmpty) || tokens == peos && r.avoids(peosScored) {
		return phrases
	}
	tokens = r.mend(tokens)
	return append(phrases, r.stemmed(tokens, stemTokens(tokens)))
}

// mend deals with the accidents of spelling, in a text or a phrase.
func (r *reader) mend(tokens string) string {
	if mended := strings.Join(strings.Fields(tokens), " "); mended != tokens && r.avoids(oddSpace) {
		tokens = mended
	}
	if mended := normalise.RespellDigits(tokens); mended != tokens && r.avoids(oddDigit) {
		tokens = mended
	}
	return tokens
}

// distinct keeps the first of each set of repeats. The authors' script compares
// stems joined by underscores, so it takes "a_b" for a repeat of "a b".
func (r *reader) distinct(phrases []keyphrase) []keyphrase {
	seen := make(map[string]bool, len(phrases))
	seenJoined := make(map[string]bool, len(phrases))
	return slices.DeleteFunc(phrases, func(k keyphrase) bool {
		joined := strings.ReplaceAll(k.stems, " ", "_")
		repeat := seen[k.stems] || seenJoined[joined] && !r.avoids(underscore)
		seen[k.stems], seenJoined[joined] = true, true
		return repeat
	})
}
