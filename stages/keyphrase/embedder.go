package keyphrase

import (
	"context"

	"paperpipe/internal/extract"
	"paperpipe/internal/extract/ranker"
	"paperpipe/paper"
)

type embedder struct{ *extract.Embedder }

func (e embedder) name() string      { return e.Name() }
func (e embedder) defaults() cutOff  { return cutOff{topK: ranker.TopK} }
func (e embedder) workers(int) int   { return 2 } // one reads a paper while the encoder's threads work on the other's
func (e embedder) englishOnly() bool { return true }
func (e embedder) close()            { _ = e.Close() }

func (e embedder) predict(ctx context.Context, papers []paper.Paper) (predictions []prediction, err error) {
	predictions = make([]prediction, len(papers))
	for i := 0; i < len(papers) && err == nil; i++ {
		predictions[i].candidates, predictions[i].inputCut, err = e.Extract(ctx, &papers[i])
	}
	return predictions, err
}
