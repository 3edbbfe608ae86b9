//go:build !amd64 || !cgo

package ort

// CanRunOwn reports whether this CPU can run the operators of the domain onnx.Own.
func CanRunOwn() bool { return false }

func addOperators(_, _ any) error { return nil }
