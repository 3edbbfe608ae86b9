package baseline

import (
	"cmp"
	"math"
	"slices"

	"paperpipe/internal/extract/document"
)

// maxTopicPhrases bounds MultipartiteRank, whose clustering is cubic in the phrases.
const maxTopicPhrases = 300

// MultipartiteRank (Boudin 2018) groups noun runs into topics, links phrases of
// different topics by their nearness, favours the first phrase of each topic,
// and ranks them by PageRank.
func MultipartiteRank(d *document.Document) []document.Phrase {
	d.Tag()
	phrases := slices.DeleteFunc(runs(d, 5, nominal), func(p document.Phrase) bool { return !plain(d, p.Spans[0]) })
	if len(phrases) > maxTopicPhrases {
		slices.SortStableFunc(phrases, func(a, b document.Phrase) int { return cmp.Compare(len(b.Spans), len(a.Spans)) })
		phrases = phrases[:maxTopicPhrases]
		slices.SortStableFunc(phrases, func(a, b document.Phrase) int { return cmp.Compare(a.First(), b.First()) })
	}
	restart := slices.Repeat([]float64{1}, len(phrases))
	for i, rank := range document.PageRank(topicEdges(phrases, topics(d, phrases)), restart) {
		phrases[i].Score = rank
	}
	return Ranked(phrases)
}

// topicEdges links phrases of different topics. The edge into a topic's first
// phrase also gains a share of the edges into the topic's other phrases.
func topicEdges(phrases []document.Phrase, topic []int) []document.Edge {
	const alpha = 1.1
	var edges []document.Edge
	weights := make([]float64, len(phrases))
	for from := range phrases {
		clear(weights)
		for to, first := range topic {
			if first == topic[from] {
				continue
			}
			weights[to] = nearness(&phrases[from], &phrases[to])
			if to != first {
				weights[first] += alpha * math.Exp(1/float64(1+phrases[first].First())) * weights[to]
			}
		}
		for to, w := range weights {
			if w > 0 {
				edges = append(edges, document.Edge{From: from, To: to, Weight: w})
			}
		}
	}
	return edges
}

// nearness sums the inverse of the gap between each pair of occurrences.
func nearness(a, b *document.Phrase) float64 {
	var sum float64
	for _, s := range a.Spans {
		for _, t := range b.Spans {
			sum += 1 / float64(1+max(0, s.From-t.To, t.From-s.To))
		}
	}
	return sum
}

// topics clusters phrases by average linkage on the stems they share. It
// returns, for each phrase, the index of the first phrase of its topic.
func topics(d *document.Document, phrases []document.Phrase) []int {
	const maxDistance = 0.74
	n := len(phrases)
	topic, size, distance := make([]int, n), make([]float64, n), jaccardDistances(d, phrases)
	for i := range topic {
		topic[i], size[i] = i, 1
	}
	for {
		a, b, least := -1, -1, maxDistance
		for i := range n {
			for j := i + 1; j < n && topic[i] == i; j++ {
				if topic[j] == j && distance[i][j] < least {
					a, b, least = i, j, distance[i][j]
				}
			}
		}
		if a < 0 {
			return topic
		}
		for i := range n {
			mean := (size[a]*distance[a][i] + size[b]*distance[b][i]) / (size[a] + size[b])
			distance[a][i], distance[i][a] = mean, mean
			if topic[i] == b {
				topic[i] = a
			}
		}
		size[a] += size[b]
	}
}

func jaccardDistances(d *document.Document, phrases []document.Phrase) [][]float64 {
	stems := make([][]document.Key, len(phrases))
	for i, p := range phrases {
		for _, t := range d.Tokens[p.Spans[0].From:p.Spans[0].To] {
			if !slices.Contains(stems[i], t.Stem) {
				stems[i] = append(stems[i], t.Stem)
			}
		}
	}
	distance := make([][]float64, len(phrases))
	for i, a := range stems {
		distance[i] = make([]float64, len(phrases))
		for j, b := range stems[:i] {
			shared := 0
			for _, stem := range a {
				if slices.Contains(b, stem) {
					shared++
				}
			}
			distance[i][j] = 1 - float64(shared)/float64(len(a)+len(b)-shared)
			distance[j][i] = distance[i][j]
		}
	}
	return distance
}
