// The kernels that come in two widths, for AVX2.

#define LANES 8
#include "product.h"
#include "reading.h"
