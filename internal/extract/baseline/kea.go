package baseline

import (
	"math"

	"paperpipe/internal/extract/document"
)

// keaModel is a multinomial naive Bayes classifier of two features, as the
// log-odds of a keyphrase: the prior, and the gain from each unit of a feature.
type keaModel struct{ prior, tfidf, position float64 }

// kea was fitted to 1,000 KP20k training papers. TestKeaIsFittedToKP20k does so again.
var kea = keaModel{prior: -3.48, tfidf: 0.634, position: -0.48}

// Kea (Witten et al. 1999) gives the naive Bayes probability that a phrase is
// a keyphrase, from its TF-IDF and the place where it first occurs.
func Kea(d *document.Document, c Corpus) []document.Phrase {
	phrases := tfidf(d, c)
	for i, f := range keaFeatures(phrases) {
		phrases[i].Score = 1 / (1 + math.Exp(-kea.prior-kea.tfidf*f[0]-kea.position*f[1]))
	}
	document.SortByScore(phrases)
	return phrases
}

// keaFeatures returns each phrase's score and first position, scaled from 0 to 1 within the document.
func keaFeatures(phrases []document.Phrase) [][2]float64 {
	features := make([][2]float64, len(phrases))
	for i, p := range phrases {
		features[i] = [2]float64{p.Score, float64(p.First())}
	}
	for k := range 2 {
		low, high := math.Inf(1), math.Inf(-1)
		for _, f := range features {
			low, high = min(low, f[k]), max(high, f[k])
		}
		for i := range features {
			features[i][k] = (features[i][k] - low) / max(high-low, 1e-9)
		}
	}
	return features
}
