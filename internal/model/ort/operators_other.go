//go:build !amd64 || !cgo

package ort

// CanRunOwn reports whether this CPU can run the operators of the domain onnx.Own.
func CanRunOwn() bool { return false }

// OwnAreFaster reports whether they beat the runtime's here.
func OwnAreFaster() bool { return false }

func addOperators(_, _ any) error { return nil }
