// Package onnx writes ONNX models. It covers the little of onnx.proto that
// an inference graph needs, so no generated code has to be kept.
package onnx

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Type is the element type of a tensor, numbered as in onnx.proto.
type Type int64

// The element types in use.
const (
	Float    Type = 1
	Uint8    Type = 2
	Int8     Type = 3
	Int32    Type = 6
	Int64    Type = 7
	Float16  Type = 10
	BFloat16 Type = 16
)

// Contrib prefixes the name of one of ONNX Runtime's own operators.
const Contrib = contribDomain + "."

// Own prefixes the name of one of package ort's operators, which are of the domain OwnDomain.
const (
	Own       = OwnDomain + "."
	OwnDomain = "pipeline"
)

const (
	contribDomain = "com.microsoft"
	irVersion     = 11
	opset         = 23
)

// Value names a tensor in a graph. The zero Value leaves out an optional input.
type Value string

// Model is a serialised graph, with its inputs and outputs in order of declaration.
type Model struct {
	Name            string
	Bytes           []byte
	Half            bool // it computes in float16, so it has no need of exact float32 products
	Own             bool // it has operators of OwnDomain
	Inputs, Outputs []string
}

// Graph collects nodes in the order they run. The zero Graph is empty.
type Graph struct {
	Opset           int64 // the version of ONNX's operators; 0 for the newest in use
	Half            bool  // see Model
	body            message
	inputs, outputs []string
	values          int
	own             bool
}

func (g *Graph) fresh(kind string) Value {
	g.values++
	return Value(kind + "_" + strconv.Itoa(g.values))
}

// Input declares an input. A dimension of -1 may differ from run to run.
func (g *Graph) Input(name string, t Type, shape ...int64) Value {
	var dims message
	for _, n := range shape {
		var dim message
		if n >= 0 {
			dim = dim.int(dimValue, n)
		}
		dims = dims.bytes(shapeDim, dim)
	}
	g.body = g.body.bytes(graphInput, valueInfo(name, message{}.int(tensorTypeElem, int64(t)).bytes(tensorTypeShape, dims)))
	g.inputs = append(g.inputs, name)
	return Value(name)
}

// Output declares v as the next output, of floats.
func (g *Graph) Output(v Value) { g.OutputOf(Float, v) }

// OutputOf declares v as the next output.
func (g *Graph) OutputOf(t Type, v Value) {
	g.body = g.body.bytes(graphOutput, valueInfo(string(v), message{}.int(tensorTypeElem, int64(t))))
	g.outputs = append(g.outputs, string(v))
}

func valueInfo(name string, tensorType message) message {
	return message{}.string(valueName, name).bytes(valueType, message{}.bytes(typeTensor, tensorType))
}

// Op adds a node that has one output and no attributes.
func (g *Graph) Op(op string, inputs ...Value) Value {
	return g.OpWith(op, nil, inputs...)
}

// OpWith adds a node that has one output.
func (g *Graph) OpWith(op string, attrs []Attr, inputs ...Value) Value {
	return g.Node(op, attrs, 1, inputs...)[0]
}

// Node adds a node and returns its outputs.
func (g *Graph) Node(op string, attrs []Attr, outputs int, inputs ...Value) []Value {
	var node message
	if dot := strings.LastIndexByte(op, '.'); dot >= 0 {
		g.own = g.own || op[:dot] == OwnDomain
		node, op = node.string(nodeDomain, op[:dot]), op[dot+1:]
	}
	for _, in := range inputs {
		node = node.string(nodeInput, string(in))
	}
	results := make([]Value, outputs)
	for i := range results {
		results[i] = g.fresh(op)
		node = node.string(nodeOutput, string(results[i]))
	}
	for _, a := range attrs {
		node = node.bytes(nodeAttribute, a)
	}
	g.body = g.body.bytes(graphNode, node.string(nodeName, string(results[0])).string(nodeOpType, op))
	return results
}

// Ints adds a constant vector.
func (g *Graph) Ints(values ...int64) Value {
	var raw []byte
	for _, v := range values {
		raw = binary.LittleEndian.AppendUint64(raw, uint64(v))
	}
	return g.constant(Int64, []int64{int64(len(values))}, message{}.bytes(tensorRaw, raw))
}

// Int adds a constant scalar.
func (g *Graph) Int(v int64) Value {
	return g.constant(Int64, nil, message{}.bytes(tensorRaw, binary.LittleEndian.AppendUint64(nil, uint64(v))))
}

// Float adds a constant scalar.
func (g *Graph) Float(v float32) Value {
	return g.constant(Float, nil, message{}.bytes(tensorRaw, binary.LittleEndian.AppendUint32(nil, math.Float32bits(v))))
}

// Byte adds a constant scalar.
func (g *Graph) Byte(v uint8) Value {
	return g.constant(Uint8, nil, message{}.bytes(tensorRaw, []byte{v}))
}

// External adds a constant whose bytes stay in a file. That keeps the model
// small, where protobuf could not hold more than 2 GB.
func (g *Graph) External(t Type, shape []int64, file string, offset, size int64) Value {
	data := message{}.int(tensorLocation, locationExternal)
	for _, entry := range [][2]string{
		{"location", file},
		{"offset", strconv.FormatInt(offset, 10)},
		{"length", strconv.FormatInt(size, 10)},
	} {
		data = data.bytes(tensorExternal, message{}.string(entryKey, entry[0]).string(entryValue, entry[1]))
	}
	return g.constant(t, shape, data)
}

func (g *Graph) constant(t Type, shape []int64, tensor message) Value {
	name := g.fresh("constant")
	for _, n := range shape {
		tensor = tensor.int(tensorDims, n)
	}
	g.body = g.body.bytes(graphInitializer, tensor.int(tensorType, int64(t)).string(tensorName, string(name)))
	return name
}

// Model serialises the graph.
func (g *Graph) Model(name string) Model {
	model := message{}.int(modelIRVersion, irVersion).
		bytes(modelOpset, message{}.int(opsetVersion, cmp.Or(g.Opset, opset))).
		bytes(modelOpset, message{}.string(opsetDomain, contribDomain).int(opsetVersion, 1)).
		bytes(modelOpset, message{}.string(opsetDomain, OwnDomain).int(opsetVersion, 1)).
		bytes(modelGraph, slices.Clip(g.body).string(graphName, name))
	return Model{Name: name, Bytes: model, Half: g.Half, Own: g.own, Inputs: g.inputs, Outputs: g.outputs}
}
