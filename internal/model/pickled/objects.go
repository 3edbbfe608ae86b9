package pickled

import (
	"errors"
	"fmt"
	"slices"

	"paperpipe/internal/model/safetensors"
)

const maxAxes = 8

// constructor is one of the few Python functions whose result this package can describe.
type constructor int

const (
	orderedDict constructor = iota + 1
	rebuildTensor
	rebuildParameter
)

// element is the type of a storage, named as in safetensors.
type element struct {
	dtype string
	bytes int64
}

// globals is all that a pickle may name.
var globals = map[string]any{
	"collections.OrderedDict":                    orderedDict,
	"torch._utils._rebuild_tensor":               rebuildTensor,
	"torch._utils._rebuild_tensor_v2":            rebuildTensor,
	"torch._utils._rebuild_parameter":            rebuildParameter,
	"torch._utils._rebuild_parameter_with_state": rebuildParameter,
	"torch.DoubleStorage":                        element{"F64", 8},
	"torch.FloatStorage":                         element{"F32", 4},
	"torch.HalfStorage":                          element{"F16", 2},
	"torch.BFloat16Storage":                      element{"BF16", 2},
	"torch.LongStorage":                          element{"I64", 8},
	"torch.IntStorage":                           element{"I32", 4},
	"torch.ShortStorage":                         element{"I16", 2},
	"torch.CharStorage":                          element{"I8", 1},
	"torch.ByteStorage":                          element{"U8", 1},
	"torch.BoolStorage":                          element{"BOOL", 1},
}

// storage is a run of elements in the file, which tensors may share.
type storage struct {
	element
	length int64
	offset int64 // in the file; 0 until it has been found there
}

// view is a tensor: some of a storage's elements.
type view struct {
	*storage
	first          int64
	shape, strides []int64
}

func (m *machine) lookUp(name string) any {
	v, ok := globals[name]
	if !ok {
		m.fail(fmt.Errorf("its pickle refers to %.80q, which is no part of plain weights, and pickled code is never run", name))
	}
	return v
}

func (m *machine) construct(c constructor, args tuple) any {
	switch {
	case c == orderedDict && len(args) == 0:
		return dict{}
	case c == orderedDict && len(args) == 1: // Python 2 passed a list of pairs
		d := dict{}
		for _, pair := range m.items(args[0]) {
			m.set(d, m.items(pair))
		}
		return d
	case c == rebuildTensor && len(args) >= 4: // the rest is about gradients
		return view{as[*storage](m, args[0]), m.size(args[1]), m.sizes(args[2]), m.sizes(args[3])}
	case c == rebuildParameter && len(args) > 0:
		return as[view](m, args[0])
	}
	m.fail(errMalformed)
	return nil
}

// items returns those of a list or a tuple, and counts them as work.
func (m *machine) items(v any) (items tuple) {
	if l, ok := v.(*list); ok {
		items = l.items
	} else {
		items = as[tuple](m, v)
	}
	if m.spend(len(items)); m.err != nil {
		return nil
	}
	return items
}

func (m *machine) size(v any) int64 {
	const most = 1 << 40 // far above any file, and far below overflow
	n := as[int64](m, v)
	if n < 0 || n > most {
		m.fail(errMalformed)
	}
	return n
}

func (m *machine) sizes(v any) (sizes []int64) {
	items := m.items(v)
	if len(items) > maxAxes {
		m.fail(fmt.Errorf("a tensor is over the limit of %d axes", maxAxes))
	}
	for _, item := range items {
		sizes = append(sizes, m.size(item))
	}
	return sizes
}

// storage reads the reference ("storage", type, key, device, length), to which the older format adds None.
func (m *machine) storage(id tuple) *storage {
	if len(id) < 5 || id[0] != "storage" || len(id) > 5 && id[5] != nil {
		m.fail(errors.New("its pickle refers to something other than a whole storage"))
		return nil
	}
	key, s := as[string](m, id[2]), &storage{element: as[element](m, id[1]), length: m.size(id[4])}
	if known, ok := m.storages[key]; !ok {
		m.storages[key] = s
	} else if *known != *s {
		m.fail(fmt.Errorf("storage %.40q has two types or sizes", key))
	}
	return m.storages[key]
}

// locate returns where a view lies in the file, and its size if it were copied out.
func (v view) locate() (t safetensors.Tensor, copied float64, err error) {
	t = safetensors.Tensor{DType: v.dtype, Shape: v.shape, Offset: v.offset}
	if v.offset == 0 || len(v.shape) != len(v.strides) {
		return t, 0, errMalformed
	}
	if slices.Contains(v.shape, 0) {
		return t, 0, nil
	}
	reach, count := int64(1), 1.0
	for axis, n := range slices.Backward(v.shape) {
		if n == 1 {
			continue
		}
		if v.strides[axis] > v.length/(n-1) {
			return t, 0, errOutside
		}
		if float64(v.strides[axis]) != count {
			t.Strides = v.strides
		}
		reach, count = reach+(n-1)*v.strides[axis], count*float64(n)
	}
	if v.first+reach > v.length {
		return t, 0, errOutside
	}
	t.Offset, t.Size = v.offset+v.first*v.bytes, reach*v.bytes
	return t, max(count, float64(reach)) * float64(v.bytes), nil
}

var errOutside = errors.New("it reaches past the end of its storage")
