// The kernels that come in several forms, for AVX-512 with VNNI.

#define LANES 16
#define VNNI
#include "product.h"
#include "reading.h"
