package hub

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
)

const (
	// converter is Hugging Face's own bot. A pull request by anyone else could hold other weights.
	converter       = "SFconvertbot"
	conversionTitle = "Adding `safetensors` variant of this model"
	// conversionRefs is where the cache remembers conversions, below refs.
	conversionRefs = "converted/"
	maxAnswer      = 8 << 20
)

// Conversion returns the snapshot that adds safetensors weights to this one, or nil.
// Older models have pickled weights only, and the hub offers their
// conversion as a pull request that the authors seldom merge.
func (s *Snapshot) Conversion(ctx context.Context) (*Snapshot, error) {
	converted := *s
	converted.ref = conversionRefs + s.commit
	converted.commit = converted.cachedCommit()
	if converted.commit == "" && !s.cacheOnly {
		var err error
		if converted.commit, err = s.findConversion(ctx); err != nil {
			return nil, fmt.Errorf("looking for a safetensors conversion: %w", err)
		}
	}
	if converted.commit == "" {
		return nil, nil
	}
	return &converted, nil
}

func (s *Snapshot) findConversion(ctx context.Context) (commit string, err error) {
	var open struct {
		Discussions []struct {
			Num    int
			Title  string
			Author struct{ Name string }
		}
	}
	if err := s.ask(ctx, "discussions?type=pull_request&status=open&author="+converter, &open); err != nil {
		return "", err
	}
	for _, pr := range open.Discussions {
		if pr.Author.Name != converter || pr.Title != conversionTitle {
			continue
		}
		var history []struct{ ID string } // newest first
		if err := s.ask(ctx, "commits/"+url.PathEscape(fmt.Sprint("refs/pr/", pr.Num)), &history); err != nil {
			return "", err
		}
		if len(history) > 1 && history[1].ID == s.commit && commitPattern.MatchString(history[0].ID) {
			return history[0].ID, nil
		}
	}
	return "", nil
}

// ask reads an answer of the hub's API about this model. It leaves answer
// alone if there is none to be had: mirrors often serve files only.
func (s *Snapshot) ask(ctx context.Context, query string, answer any) error {
	return s.retry(ctx, attempts, func() error {
		ctx, cancel := context.WithTimeout(ctx, s.askTimeout)
		defer cancel()
		resp, err := s.send(ctx, http.MethodGet, fmt.Sprintf("%s/api/models/%s/%s", s.endpoint, s.repo, query), 0)
		if isRefusal(err) {
			return nil
		} else if err != nil {
			return err
		}
		defer resp.Body.Close()
		return json.NewDecoder(io.LimitReader(resp.Body, maxAnswer)).Decode(answer)
	})
}
