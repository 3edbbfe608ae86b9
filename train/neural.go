package train

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"paperpipe/internal/run"
	"paperpipe/internal/run/metrics"
	"paperpipe/internal/run/progress"
	"paperpipe/internal/storage/cache"
	"paperpipe/internal/storage/store"
	"paperpipe/sinks/report"
	"paperpipe/train/internal/feed"
	"paperpipe/train/internal/trainer"
)

const (
	// workDir holds what a training needs until it is published.
	workDir = "_work/train"
	logsDir = "logs"
	// A line with the loss is logged this often.
	logEvery = 30 * time.Second
)

// neural is one run of a neural recipe. Each phase fills in what the next needs.
type neural struct {
	*run.Run
	o      Options
	recipe *trainer.Recipe
	root   string // the output's absolute path
	python string

	bases    [2]base // the encoder's or only one, and the decoder's
	shards   *feed.Shards
	ownsData bool // the shards were made here, of raw input
	job      trainer.Job
	settings map[string]any // all that the weights depend on
	forced   bool           // the checkpoint is still one of other settings
}

// outcome is what a rerun needs to know of a finished training.
type outcome struct {
	Learning *metrics.Learning `json:"learning"`
	Scoring  metrics.Scoring   `json:"scoring"`
}

func runNeural(ctx context.Context, o Options) (*report.Result, error) {
	recipe, err := o.Resolve()
	if err == nil {
		err = o.check(recipe)
	}
	if err != nil {
		return nil, run.UsageError{Err: err}
	}
	n := &neural{o: o, recipe: recipe}
	if err := n.findShards(); err != nil {
		return nil, err
	}
	common := o.Options
	if n.shards != nil || slices.Contains(o.Inputs, "-") {
		common.Inputs = nil // only examples may read standard input
	}
	if o.NodeRank > 0 { // node 0 alone writes the output, which all may see at one path
		if common.Output, err = cache.Dir("nodes", store.Fingerprint([]any{o.Output, o.NodeRank})[:16]); err != nil {
			return nil, err
		}
	}
	if n.Run, err = run.Start(ctx, "train", common); err != nil {
		return nil, err
	}
	defer n.Close()
	if n.root, err = filepath.Abs(n.Output); err != nil {
		return nil, err
	}
	for _, step := range []func(context.Context) error{n.fetchBases, n.makeExamples, n.checkTokenizers, n.checkRoom, n.findPython, n.identify} {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	if o.NodeRank > 0 {
		if n.Metrics.Learning, err = n.train(ctx); err != nil {
			return nil, err
		}
		return &report.Result{Metrics: n.Metrics}, os.RemoveAll(n.work())
	}
	return n.publish(ctx)
}

func (o Options) check(r *trainer.Recipe) error {
	_, _, notAddress := net.SplitHostPort(o.Rendezvous)
	switch {
	case strings.Contains(o.Output, "://"):
		return errors.New("--output must be a folder: a neural model is not trained into a bucket")
	case o.NodeRank >= o.Nodes:
		return fmt.Errorf("--node-rank counts from 0, so it must be below --nodes (%d)", o.Nodes)
	case (o.Nodes > 1) != (o.Rendezvous != ""):
		return errors.New("--nodes and --rendezvous go together")
	case r.Batch < o.Nodes*o.Processes:
		return fmt.Errorf("a batch of %d rows cannot be shared by %d processes", r.Batch, o.Nodes*o.Processes)
	case o.Restart && o.ForceResume:
		return errors.New("give --restart or --force-resume, not both")
	case o.Rendezvous == "" || strings.HasPrefix(o.Rendezvous, "file://"):
		return nil
	case notAddress != nil:
		return errors.New("--rendezvous must be node 0's HOST:PORT, or file:// and a new file that all nodes see")
	}
	return nil
}

func (n *neural) findPython(ctx context.Context) (err error) {
	n.python, err = trainer.Python(ctx, n.o.Python, n.o.Device, n.Log)
	return run.Named(err)
}

func (n *neural) work(elem ...string) string {
	return filepath.Join(n.root, filepath.FromSlash(workDir), filepath.Join(elem...))
}

// publish trains unless that is done, and makes the model the folder's content.
func (n *neural) publish(ctx context.Context) (*report.Result, error) {
	key := store.Key{"the settings": store.Fingerprint(n.settings)}
	result, files, err := store.Do(n.Store, "training", key, func(t *store.Task) (result outcome, err error) {
		if result.Learning, err = n.train(ctx); err != nil {
			return result, err
		}
		return result, n.finishFolder(ctx, t, &result)
	})
	if err != nil {
		return nil, err
	}
	n.Metrics.Learning, n.Metrics.Scoring = result.Learning, result.Scoring
	change := n.Store.Replace(files)
	change.Settings, change.Inputs = n.settings, n.shards.Manifest.Inputs
	summary, err := n.Finish(change)
	if err != nil {
		return nil, err
	}
	return summary, os.RemoveAll(n.work())
}

func (n *neural) train(ctx context.Context) (learning *metrics.Learning, err error) {
	if err := n.Phase("index", 0, func(*progress.Meter) error { return n.plan(ctx) }); err != nil {
		return nil, err
	}
	scratch := n.work("run")
	err = errors.Join(os.RemoveAll(scratch), os.RemoveAll(n.job.Export))
	for _, dir := range []string{scratch, n.job.Export, n.job.Checkpoints, n.job.Logs} {
		err = errors.Join(err, os.MkdirAll(dir, 0o777))
	}
	if err != nil {
		return nil, err
	}
	err = n.Phase("train", n.job.Steps, func(meter *progress.Meter) error {
		defer context.AfterFunc(ctx, func() { n.Log.Info("stopping after this step, with a checkpoint; a second signal stops at once") })()
		learning, err = n.job.Run(ctx, n.python, scratch, n.o.session, n.follow(meter))
		return err
	})
	if err == nil {
		learning.Recipe = n.recipe.Name
	}
	return learning, err
}

// follow returns a function that shows the trainer's events.
func (n *neural) follow(meter *progress.Meter) func(trainer.Event) {
	var sum, count float64
	logged := time.Now()
	return func(e trainer.Event) {
		if n.o.watch != nil {
			n.o.watch(n.job, e)
		}
		switch e.Event {
		case "warning":
			n.Log.Warn(e.Warning)
		case "start":
			meter.Reuse(e.Step)
			n.Log.Info("training", "on", e.Device, "parameters", e.Parameters, "from_step", e.Step, "steps", n.job.Steps, "tensorboard", n.job.Logs)
		case "step":
			meter.Add(1, n.recipe.Batch)
			if sum, count = sum+e.Loss, count+1; time.Since(logged) >= logEvery {
				n.Log.Info("trained", "step", e.Step, "loss", fmt.Sprintf("%.4f", sum/count))
				sum, count, logged = 0, 0, time.Now()
			}
		case "saved":
			if n.forced {
				n.forced = n.start(false) != nil // until this succeeds, a resume needs --force-resume again
			}
		case "valid":
			n.Log.Info("validated", "step", e.Step, "loss", fmt.Sprintf("%.4f", e.Loss))
		}
	}
}
