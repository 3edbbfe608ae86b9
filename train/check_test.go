package train

import (
	"testing"

	jt "paperpipe/internal/run/jobstest"
	"paperpipe/train/internal/feed"
)

// Only a GPU trains on these, so nothing else would notice if prep came to reject them.
func TestThePapersForAGPUFillItsVocabulary(t *testing.T) {
	if testing.Short() {
		t.Skip("learns a large vocabulary")
	}
	c := checker{dir: t.TempDir()}
	jt.Must(t, c.makeCorpus(t.Context(), "random", randomPapers(gpuSize.papers, gpuSize.words, gpuSize.vocabulary), gpuSize.vocabulary))
	shards, err := feed.OpenShards(c.path("random"))
	jt.Must(t, err)
	if rows := shards.Split("train")[0].Rows; shards.Marks.Size < gpuSize.vocabulary || rows < int64(gpuSize.papers)*9/10 {
		t.Errorf("%d papers and %d tokens in the vocabulary", rows, shards.Marks.Size)
	}
}
