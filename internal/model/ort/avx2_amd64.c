// The kernels that come in several forms, for AVX2.

#define LANES 8
#include "product.h"
#include "reading.h"
