package ort

// #include <stdlib.h>
// void *pipeline_define_operators(const char *domain);
// void *pipeline_add_operators(void *session_options);
// void pipeline_use_form(int index);
import "C"

import (
	"errors"
	"sync"
	"unsafe"

	runtime "github.com/yalue/onnxruntime_go"
	"golang.org/x/sys/cpu"

	"paperpipe/internal/model/onnx"
)

// CanRunOwn reports whether this CPU can run the operators of the domain onnx.Own, which int8 graphs use:
//
//	Linear(x [rows, in], weights, addend?) [rows, outputs]
//
// applies weights in the form compiled.Packed, adds a row or a matrix, and applies an activation:
// 1 for ReLU, 2 for GELU, 3 for its tanh form.
//
//	Attention(q, k, v [documents, tokens, width], bias? [heads, 2*tokens-1]) [documents, tokens, width]
//
// is full attention. The bias is by a key's place less its query's.
//
//	Halve(x [rows, width]) [rows, width/2]
//
// rounds to float16, and returns two numbers in each float32, which is how the caches hold them.
//
//	CachedAttention(q [rows, width], keys, values [rows, heads, capacity, size/2], ends [rows], k?, v?, bias?)
//
// stores any k and v at each row's end and attends to the row. It returns that, keys and values,
// and the last two must be given the memory of the inputs. In both attentions a head's size is a multiple of 16.
func CanRunOwn() bool { return cpu.X86.HasAVX2 && cpu.X86.HasFMA } // every such CPU has F16C

// form is the instructions that the kernels use. A CPU that has one form has those before it, and all give the same results.
type form int

const (
	avx2 form = iota
	avx512
	avx512VNNI
)

func bestForm() form {
	switch x := &cpu.X86; {
	case !x.HasAVX512F || !x.HasAVX512BW || !x.HasAVX512DQ || !x.HasAVX512VL:
		return avx2
	case !x.HasAVX512VNNI:
		return avx512
	}
	return avx512VNNI
}

// use must not be called while a graph runs.
func (f form) use() { C.pipeline_use_form(C.int(f)) }

// defineOperators also loads a first graph with them. The runtime notes a new
// domain without a lock, so of two first graphs that load at once, one may fail.
var defineOperators = sync.OnceValue(func() error {
	bestForm().use()
	domain := C.CString(onnx.OwnDomain)
	defer C.free(unsafe.Pointer(domain))
	options, err := runtime.NewSessionOptions()
	if err != nil {
		return err
	}
	defer release(options)
	if err := errors.Join(failure(C.pipeline_define_operators(domain)), options.SetIntraOpNumThreads(1)); err != nil {
		return err
	}
	if err := failure(C.pipeline_add_operators(*handle(options))); err != nil {
		return err
	}
	var g onnx.Graph
	g.Output(g.Op(onnx.Own+"Halve", g.Input("x", onnx.Float, -1, -1)))
	first := g.Model("first")
	session, err := runtime.NewDynamicAdvancedSessionWithONNXData(first.Bytes, first.Inputs, first.Outputs, options)
	if err != nil {
		return err
	}
	return session.Destroy()
})

func addOperators(options *runtime.SessionOptions, model onnx.Model) error {
	if !model.Own || !CanRunOwn() {
		return nil
	}
	if err := defineOperators(); err != nil {
		return err
	}
	return failure(C.pipeline_add_operators(*handle(options)))
}
