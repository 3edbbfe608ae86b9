package network

import (
	"fmt"
	"path/filepath"
	"slices"

	"paperpipe/internal/model/onnx"
	"paperpipe/internal/model/safetensors"
)

// builder adds layers to a graph. It keeps its first error for the end, so
// that an architecture reads like its formulas.
type builder struct {
	onnx.Graph
	tensors map[string]safetensors.Tensor
	folder  string
	loaded  map[string]onnx.Value // by place in the files, which tied weights share
	err     error
}

func newBuilder(weights *safetensors.Checkpoint, folder string) *builder {
	return &builder{tensors: weights.Tensors, folder: folder, loaded: map[string]onnx.Value{}}
}

// commonFolder returns the deepest folder that holds all the files. ONNX
// Runtime reads external data only from below one folder.
func commonFolder(files []string) string {
	folder := filepath.Dir(files[0])
	for _, file := range files[1:] {
		for !contains(folder, file) && folder != filepath.Dir(folder) {
			folder = filepath.Dir(folder)
		}
	}
	return folder
}

func contains(folder, file string) bool {
	rel, err := filepath.Rel(folder, file)
	return err == nil && filepath.IsLocal(rel)
}

func (b *builder) fail(format string, args ...any) onnx.Value {
	if b.err == nil {
		b.err = fmt.Errorf(format, args...)
	}
	return ""
}

func (b *builder) has(name string) bool {
	_, ok := b.tensors[name]
	return ok
}

// anyOf returns the first of the names that the checkpoint has, else the
// first. Tied weights are saved under just one of their names.
func (b *builder) anyOf(names ...string) string {
	return names[max(0, slices.IndexFunc(names, b.has))]
}

var floatTypes = map[string]onnx.Type{"F32": onnx.Float, "F16": onnx.Float16, "BF16": onnx.BFloat16}

// weight returns a tensor of the checkpoint as float32.
func (b *builder) weight(name string, dims ...int) onnx.Value {
	t, ok := b.tensors[name]
	if !ok {
		return b.fail("the weights lack tensor %q, which config.json calls for; take both files from one checkpoint", name)
	}
	if !slices.EqualFunc(t.Shape, dims, func(have int64, want int) bool { return have == int64(want) }) {
		return b.fail("tensor %q has shape %v where config.json calls for %v; take both files from one checkpoint",
			name, t.Shape[:min(8, len(t.Shape))], dims)
	}
	place := fmt.Sprint(t)
	if v, ok := b.loaded[place]; ok {
		return v
	}
	kind, ok := floatTypes[t.DType]
	if !ok {
		return b.fail("tensor %q has type %.20q; save the model as float32, float16 or bfloat16", name, t.DType)
	}
	file, err := filepath.Rel(b.folder, t.File)
	if err != nil {
		return b.fail("the shards must be on one drive: %w", err)
	}
	v := b.external(kind, t, filepath.ToSlash(file))
	if kind != onnx.Float {
		v = b.cast(v, onnx.Float) // done once, when the runtime folds constants
	}
	b.loaded[place] = v
	return v
}

// external returns a tensor that lies in a file. One that PyTorch saved as a
// view is put in order, once, when the runtime folds constants.
func (b *builder) external(kind onnx.Type, t safetensors.Tensor, file string) onnx.Value {
	switch {
	case t.Strides == nil:
		return b.External(kind, t.Shape, file, t.Offset, t.Size)
	case len(t.Shape) == 2 && t.Strides[0] == 1 && t.Strides[1] == t.Shape[0]: // as in checkpoints converted from TensorFlow
		return b.Op("Transpose", b.cast(b.External(kind, []int64{t.Shape[1], t.Shape[0]}, file, t.Offset, t.Size), onnx.Float))
	}
	index, elements := b.Int(0), int64(1)
	for axis, n := range t.Shape {
		along := b.Op("Mul", b.count(b.Ints(n)), b.Int(t.Strides[axis]))
		index = b.Op("Add", b.Op("Unsqueeze", index, b.Ints(-1)), along)
		elements += (n - 1) * t.Strides[axis]
	}
	return b.Op("Gather", b.External(kind, []int64{elements}, file, t.Offset, t.Size), index)
}

func (b *builder) cast(x onnx.Value, to onnx.Type) onnx.Value {
	return b.OpWith("Cast", []onnx.Attr{onnx.IntAttr("to", int64(to))}, x)
}

func (b *builder) reshape(x onnx.Value, shape ...int64) onnx.Value {
	return b.Op("Reshape", x, b.Ints(shape...))
}

// count returns 0, 1, ... up to but not including n, an int64 vector of one element.
func (b *builder) count(n onnx.Value) onnx.Value {
	return b.Op("Range", b.Int(0), b.Op("Squeeze", n), b.Int(1))
}

// project returns x times the transpose of a weight of shape [out, in], plus
// addend if there is one. Every weight matrix is applied here.
func (b *builder) project(x onnx.Value, weight string, in, out int, addend onnx.Value) onnx.Value {
	return b.OpWith("Gemm", []onnx.Attr{onnx.IntAttr("transB", 1)}, x, b.weight(weight, out, in), addend)
}

// linear applies a torch.nn.Linear that has a bias.
func (b *builder) linear(x onnx.Value, name string, in, out int) onnx.Value {
	return b.project(x, name+".weight", in, out, b.weight(name+".bias", out))
}

// layerNorm also knows the names that the first BERT checkpoints gave its weights.
func (b *builder) layerNorm(x onnx.Value, name string, width int, epsilon float32) onnx.Value {
	return b.OpWith("LayerNormalization", []onnx.Attr{onnx.FloatAttr("epsilon", epsilon)},
		x, b.weight(b.anyOf(name+".weight", name+".gamma"), width), b.weight(b.anyOf(name+".bias", name+".beta"), width))
}

func (b *builder) rmsNorm(x onnx.Value, name string, width int, epsilon float32) onnx.Value {
	return b.OpWith("RMSNormalization", []onnx.Attr{onnx.FloatAttr("epsilon", epsilon)}, x, b.weight(name+".weight", width))
}

// activate applies an activation function, named as transformers names it.
func (b *builder) activate(x onnx.Value, name string) onnx.Value {
	switch name {
	case "relu":
		return b.Op("Relu", x)
	case "gelu", "gelu_python":
		return b.Op("Gelu", x)
	case "gelu_new", "gelu_fast", "gelu_pytorch_tanh":
		return b.OpWith("Gelu", []onnx.Attr{onnx.StringAttr("approximate", "tanh")}, x)
	case "silu", "swish":
		return b.Op("Mul", x, b.Op("Sigmoid", x))
	}
	return b.fail("config.json: activation %.40q is not supported; relu, gelu, gelu_new and silu are", name)
}
