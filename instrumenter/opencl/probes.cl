/* The probes that every unit of twins starts with. contract/OpenCLTwins.h
 * describes the buffer and the plan. The macros GPUINSTR_... come from the
 * rewriter.
 *
 * No probe branches. A new branch between a product and its sum would keep the
 * compiler from fusing them, and so change the result's last bit. */

/* Once all is inlined, the counters are plain variables. */
#define gpuinstr_inlined __attribute__((always_inline))
/* Units can be linked only from OpenCL 1.2 on, which has static functions too. */
#if __OPENCL_C_VERSION__ >= 120
#define gpuinstr_function static gpuinstr_inlined
#else
#define gpuinstr_function gpuinstr_inlined
#endif

typedef struct {
  __global unsigned *log;
  unsigned stride;
  unsigned spare_row;
  GPUINSTR_COUNTER runs[GPUINSTR_REGIONS];
} gpuinstr_state;

/* A round of a loop that is not logged has slots beyond all others. */
#define gpuinstr_round(rounds, logged, first, size)                            \
  ((rounds)++ < (logged) ? (first) + (unsigned)((rounds) - 1) * (size) : 1u << 30)

#define gpuinstr_row(row) gpuinstr_own->log[(row) * gpuinstr_own->stride]
#define gpuinstr_log(slot, value)                                              \
  (gpuinstr_row((slot) < gpuinstr_own->spare_row ? (slot)                      \
                                                 : gpuinstr_own->spare_row) =  \
       (unsigned)(size_t)(value))
#define gpuinstr_run(region, slot)                                             \
  (++gpuinstr_own->runs[region], gpuinstr_log(slot, 1))

#define gpuinstr_index(id, size)                                               \
  (id(0) + size(0) * (id(1) + size(1) * id(2)))
#define gpuinstr_group() gpuinstr_index(get_group_id, get_num_groups)

gpuinstr_function int gpuinstr_is_last(void) {
  return gpuinstr_group() + 1 ==
         get_num_groups(0) * get_num_groups(1) * get_num_groups(2);
}

#define gpuinstr_shift(plan) ((plan).x & 0xff)
#define gpuinstr_draw(plan) ((plan).x >> 8)

/* A hash chooses a group of each run, so that no period of the grid is missed. */
gpuinstr_function int gpuinstr_is_sampled(uint4 plan) {
  size_t group = gpuinstr_group();
  unsigned shift = gpuinstr_shift(plan);
  unsigned hash = ((unsigned)(group >> shift) + 1) * 0x9e3779b1u +
                  gpuinstr_draw(plan) * 0xc2b2ae35u;
  hash = (hash ^ hash >> 15) * 0x85ebca6bu;
  return (group == 0) | gpuinstr_is_last() |
         ((((unsigned)group ^ hash ^ hash >> 13) & ((1u << shift) - 1)) == 0);
}

gpuinstr_function void
gpuinstr_begin(__private gpuinstr_state *own, __global unsigned *buffer,
               uint4 plan, unsigned slots, unsigned counters) {
  unsigned item = gpuinstr_index(get_local_id, get_local_size);
  unsigned stride =
      plan.y ? plan.y
             : get_local_size(0) * get_local_size(1) * get_local_size(2);
  size_t words = (size_t)(slots + 1 + 2 * counters) * stride;
  size_t group = gpuinstr_group();
  size_t log = group == 0           ? 0
               : gpuinstr_is_last() ? 1
                                    : 2 + (group >> gpuinstr_shift(plan));
  size_t start = plan.z + log * words;
  int has_log =
      gpuinstr_is_sampled(plan) & (item < stride) & (start + words <= plan.w);
  /* Groups that run at the same time get different cache lines. */
  size_t scratch = GPUINSTR_SCRATCH_START + group * 16 % GPUINSTR_SCRATCH_WORDS;
  own->log = buffer + (has_log ? start + item : scratch);
  own->stride = has_log ? stride : 0;
  own->spare_row = slots;
  buffer[(group == 0) & (item == 0) ? 0 : scratch] = stride;
}

#define gpuinstr_log_runs(counter, region)                                     \
  gpuinstr_row(gpuinstr_own->spare_row + 1 + 2 * (counter)) =                  \
      (unsigned)gpuinstr_own->runs[region];                                    \
  if (sizeof(GPUINSTR_COUNTER) > 4)                                            \
  gpuinstr_row(gpuinstr_own->spare_row + 2 + 2 * (counter)) =                  \
      (unsigned)(gpuinstr_own->runs[region] >> 16 >> 16)

#if GPUINSTR_COUNTS_ALL_GROUPS

/* Not every device has atomics of 64 bits. */
gpuinstr_function void gpuinstr_add(__global unsigned *sum,
                                          GPUINSTR_COUNTER runs) {
  unsigned low = (unsigned)runs;
  unsigned high = (unsigned)(runs >> 16 >> 16);
  if (low && atomic_add(sum, low) + low < low)
    ++high;
  if (high)
    atomic_add(sum + 1, high);
}

#define gpuinstr_counts(plan) 1
#define gpuinstr_save(counter, counters, region)                               \
  gpuinstr_log_runs(counter, region);                                          \
  gpuinstr_add(gpuinstr_buffer + GPUINSTR_SUMS_START +                         \
                   2 * (gpuinstr_group() % GPUINSTR_SUM_COPIES * (counters) +  \
                        (counter)),                                            \
               gpuinstr_own->runs[region])

#else

#define gpuinstr_counts(plan) gpuinstr_is_sampled(plan)
#define gpuinstr_save(counter, counters, region) gpuinstr_log_runs(counter, region)

#endif
