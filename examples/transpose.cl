/* The kernels of transpose.c. A work-group has TILE x ROWS work-items, and each
 * moves TILE / ROWS elements. The host defines those, SIDE and PADDING. */

/* Step 1. A sub-group reads along a row, and so writes down a column. */
kernel void naive(global const float *in, global float *out) {
  const uint x = get_group_id(0) * TILE + get_local_id(0);
  const uint y = get_group_id(1) * TILE + get_local_id(1);
  for (uint row = 0; row < TILE; row += ROWS)
    out[x * SIDE + y + row] = in[(y + row) * SIDE + x];
}

/* Step 2, with no padding: the turn is made in local memory, so that both
 * matrices are walked along their rows. Step 3, with one column of padding:
 * the elements of a tile's column then lie in different banks. */
kernel void tiled(global const float *in, global float *out) {
  local float held[TILE][TILE + PADDING];
  const uint x = get_local_id(0), y = get_local_id(1);
  const uint left = get_group_id(0) * TILE, top = get_group_id(1) * TILE;
  for (uint row = 0; row < TILE; row += ROWS)
    held[y + row][x] = in[(top + y + row) * SIDE + left + x];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint row = 0; row < TILE; row += ROWS)
    out[(left + y + row) * SIDE + top + x] = held[x][y + row];
}
