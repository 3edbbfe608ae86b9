package study

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"paperpipe/internal/extract"
	"paperpipe/internal/model/hub"
	"paperpipe/internal/run/progress"
	"paperpipe/internal/storage/store"
	"paperpipe/internal/storage/vfs"
	"paperpipe/sources"
	"paperpipe/stages/keyphrase"
	"paperpipe/train/internal/selection"
	"paperpipe/train/internal/study/design"
)

const digestsFile = "digests.json"

// inputs are what a study reads and does not make.
type inputs struct {
	papers  []*papers
	models  []*checkpoint
	digests *store.DigestCache
}

type papers struct {
	*design.Papers
	users   []*cell
	found   []*sources.Input
	missing error
	// identity is a digest of their content, and of how they are read.
	identity func() (string, error)
}

// checkpoint is a model that the study is given: built in, a folder, or on the hub.
type checkpoint struct {
	name     string
	at       design.Place
	users    []*cell
	weights  bool    // whether any user needs more than its shape and tokenizer
	folder   string  // where its files are, or will be; empty for a built-in one
	config   *config // nil if it has none that could be read
	missing  error
	identity func() (string, error)
}

func (j *job) papersOf(p *design.Papers) *papers {
	i := slices.IndexFunc(j.papers, func(known *papers) bool { return known.Papers == p })
	if i < 0 {
		i, j.papers = len(j.papers), append(j.papers, &papers{Papers: p})
	}
	return j.papers[i]
}

func (j *job) checkpoint(name string) *checkpoint {
	i := slices.IndexFunc(j.models, func(known *checkpoint) bool { return known.name == name })
	if i < 0 {
		i, j.models = len(j.models), append(j.models, &checkpoint{name: name})
	}
	return j.models[i]
}

// reads lists the papers that a cell depends on.
func (c *cell) reads() (all []*design.Papers) {
	if c.System.Recipe != "" {
		all = append([]*design.Papers{c.Data.Train, c.Data.Valid}, c.Data.Decontaminate...)
	} else if c.Values != nil {
		all = append(all, c.Data.Valid)
	}
	for _, t := range c.Tests {
		all = append(all, t.Papers)
	}
	for _, t := range c.Timings {
		all = append(all, t.Test.Papers)
	}
	return slices.DeleteFunc(all, func(p *design.Papers) bool { return p == nil })
}

// findInputs looks for all the papers and checkpoints, and reads little of them.
func (j *job) findInputs(ctx context.Context) {
	for _, c := range j.cells {
		for _, p := range c.reads() {
			j.papersOf(p).users = append(j.papersOf(p).users, c)
		}
		j.checkFlags(c)
		use := func(name string, weights bool) {
			if name != "" {
				m := j.checkpoint(name)
				m.users, m.weights, m.at = append(m.users, c), m.weights || weights, cmp.Or(m.at, c.System.StartsAt())
			}
		}
		if r := c.Recipe(); r == nil {
			use(c.System.Start, true)
			for _, flags := range c.flagSets() {
				use(encoderOf(c.System.Start, flags), true)
			}
		} else if c.Trials == nil {
			for _, b := range c.bases(r) {
				use(b.name, b.weights)
			}
		}
	}
	var group errgroup.Group // with no network, each look-up takes seconds to give up
	group.SetLimit(32)
	for _, p := range j.papers {
		p.identity = sync.OnceValues(func() (string, error) { return j.identify(ctx, p) })
		group.Go(func() error { p.missing = j.discover(ctx, p); return nil })
	}
	for _, m := range j.models {
		group.Go(func() error { m.missing = j.locate(ctx, m); return nil })
	}
	_ = group.Wait()
	j.checkValidation(ctx)
}

// encoderOf returns the encoder that a model runs on, if it is one of those that do.
func encoderOf(model string, flags map[string]string) string {
	if !extract.IsEmbedder(model) {
		return ""
	}
	return cmp.Or(flags["encoder"], extract.DefaultEncoder)
}

func (j *job) discover(ctx context.Context, p *papers) (err error) {
	o := sources.Options{Fields: p.Fields, Exclude: slices.DeleteFunc([]string{j.Output, j.Cells}, func(dir string) bool { return dir == "" })}
	var absent []string
	for _, path := range p.Paths {
		if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) && !vfs.IsURL(path) && !strings.ContainsAny(path, "*?[") {
			absent = append(absent, path)
		}
	}
	if len(absent) > 0 {
		return fmt.Errorf("there is no %s", strings.Join(absent, " and no "))
	}
	if p.found, err = sources.Discover(ctx, p.Paths, o); err != nil {
		return err
	}
	needsGold := slices.ContainsFunc(p.users, func(c *cell) bool {
		return !c.Pretrains() && (c.Data != nil && (c.Data.Train == p.Papers || c.Data.Valid == p.Papers) ||
			slices.ContainsFunc(c.Tests, func(t *design.TestSet) bool { return t.Papers == p.Papers }))
	})
	switch where := strings.Join(p.Paths, ", "); {
	case len(p.found) == 0:
		return fmt.Errorf("%s holds no papers", where)
	case needsGold && !slices.ContainsFunc(p.found, func(in *sources.Input) bool { return in.Labelled }):
		return fmt.Errorf("%s has no gold keyphrases; if they are under an unusual key, name that with `field: {keywords: KEY}`", where)
	}
	return nil
}

// checkValidation refuses to choose anything on a test set.
func (j *job) checkValidation(ctx context.Context) {
	files := func(p *design.Papers) (digests []string) {
		for _, known := range j.papers {
			for i := 0; known.Papers == p && i < len(known.found); i++ {
				if file := known.found[i].Files[0]; file.Size > 0 {
					if sum, err := j.digests.Digest(ctx, file); err == nil { // or else its cells will say why not
						digests = append(digests, sum)
					}
				}
			}
		}
		return digests
	}
	checked := map[*design.DataSet]bool{nil: true}
	for _, c := range j.cells {
		if checked[c.Data] {
			continue
		}
		checked[c.Data] = true
		valid := files(c.Data.Valid)
		for _, t := range j.Study.Tests {
			if len(valid) > 0 && slices.ContainsFunc(files(t.Papers), func(sum string) bool { return slices.Contains(valid, sum) }) {
				j.Problems = append(j.Problems, fmt.Sprintf("%s: %s are also %s; models are chosen on them, so keep the two apart", c.Data.Valid.At, c.Data.Valid.Role, t.Role))
			}
		}
	}
}

func (j *job) identify(ctx context.Context, p *papers) (string, error) {
	if p.missing != nil {
		return "", errPending
	}
	var sums []string
	for _, in := range p.found {
		for _, file := range in.Files {
			if file.Size > 1<<30 {
				j.log.Info("checking the content of " + vfs.Display(file.Path))
			}
			sum, err := j.digests.Digest(ctx, file)
			if sums = append(sums, sum); err != nil {
				return "", err
			}
		}
	}
	if len(p.Fields) > 0 {
		sums = append(sums, store.Fingerprint(p.Fields))
	}
	return store.Fingerprint(sums), nil
}

// locate finds a checkpoint, and stores nothing.
func (j *job) locate(ctx context.Context, m *checkpoint) error {
	// The name stands for a hub model, so that an edit of its card does not undo a week's training.
	m.identity = func() (string, error) { return m.name, nil }
	_, err := os.Stat(m.name)
	switch {
	case slices.Contains(keyphrase.Names(), m.name):
		if extract.Handles(m.name) {
			m.identity = sync.OnceValues(func() (string, error) {
				e, err := extract.Open(m.name, extract.Options{})
				if err != nil {
					return "", err
				}
				return e.Name(), nil
			})
		}
	case err == nil:
		m.identity = sync.OnceValues(func() (string, error) { return j.identifyFolder(ctx, m.name) })
		m.folder = m.name
		m.config, _ = readConfig(m.folder) // fetch says what is wrong with it
	case !hub.IsName(m.name):
		m.identity = func() (string, error) { return "", errPending }
		return errors.New("there is no such folder")
	default:
		snapshot, err := hub.Open(ctx, m.name, slog.New(slog.DiscardHandler))
		if err != nil {
			repo, _, _ := strings.Cut(m.name, "@")
			return fmt.Errorf("%w; or save the files of https://huggingface.co/%s in a folder, and name that", err, repo)
		}
		m.folder = snapshot.Folder()
		m.config, _ = parseConfig(snapshot.Config(ctx))
	}
	return nil
}

// incidental are the files of a model's folder that make no difference to its use.
var incidental = []string{store.ManifestFile, store.MetricsFile, store.ReportFile, "README.md"}

func (j *job) identifyFolder(ctx context.Context, dir string) (string, error) {
	if info, err := vfs.StatFile(dir); err == nil && !info.IsDir() { // a tokenizer may be one file
		return j.digests.Digest(ctx, info)
	}
	entries, err := os.ReadDir(dir)
	sums := map[string]string{}
	for _, e := range entries {
		info, statErr := vfs.StatFile(filepath.Join(dir, e.Name()))
		if err == nil && statErr == nil && info.Mode.IsRegular() && !slices.Contains(incidental, e.Name()) && e.Name()[0] != '.' {
			sums[e.Name()], err = j.digests.Digest(ctx, info)
		}
	}
	return store.Fingerprint(sums), err
}

func (j *job) saveDigests() error {
	if err := os.MkdirAll(j.Cells, 0o777); err != nil {
		return err
	}
	return writeFile(filepath.Join(j.Cells, digestsFile), j.digests.Encode())
}

// missingPapers words what the chosen cells lack, or with none to run, any. Even a finished cell is known only by its papers.
func (j *job) missingPapers() (lines []string) {
	for _, p := range j.papers {
		if p.missing != nil && slices.ContainsFunc(p.users, func(c *cell) bool { return c.wanted || j.NoRun }) {
			line := fmt.Sprintf("%s: %s: %v", p.At, p.Role, p.missing)
			if p.From != "" {
				line += ". Source: " + p.From
			}
			lines = append(lines, progress.Printable(line))
		}
	}
	return lines
}

func (j *job) missingModels() (lines []string) {
	for _, m := range j.neededModels() {
		if m.missing != nil {
			lines = append(lines, progress.Printable(fmt.Sprintf("%s: checkpoint %s: %v", m.at, m.name, m.missing)))
		}
	}
	return lines
}

// neededModels leaves out those of finished cells, and the bases of finished trainings.
func (j *job) neededModels() []*checkpoint {
	todo := j.todo()
	return slices.DeleteFunc(slices.Clone(j.models), func(m *checkpoint) bool {
		return !slices.ContainsFunc(m.users, func(c *cell) bool {
			return slices.Contains(todo, c) && (c.System.Recipe == "" || c.System.Recipe == selection.Recipe || !c.trained())
		})
	})
}
