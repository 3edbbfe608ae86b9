// Where a product finds its weights and its rounded inputs, and how it is divided into parts.

#include "vectors.h"

enum {
	PANEL = 16,                        // outputs whose weights are stored together
	TILE = 4,                          // rows that are stored together
	GROUP = 64,                        // inputs between two widenings
	HEAD_BYTES = 8 * PANEL,            // a panel's scales, and where its whole sums start
	GROUP_BYTES = (4 + GROUP) * PANEL, // where the sums start, and the weights
	PART_ROWS = 32 * TILE,             // these stay in the second cache while the weights pass by
	PART_PANELS = 8,
	QUANTISED_ROWS = 8 * TILE, // in a part
};

static inline size_t groups(const pipeline_product *p) { return ceil_div(p->in, GROUP); }
static inline size_t panel_bytes(const pipeline_product *p) { return HEAD_BYTES + groups(p) * GROUP_BYTES; }

// The scratch holds the rows as [tile, group, row of the tile, GROUP] bytes, a spare row for each part that rounds them, and their scales.
static inline uint8_t *levels(const pipeline_product *p, size_t row) {
	return (uint8_t *)p->scratch + (row / TILE * groups(p) * TILE + row % TILE) * GROUP;
}
static inline size_t level_bytes(const pipeline_product *p) { return ceil_div(p->rows, TILE) * TILE * groups(p) * GROUP; }
static inline size_t spare_floats(const pipeline_product *p) { return pipeline_quantise_parts(p) * groups(p) * GROUP; }
static inline float *spares(const pipeline_product *p) { return (float *)((uint8_t *)p->scratch + level_bytes(p)); }
static inline float *scales(const pipeline_product *p) { return spares(p) + spare_floats(p); }

static inline size_t column_parts(const pipeline_product *p) { return ceil_div(p->out, PANEL * PART_PANELS); }
