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
	target  *Target
	float   onnx.Type // of the activations
	err     error

	made        map[any]onnx.Value // see once
	quantised   map[onnx.Value]levels
	activations map[onnx.Value]string // the family of the function that made a value
}

func newBuilder(weights *safetensors.Checkpoint, folder string, target *Target) *builder {
	b := &builder{
		tensors: weights.Tensors, folder: folder, target: target, float: target.Float(),
		made: map[any]onnx.Value{}, quantised: map[onnx.Value]levels{}, activations: map[onnx.Value]string{},
	}
	b.Half = target.Precision == FP16
	if target.Resident {
		b.Opset = residentOpset
	}
	return b
}

// once returns what add made the first time that it was called with that key.
func (b *builder) once(key any, add func() onnx.Value) onnx.Value {
	if _, ok := b.made[key]; !ok {
		b.made[key] = add()
	}
	return b.made[key]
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

// tensor finds a tensor of the checkpoint, and reports whether it can be used.
func (b *builder) tensor(name string, dims ...int) (safetensors.Tensor, bool) {
	t, ok := b.tensors[name]
	switch {
	case !ok:
		b.fail("the weights lack tensor %q, which config.json calls for; take both files from one checkpoint", name)
	case !slices.EqualFunc(t.Shape, dims, func(have int64, want int) bool { return have == int64(want) }):
		b.fail("tensor %q has shape %v where config.json calls for %v; take both files from one checkpoint",
			name, t.Shape[:min(8, len(t.Shape))], dims)
	case floatTypes[t.DType] == 0:
		b.fail("tensor %q has type %.20q; save the model as float32, float16 or bfloat16", name, t.DType)
	default:
		return t, true
	}
	return t, false
}

// weight returns a tensor of the checkpoint in the type of the activations.
func (b *builder) weight(name string, dims ...int) onnx.Value {
	t, ok := b.tensor(name, dims...)
	if !ok {
		return ""
	}
	if b.target.Precision != FP32 {
		return b.converted(name, t, b.float)
	}
	file, err := filepath.Rel(b.folder, t.File)
	if err != nil {
		return b.fail("the shards must be on one drive: %w", err)
	}
	// Tied weights have one place in the files. The cast is done when the runtime folds constants.
	return b.once(fmt.Sprint(t), func() onnx.Value {
		kind := floatTypes[t.DType]
		return b.convert(b.external(kind, t, filepath.ToSlash(file)), kind, onnx.Float)
	})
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

// minQuantised keeps a matrix with few outputs, such as a tagger's last, in float32: it costs nothing there.
const minQuantised = 8

// project returns x times the transpose of a weight of shape [out, in], plus
// addend if there is one. Every weight matrix is applied here.
func (b *builder) project(x onnx.Value, weight string, in, out int, addend onnx.Value) onnx.Value {
	if b.target.Precision == Int8 && out >= minQuantised {
		return b.projectInt8(x, weight, in, out, addend)
	}
	return b.OpWith("Gemm", []onnx.Attr{onnx.IntAttr("transB", 1)}, x, b.weight(weight, out, in), addend)
}

// expand is project and then an activation function.
func (b *builder) expand(x onnx.Value, weight string, in, out int, bias onnx.Value, activation string) onnx.Value {
	if number, ok := ownActivations[activation]; ok && b.target.Own {
		return b.ownLinear(x, weight, in, out, bias, number)
	}
	return b.activate(b.project(x, weight, in, out, bias), activation)
}

// activated is linear and then an activation function.
func (b *builder) activated(x onnx.Value, name string, in, out int, activation string) onnx.Value {
	return b.expand(x, name+".weight", in, out, b.weight(name+".bias", out), activation)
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

// rmsNorm takes float32 in any precision.
func (b *builder) rmsNorm(x onnx.Value, name string, width int, epsilon float32) onnx.Value {
	op := "RMSNormalization"
	if b.target.Resident {
		op = "SimplifiedLayerNormalization"
	}
	return b.narrow(b.inFloat32(func() onnx.Value {
		return b.OpWith(op, []onnx.Attr{onnx.FloatAttr("epsilon", epsilon)}, x, b.weight(name+".weight", width))
	}))
}

// scaled returns x times a number.
func (b *builder) scaled(x onnx.Value, by float64) onnx.Value {
	return b.Op("Mul", x, b.narrow(b.Float(float32(by))))
}

// halves splits x into its first rows and as many last ones.
func (b *builder) halves(x onnx.Value) []onnx.Value {
	if b.target.Resident {
		return b.Node("Split", nil, 2, x)
	}
	return b.Node("Split", []onnx.Attr{onnx.IntAttr("num_outputs", 2)}, 2, x)
}

// activate applies an activation function, named as transformers names it.
func (b *builder) activate(x onnx.Value, name string) onnx.Value {
	gelu := func(resident string, attrs ...onnx.Attr) onnx.Value {
		if b.target.Resident {
			return b.Op(onnx.Contrib+resident, x)
		}
		return b.OpWith("Gelu", attrs, x)
	}
	var y onnx.Value
	switch name {
	case "relu":
		y = b.Op("Relu", x)
	case "gelu", "gelu_python":
		y, name = gelu("Gelu"), "gelu"
	case "gelu_new", "gelu_fast", "gelu_pytorch_tanh":
		y, name = gelu("FastGelu", onnx.StringAttr("approximate", "tanh")), "gelu"
	case "silu", "swish":
		y = b.Op("Mul", x, b.Op("Sigmoid", x))
	default:
		return b.fail("config.json: activation %.40q is not supported; relu, gelu, gelu_new and silu are", name)
	}
	b.activations[y] = name
	return y
}
