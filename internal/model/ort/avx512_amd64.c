// The kernels that come in several forms, for AVX-512.

#define LANES 16
#include "product.h"
#include "reading.h"
