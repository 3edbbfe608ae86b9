package bank

import (
	"paperpipe/internal/extract/boost"
	"paperpipe/internal/extract/document"
)

// A stored bank knows features by their place in a row, so a change to them needs a new FormatVersion.
// They are on scales that suit a linear model as well as trees.
const features = 39

// describe returns a row for each phrase, in memory that the next call reuses.
func (s *search) describe(phrases []int32) boost.Rows {
	row := s.rows[:0]
	for _, phrase := range phrases {
		row = s.record(row, phrase)
		row = s.support(row, phrase)
		row = s.wording(row, phrase)
		row = s.closeness(row, &s.Bank.phrases[phrase])
	}
	s.rows = row
	return boost.Rows{Width: features, Values: row}
}

// record says how the training papers used the phrase, and how this one does.
func (s *search) record(row []float32, phrase int32) []float32 {
	listed, inText, hits := s.counts(phrase)
	m := s.reading.phrases[phrase]
	return append(row,
		log(listed), log(1+listed-hits), log(1+inText), log((hits+0.1)/(inText+2)), (listed-hits+0.5)/(listed+1),
		log(1+float32(m.count)), float32(m.inTitle), log(1+float32(m.first)), log(1+float32(len(s.doc.Tokens))),
	)
}

// support says how like this paper are those that list the phrase.
func (s *search) support(row []float32, phrase int32) []float32 {
	const floor = 1e-3
	var sum, squares, share, first, second, nearest float32
	for _, paper := range s.Bank.phrases[phrase].papers {
		l := s.likeness[paper]
		sum, squares, share = sum+l.cosine, squares+l.cosine*l.cosine, share+l.share
		first, second = max(first, l.cosine), max(second, min(first, l.cosine))
	}
	if len(s.nearest) > 0 {
		nearest = s.likeness[s.nearest[0]].cosine
	}
	e := &s.evidence[phrase]
	listed := s.listedByOthers(phrase)
	return append(row,
		log(floor+e.votes), log(1+e.voters), e.voters/(listed+2), e.bestVoter, log(floor+e.company), log(floor+e.best),
		log(floor+sum/(listed+1)), log(floor+squares), log(floor/10+share), first, second, nearest,
	)
}

// wording says what the text and its neighbours make of the phrase's words.
func (s *search) wording(row []float32, phrase int32) []float32 {
	e := &s.Bank.phrases[phrase]
	var inTitle, weight, mostWeight, missingRarity, votes float32
	leastCount, leastVotes, leastMissingVotes := float32(99), float32(1), float32(1)
	for _, word := range e.words {
		m, vote := s.words[word], s.wordVotes[word]
		inTitle, weight, mostWeight = inTitle+float32(m.inTitle), weight+s.weightOf[word], max(mostWeight, s.weightOf[word])
		leastCount, votes, leastVotes = min(leastCount, float32(m.count)), votes+vote, min(leastVotes, vote)
		if m.count == 0 {
			missingRarity, leastMissingVotes = missingRarity+s.rarity(s.papersWith(word)), min(leastMissingVotes, vote)
		}
	}
	n, cover := max(1, float32(len(e.words))), s.cover(phrase)
	first, last := s.words[e.stems[0]], s.words[e.stems[len(e.stems)-1]]
	return append(row,
		float32(len(e.stems)), cover, flag(cover == 1), inTitle/n, weight/n, mostWeight, log(1+leastCount), missingRarity,
		log(1+float32(first.count)), log(1+float32(last.count)), votes/n, log(0.01+leastVotes), leastMissingVotes,
	)
}

// closeness says how near the text comes to the phrase: "routing in networks" for "network routing".
func (s *search) closeness(row []float32, e *entry) []float32 {
	const far, looked = 40, 600
	var pairs, nearby float32
	window := far
	if len(e.words) > 1 {
		tokens := s.doc.Tokens[:min(len(s.doc.Tokens), looked)]
		var lastAt [maxWords]int // counted from 1
		for i := range tokens {
			for w, word := range e.words {
				if tokens[i].Stem != word {
					continue
				}
				lastAt[w] = i + 1
				pairs += flag(w > 0 && i > 0 && lastAt[w-1] == i)
				earliest := i + 1
				for _, at := range lastAt[:len(e.words)] {
					earliest = min(earliest, at)
				}
				if gaps := i + 2 - earliest - len(e.words); earliest > 0 {
					window, nearby = min(window, max(gaps, 0)), nearby+flag(gaps < 4)
				}
			}
		}
	}
	shortened := e.short != 0 && s.words[e.short].count > 0
	return append(row, log(1+float32(window)), log(1+nearby), log(1+pairs), flag(shortened), flag(s.acronyms[e.key]))
}

// findAcronyms notes the initials of the text's likeliest phrases.
func (s *search) findAcronyms() {
	s.acronyms = make(map[document.Key]bool)
	for _, phrase := range s.present {
		if short := s.Bank.phrases[phrase].short; short != 0 {
			s.acronyms[short] = true
		}
	}
}
