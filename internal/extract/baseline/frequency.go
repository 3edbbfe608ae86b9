package baseline

import (
	"math"
	"slices"

	"paperpipe/internal/extract/document"
)

// Corpus tells how common a phrase is in a collection of papers.
type Corpus interface {
	// Papers returns the size of the collection.
	Papers() int
	// PapersWith returns how many of its papers hold the phrase.
	PapersWith(document.Key) int
}

func idf(papers, with int) float64 {
	return math.Log2(float64(papers+1) / float64(min(with, papers)+1))
}

// Counted returns the phrases of d that the extractors here may ask a Corpus about.
func Counted(d *document.Document) []document.Phrase { return nGrams(d, 3) }

// TFIDF scores a phrase by its count times its inverse document frequency.
func TFIDF(d *document.Document, c Corpus) []document.Phrase {
	return Ranked(tfidf(d, c))
}

func tfidf(d *document.Document, c Corpus) []document.Phrase {
	phrases := Counted(d)
	for i := range phrases {
		p := &phrases[i]
		p.Score = float64(len(p.Spans)) * idf(c.Papers(), c.PapersWith(p.Key))
	}
	return phrases
}

// KPMiner (El-Beltagy and Rafea 2009) is TF-IDF over phrases that come early
// and recur, with a boost for those of several words.
//
// The original wants three occurrences, which suits whole articles and leaves
// an abstract with a phrase or two. Here two will do, and phrases seen once
// follow all the others.
func KPMiner(d *document.Document, c Corpus) []document.Phrase {
	const leastCount, lastStart, alpha, maxBoost = 2, 400, 2.3, 3
	phrases := slices.DeleteFunc(nGrams(d, 5), func(p document.Phrase) bool { return p.First() > lastStart })
	var all, compound float64
	for _, p := range phrases {
		if n := float64(len(p.Spans)); n >= leastCount {
			all += n
			if p.Len() > 1 {
				compound += n
			}
		}
	}
	boost := min(maxBoost, max(1, all)/(alpha*max(1, compound)))
	rarest := idf(c.Papers(), 0)
	for i := range phrases {
		p := &phrases[i]
		weight := boost * rarest
		if p.Len() == 1 {
			weight = idf(c.Papers(), c.PapersWith(p.Key))
		}
		if len(p.Spans) >= leastCount {
			p.Score = maxBoost*rarest + float64(len(p.Spans))*weight + 1e-9*float64(p.Len()) // of equals, the whole beats its pieces
		} else {
			p.Score = weight
		}
	}
	return Ranked(phrases)
}
