package hub

import (
	"net/http"
	"testing"
	"time"
)

func TestRefusalsNameTheirCause(t *testing.T) {
	h := newHub(t)
	t.Setenv("HF_TOKEN", "dummy")
	for _, c := range []struct {
		status              int
		kind, message, want string
	}{
		{401, "", "Invalid credentials in Authorization header", "may have expired"},
		{401, "", "User Access Token is expired", "may have expired"},
		{401, "GatedRepo", "", "accept its terms"},
		{403, "GatedRepo", "", "accept its terms"},
		{403, "", "Access to this resource is disabled.", "is disabled"},
		{404, "RevisionNotFound", "", "no revision main"},
		{404, "EntryNotFound", "", "has no config.json"},
		{404, "RepoNotFound", "", "no such model"},
	} {
		h.Intercept(func(w http.ResponseWriter, _ *http.Request) bool {
			w.Header().Set("X-Error-Code", c.kind)
			w.Header().Set("X-Error-Message", c.message)
			w.WriteHeader(c.status)
			return true
		})
		wantFailure(t, repo, weights, c.want)
	}
}

func TestAskedWait(t *testing.T) {
	for _, c := range []struct {
		limit, after string
		want         time.Duration
	}{
		{`"resolvers";r=0;t=251`, "", 252 * time.Second},
		{`"api"; r=0; t=3`, "1", 4 * time.Second},
		{`"api";r=20;t=200`, "7", 7 * time.Second},
		{`"api";r=0;t=86400`, "", maxAskedWait},
		{"", "", 0},
	} {
		if got := askedWait(http.Header{"Ratelimit": {c.limit}, "Retry-After": {c.after}}); got != c.want {
			t.Errorf("%+v: %v", c, got)
		}
	}
}
