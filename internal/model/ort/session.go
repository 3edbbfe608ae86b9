//go:build cgo

package ort

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"strconv"
	"sync"

	runtime "github.com/yalue/onnxruntime_go"

	"paperpipe/internal/model/onnx"
	"paperpipe/internal/model/ortlib"
)

// Available returns an error if this build cannot run neural models.
func Available() error { return nil }

var loading sync.Mutex

// Load starts ONNX Runtime from the shared library at path. A process holds
// one runtime: after the first success, Load does nothing.
func Load(path string) error {
	loading.Lock()
	defer loading.Unlock()
	if runtime.IsInitialized() {
		return nil
	}
	// The library starts its telemetry uploader as it loads, before any call could stop it.
	if err := os.Setenv("ORT_DISABLE_TELEMETRY", "1"); err != nil {
		return err
	}
	runtime.SetSharedLibraryPath(path)
	if err := runtime.InitializeEnvironment(runtime.WithLogLevelFatal()); err != nil {
		return fmt.Errorf("%s does not load as ONNX Runtime %s or later (%w); name another library with --onnxruntime",
			path, ortlib.Version, err)
	}
	return errors.Join(runtime.DisableTelemetry(), bridge(path))
}

// Session is a loaded graph. Several goroutines may run it at once.
type Session struct {
	session *runtime.DynamicAdvancedSession
	device  Device
}

// NewSessionOn loads a model whose external data lies below folder. Each run
// works on its caller's thread, and all runs share that many helper threads.
func NewSessionOn(device Device, model onnx.Model, folder string, helpers int) (*Session, error) {
	options, err := runtime.NewSessionOptions()
	if err != nil {
		return nil, err
	}
	defer release(options)
	err = errors.Join(
		addOperators(options, model),
		options.SetIntraOpNumThreads(1+helpers),
		// The graphs are fused by hand, and some of the runtime's own fusions are slower.
		options.SetGraphOptimizationLevel(runtime.GraphOptimizationLevelEnableBasic),
		// A memory plan is kept for each set of shapes seen, and ours seldom repeat.
		options.SetMemPattern(false),
		// Errors come back from the calls; the runtime need not print them too.
		options.SetLogSeverityLevel(runtime.LoggingLevelFatal),
		options.AddSessionConfigEntry("session.model_external_initializers_file_folder_path", folder),
		// Idle helpers must soon leave the cores to those of another session.
		options.AddSessionConfigEntry("session.intra_op.spin_duration_us", "100"),
		// Half-precision weights of any size are widened once, not on every run.
		options.AddSessionConfigEntry("optimization.constant_folding_max_output_size_in_bytes", strconv.Itoa(math.MaxInt)),
	)
	if err != nil {
		return nil, err
	}
	if prefix := os.Getenv("PIPELINE_ORT_PROFILE"); prefix != "" {
		if err := options.EnableProfiling(prefix + "-" + model.Name); err != nil {
			return nil, err
		}
	}
	if device == CUDA {
		defer keepSignals()()
		if err := useCUDA(options, model.Half); err != nil {
			return nil, err
		}
	}
	session, err := runtime.NewDynamicAdvancedSessionWithONNXData(model.Bytes, model.Inputs, model.Outputs, options)
	if err != nil {
		return nil, classify(err)
	}
	return &Session{session, device}, nil
}

// Run fills outputs from inputs, both in the model's order. Cancelling ctx
// stops it after the operator at work.
func (s *Session) Run(ctx context.Context, inputs, outputs []Tensor) error {
	values := make([]runtime.Value, 0, len(inputs)+len(outputs))
	defer func() {
		for _, v := range values {
			release(v)
		}
	}()
	for _, tensors := range [][]Tensor{inputs, outputs} {
		for _, t := range tensors {
			v, err := t.value()
			if err != nil {
				return err
			}
			values = append(values, v)
		}
	}
	options, err := runtime.NewRunOptions()
	if err != nil {
		return err
	}
	defer release(options)
	defer terminateOn(ctx, options)()

	if s.device == CUDA {
		defer keepSignals()()
	}
	err = s.session.RunWithOptions(values[:len(inputs)], values[len(inputs):], options)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return classify(err)
}

// release frees an object of the runtime. That fails only for one that was freed before.
func release(object interface{ Destroy() error }) { _ = object.Destroy() }

// terminateOn ends a run when ctx is done. Once undo has returned, options is no longer in use.
func terminateOn(ctx context.Context, options *runtime.RunOptions) (undo func()) {
	done := make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
		_ = options.Terminate() // at worst the run goes on to its end
		close(done)
	})
	return func() {
		if !stop() {
			<-done
		}
	}
}

func (t Tensor) value() (runtime.Value, error) {
	switch data := t.data.(type) {
	case *Buffer:
		return data.value(t.shape)
	case []int32:
		return runtime.NewTensor(t.shape, data)
	case []int64:
		return runtime.NewTensor(t.shape, data)
	default:
		return runtime.NewTensor(t.shape, data.([]float32))
	}
}

// Close frees the session's weights.
func (s *Session) Close() error { return s.session.Destroy() }
