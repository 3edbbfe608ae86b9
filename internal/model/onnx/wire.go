package onnx

import (
	"math"

	"google.golang.org/protobuf/encoding/protowire"
)

// Field numbers from onnx.proto, a line per message.
const (
	modelIRVersion, modelGraph, modelOpset                                 = 1, 7, 8
	opsetDomain, opsetVersion                                              = 1, 2
	graphNode, graphName, graphInitializer, graphInput, graphOutput        = 1, 2, 5, 11, 12
	nodeInput, nodeOutput, nodeName, nodeOpType, nodeAttribute, nodeDomain = 1, 2, 3, 4, 5, 7
	attrName, attrFloat, attrInt, attrString, attrInts, attrType           = 1, 2, 3, 4, 8, 20
	tensorDims, tensorType, tensorName, tensorRaw                          = 1, 2, 8, 9
	tensorExternal, tensorLocation                                         = 13, 14
	entryKey, entryValue                                                   = 1, 2
	valueName, valueType                                                   = 1, 2
	typeTensor                                                             = 1
	tensorTypeElem, tensorTypeShape                                        = 1, 2
	shapeDim                                                               = 1
	dimValue                                                               = 1
)

// Values of enumerations in onnx.proto.
const (
	kindFloat, kindInt, kindString, kindInts = 1, 2, 3, 7
	locationExternal                         = 1
)

// message is an encoded protobuf message. Each method appends a field.
type message []byte

func (m message) int(field protowire.Number, v int64) message {
	return protowire.AppendVarint(protowire.AppendTag(m, field, protowire.VarintType), uint64(v))
}

func (m message) float(field protowire.Number, v float32) message {
	return protowire.AppendFixed32(protowire.AppendTag(m, field, protowire.Fixed32Type), math.Float32bits(v))
}

func (m message) bytes(field protowire.Number, v []byte) message {
	return protowire.AppendBytes(protowire.AppendTag(m, field, protowire.BytesType), v)
}

func (m message) string(field protowire.Number, v string) message {
	return m.bytes(field, []byte(v))
}

// Attr is an attribute of a node.
type Attr []byte

func attr(name string, kind int64) message {
	return message{}.string(attrName, name).int(attrType, kind)
}

// IntAttr returns an integer attribute.
func IntAttr(name string, v int64) Attr { return Attr(attr(name, kindInt).int(attrInt, v)) }

// FloatAttr returns a float attribute.
func FloatAttr(name string, v float32) Attr { return Attr(attr(name, kindFloat).float(attrFloat, v)) }

// StringAttr returns a string attribute.
func StringAttr(name, v string) Attr { return Attr(attr(name, kindString).string(attrString, v)) }

// IntsAttr returns an attribute that is a list of integers.
func IntsAttr(name string, values ...int64) Attr {
	m := attr(name, kindInts)
	for _, v := range values {
		m = m.int(attrInts, v)
	}
	return Attr(m)
}
