package stream_test

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"

	"paperpipe/internal/run"
	jt "paperpipe/internal/run/jobstest"
	"paperpipe/internal/run/stream"
	"paperpipe/paper"
	"paperpipe/sources"
	"paperpipe/stages"
	"paperpipe/stages/keyphrase"
)

// echo gives a paper its title as its one phrase, and panics on the title "poison".
type echo struct {
	workers int
	called  func(papers int)
}

func (echo) Name() string        { return "echo@1" }
func (e echo) Workers(int) int   { return e.workers }
func (echo) PreferredBatch() int { return 0 }
func (echo) Close() error        { return nil }

func (e echo) Predict(_ context.Context, b paper.Batch) (out keyphrase.Batch, _ error) {
	if e.called != nil {
		e.called(len(b.Papers))
	}
	for _, p := range b.Papers {
		if p.Title == "poison" {
			panic("no")
		}
		out.Results = append(out.Results, keyphrase.Result{Paper: p, Keyphrases: []paper.Keyphrase{{Phrase: p.Title}}})
	}
	return out, nil
}

func open(t *testing.T, model echo, limit int64) *stream.Stream {
	o := jt.Options(t, nil)
	o.Output, o.Limit = "", limit
	r, err := run.Start(t.Context(), "keyphrase", o)
	jt.Must(t, err)
	s := &stream.Stream{Run: r, Model: model, Screen: []stages.Stage{stages.Repair()}}
	t.Cleanup(s.Close)
	return s
}

func record(title string) string {
	return fmt.Sprintf(`{"id": "same", "title": %q, "abstract": "River ice raises the water level."}`+"\n", title)
}

// answers returns the phrase or the reason of each.
func answers(t *testing.T, printed string) (list []string) {
	for line := range strings.Lines(printed) {
		var a struct {
			Reason     string
			Keyphrases []string
			Line       int `json:"source_line"`
		}
		jt.Must(t, json.Unmarshal([]byte(line), &a))
		if list = append(list, a.Reason+strings.Join(a.Keyphrases, "")); a.Line != len(list) || a.Keyphrases == nil {
			t.Errorf("answer %d is %s", len(list), line)
		}
	}
	return list
}

func TestEveryLineIsAnsweredInOrder(t *testing.T) {
	var in string
	var want []string
	for i := range 100 {
		in += record(fmt.Sprint("t", i)) + "{oops\n" + `{"title": "Bare", "abstract": ""}` + "\n\n" + record("poison")
		want = append(want, fmt.Sprint("t", i), "malformed", "no_abstract", "blank_line", "model_failed")
	}
	var out strings.Builder
	result, err := open(t, echo{workers: 3}, 0).Serve(t.Context(), strings.NewReader(in), &out)
	jt.Must(t, err)
	if got := answers(t, out.String()); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	if n := result.Records; n.Read != 400 || n.Kept != 100 || len(result.Problems) != 1 {
		t.Errorf("%+v, %q", n, result.Problems)
	}
}

func TestALineIsAnsweredAtOnceAndThoseWaitingTogether(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		sizes := make(chan int)
		s := open(t, echo{workers: 1, called: func(papers int) { sizes <- papers }}, 0)
		in, send := io.Pipe()
		receive, out := io.Pipe()
		ctx, interrupt := context.WithCancel(t.Context())
		ended := make(chan error)
		go func() { _, err := s.Serve(ctx, in, out); ended <- err }()
		lines := bufio.NewScanner(receive)

		_, _ = io.WriteString(send, record("first"))
		synctest.Wait() // the model has it
		_, _ = io.WriteString(send, strings.Repeat(record("later"), 5))
		synctest.Wait()
		for _, want := range []int{1, 5} {
			if got := <-sizes; got != want {
				t.Errorf("a batch has %d papers, want %d", got, want)
			}
			for range want {
				lines.Scan()
			}
		}
		interrupt()
		if err := <-ended; !errors.Is(err, context.Canceled) {
			t.Errorf("an interrupt gives %v", err)
		}
		_ = send.Close()
	})
}

func TestTheLimitAndAFailedReadEndTheStream(t *testing.T) {
	broken := errors.New("broken")
	for limit, want := range map[int64]error{2: nil, 0: broken} {
		var out strings.Builder
		in := io.MultiReader(strings.NewReader(record("a")+record("b")), iotest.ErrReader(broken))
		_, err := open(t, echo{workers: 1}, limit).Serve(t.Context(), in, &out)
		if got := answers(t, out.String()); !errors.Is(err, want) || !slices.Equal(got, []string{"a", "b"}) {
			t.Errorf("limit %d: %q, %v", limit, got, err)
		}
	}
}

type mustNotRead struct{ *testing.T }

func (r mustNotRead) Read([]byte) (int, error) {
	r.Error("it waited for another line")
	return 0, io.EOF
}

func TestJSONLinesAreKnownByTheirFirstPaper(t *testing.T) {
	for _, head := range []string{
		record("a"), "\ufeff\r\n" + record("a"), "{oops\n", `{"title": "cut` + "\n", `{"name": {"first": "A"}}` + "\n", "oops\n" + record("a"),
		record(strings.Repeat("long ", 50_000)),
	} {
		if _, isLines := stream.Detect(io.MultiReader(strings.NewReader(head), mustNotRead{t}), sources.Options{}); !isLines {
			t.Errorf("%.40q is not taken for JSON Lines", head)
		}
	}
	var stored bytes.Buffer
	z, _ := gzip.NewWriterLevel(&stored, gzip.NoCompression)
	_, _ = io.WriteString(z, record("a")+record("b"))
	jt.Must(t, z.Close())
	for _, content := range []string{
		stored.String(), "[\n" + record("a") + "]", "{\n" + record("a")[1:], `{"page": {"items": [` + strings.TrimSpace(record("a")) + "]}}",
		"title,abstract\nIce,It melts.\n", "A title\n{\\it An} abstract.\n",
	} {
		all, isLines := stream.Detect(strings.NewReader(content), sources.Options{})
		if again, _ := io.ReadAll(all); isLines || string(again) != content {
			t.Errorf("%q: %v, %q", content, isLines, again)
		}
	}
}
