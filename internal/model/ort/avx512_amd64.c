// The kernels that come in two widths, for AVX-512.

#define LANES 16
#include "product.h"
#include "reading.h"
