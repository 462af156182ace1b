/* The ABI between rewritten code and the runtime (docs/probe-abi.md).
 *
 * Objects built against it must keep working: append fields, enumerators and
 * functions, and never change one. The rewriter pastes the part between the
 * two marks into preprocessed text, so that part is C89 without directives. */
#ifndef GPUINSTR_PROBE_H
#define GPUINSTR_PROBE_H

#ifdef __cplusplus
extern "C" {
#endif
/* NOLINTBEGIN(modernize-*, readability-identifier-naming) */
/* PASTE FROM HERE */

__extension__ typedef unsigned long long gpuinstr_u64;
__extension__ typedef long long gpuinstr_i64;

enum gpuinstr_backend {
  GPUINSTR_BACKEND_NONE = 0,
  GPUINSTR_BACKEND_CUDA = 1,
  GPUINSTR_BACKEND_OPENCL = 2
};

enum gpuinstr_kind {
  GPUINSTR_KIND_OTHER = 0,
  GPUINSTR_KIND_KERNEL = 1,
  GPUINSTR_KIND_COPY = 2,
  GPUINSTR_KIND_MEMSET = 3,
  GPUINSTR_KIND_SYNC = 4,
  GPUINSTR_KIND_ALLOC = 5,
  GPUINSTR_KIND_FREE = 6,
  GPUINSTR_KIND_STREAM = 7,
  GPUINSTR_KIND_EVENT = 8,
  GPUINSTR_KIND_GRAPH = 9,
  GPUINSTR_KIND_BUILD = 10,
  GPUINSTR_KIND_RANGE = 11,
  GPUINSTR_KIND_MPI = 12
};

/* HTOH to INFERRED are the values of cudaMemcpyKind plus one. */
enum gpuinstr_direction {
  GPUINSTR_DIRECTION_NONE = 0,
  GPUINSTR_DIRECTION_HTOH = 1,
  GPUINSTR_DIRECTION_HTOD = 2,
  GPUINSTR_DIRECTION_DTOH = 3,
  GPUINSTR_DIRECTION_DTOD = 4,
  GPUINSTR_DIRECTION_INFERRED = 5,
  GPUINSTR_DIRECTION_PTOP = 6,
  GPUINSTR_DIRECTION_MAP = 7,
  GPUINSTR_DIRECTION_UNMAP = 8,
  GPUINSTR_DIRECTION_MIGRATE = 9,
  GPUINSTR_DIRECTION_SVM = 10
};

enum gpuinstr_memory {
  GPUINSTR_MEMORY_NONE = 0,
  GPUINSTR_MEMORY_DEVICE = 1,
  GPUINSTR_MEMORY_PINNED = 2,
  GPUINSTR_MEMORY_MANAGED = 3
};

enum gpuinstr_flag {
  GPUINSTR_HAS_STREAM = 1 << 0,
  GPUINSTR_HAS_BYTES = 1 << 1,
  /* In this translation unit, stream 0 is the calling thread's default
   * stream. */
  GPUINSTR_PER_THREAD_STREAM = 1 << 2,
  /* The host waits for the stream if the call has one, otherwise for the event
   * if it has one, and otherwise for the whole device. */
  GPUINSTR_BLOCKS = 1 << 3,
  /* The vendor's profiling interface gives no device time for this call. */
  GPUINSTR_NEVER_TIMED = 1 << 4,
  /* The runtime tracks the call's effect, but does not show it as a call. */
  GPUINSTR_BOOKKEEPING = 1 << 5,
  GPUINSTR_CREATES_STREAM = 1 << 6,
  GPUINSTR_RETAINS_STREAM = 1 << 7,
  GPUINSTR_RELEASES_STREAM = 1 << 8,
  GPUINSTR_RELEASES_CONTEXT = 1 << 9,
  GPUINSTR_RETAINS_MEMORY = 1 << 10,
  GPUINSTR_ADDS_GRAPH_NODE = 1 << 11,
  GPUINSTR_LAUNCHES_GRAPH = 1 << 12,
  /* `object` is a CUfunction or CUkernel, not a host function. */
  GPUINSTR_DRIVER_KERNEL = 1 << 13,
  /* `bytes` counts pixels of the image in `object`. */
  GPUINSTR_COUNTS_PIXELS = 1 << 14,
  /* `properties_argument` addresses a list, not a bit field. */
  GPUINSTR_PROPERTY_LIST = 1 << 15,
  /* `address` is a list of addresses, and `source` its length. */
  GPUINSTR_ADDRESS_LIST = 1 << 16,
  /* `object` is the ordinal of the device that becomes current. */
  GPUINSTR_SELECTS_DEVICE = 1 << 17,
  GPUINSTR_STARTS_PROFILER = 1 << 18,
  GPUINSTR_STOPS_PROFILER = 1 << 19,
  /* The call asks whether work has finished, without waiting. If the work has,
   * the flag counts as GPUINSTR_BLOCKS; if not, the wrapper clears it. */
  GPUINSTR_POLLS = 1 << 20,
  /* The event in `object` completes when the work so far in the stream has
   * finished. */
  GPUINSTR_RECORDS_EVENT = 1 << 21,
  GPUINSTR_BEGINS_CAPTURE = 1 << 22,
  GPUINSTR_ENDS_CAPTURE = 1 << 23,
  /* The allocated memory is identified by a handle, and has no address. */
  GPUINSTR_GIVES_HANDLE = 1 << 24,
  /* Set by the runtime: the function is a mock, so no argument is replaced. */
  GPUINSTR_IS_MOCKED = 1 << 25,
  /* `wait_list` and `wait_count` are set. */
  GPUINSTR_HAS_WAIT_LIST = 1 << 26
};

/* Describes one call. The struct lives in the wrapper's stack frame, and the
 * wrapper zeroes the fields before `wait_list`. */
struct gpuinstr_probe {
  unsigned size; /* of this struct, as the wrapper knew it */
  unsigned backend;
  unsigned kind;
  unsigned flags;
  unsigned direction;
  unsigned memory;
  const char *site;    /* null in a launch stub: the open launch has it */
  void *frame;         /* the wrapper's frame record */
  const char *toolkit; /* folder of the header that declared the function */
  gpuinstr_u64 stream;
  gpuinstr_u64 bytes;
  gpuinstr_u64 object;  /* kernel, event, graph, image or device */
  gpuinstr_u64 address; /* memory allocated, freed or written; events awaited */
  gpuinstr_u64 source;  /* memory read; how many events */
  gpuinstr_u64 grid[3]; /* OpenCL: the global size */
  gpuinstr_u64 block[3];
  gpuinstr_u64 shared_bytes;
  /* Addresses of the wrapper's parameters, which the runtime may replace. */
  void *event_argument;
  void *properties_argument;
  gpuinstr_i64 status; /* 0 is success */
  gpuinstr_u64 token;  /* the runtime's own */
  /* If the runtime sets these, a call that succeeds may be ended by copying the
   * word at `end_from` to `end_to`, in place of gpuinstr_probe_end. */
  gpuinstr_u64 *end_to;
  const gpuinstr_u64 *end_from;
  /* The handles of the events that the call, or its work, waits for. */
  const void *wait_list;
  gpuinstr_u64 wait_count;
};

enum gpuinstr_query {
  GPUINSTR_QUERY_QUEUE = 0,
  GPUINSTR_QUERY_EVENT_PROFILING = 1
};

/* Nonzero once the runtime knows that it will record nothing. */
extern __attribute__((visibility("default"))) int gpuinstr_probes_off;

__attribute__((visibility("default"))) void
gpuinstr_probe_begin(struct gpuinstr_probe *probe);
__attribute__((visibility("default"))) void
gpuinstr_probe_end(struct gpuinstr_probe *probe);

/* These two are called before and after a <<<>>> expression, whose stub makes
 * the actual launch. The close can be skipped if the open returned null, or a
 * pointer to 0. If the runtime did not see the stub's launch, it takes the
 * status from `peek_at_last_error`. */
__attribute__((visibility("default"))) const gpuinstr_u64 *
gpuinstr_launch_open(const char *site, void *frame, const char *toolkit);
__attribute__((visibility("default"))) void
gpuinstr_launch_close(const gpuinstr_u64 *opened,
                      int (*peek_at_last_error)(void));

__attribute__((visibility("default"))) void
gpuinstr_name_kernel(const void *host_function, const char *name);

/* Calls `real`, an OpenCL clGet*Info function, and corrects the answer to hide
 * the profiling flag that the runtime added to the queue. */
__attribute__((visibility("default"))) int
gpuinstr_opencl_query(unsigned query, void (*real)(void), void *object,
                      unsigned name, gpuinstr_u64 size, void *value,
                      void *size_out);

/* Whether `function` is the OpenCL library's own function called `name`. */
__attribute__((visibility("default"))) int
gpuinstr_opencl_owns(void (*function)(void), const char *name);

enum gpuinstr_message_flag {
  GPUINSTR_SENDS = 1 << 0,
  GPUINSTR_RECEIVES = 1 << 1,
  GPUINSTR_COUNTS_BYTES = 1 << 2,
  GPUINSTR_IS_NCCL = 1 << 3,
  /* The receive is only matched, and another call takes its data. */
  GPUINSTR_ONLY_MATCHES = 1 << 4,
  /* The call takes the data of a receive that was matched earlier. Its status
   * is read only for the number of bytes. */
  GPUINSTR_ONLY_TAKES_DATA = 1 << 5,
  GPUINSTR_MAKES_REQUEST = 1 << 6,
  GPUINSTR_PERSISTS = 1 << 7,
  GPUINSTR_STARTS_REQUESTS = 1 << 8,
  GPUINSTR_COMPLETES_REQUESTS = 1 << 9,
  GPUINSTR_FREES_REQUEST = 1 << 10,
  GPUINSTR_CANCELS_REQUEST = 1 << 11,
  /* These three give the direction of a collective in which the ranks that
   * receive data wait for the ranks that send it. */
  GPUINSTR_FROM_ROOT = 1 << 12,
  GPUINSTR_TO_ROOT = 1 << 13,
  GPUINSTR_AMONG_ALL = 1 << 14,
  GPUINSTR_MAKES_COMMUNICATOR = 1 << 15,
  GPUINSTR_FREES_COMMUNICATOR = 1 << 16,
  /* `bytes` goes to each member. A new NCCL communicator's size is in `tag`. */
  GPUINSTR_TO_EACH_MEMBER = 1 << 17,
  /* `shares` gives the size of what comes from each peer, and `bytes` is 0. */
  GPUINSTR_HAS_SHARES = 1 << 18,
  /* The receive reads a file, and `bytes` is the most that it can get. */
  GPUINSTR_READS_FILE = 1 << 19,
  /* `incoming` describes the receive, since the other fields are the send's. */
  GPUINSTR_HAS_INCOMING = 1 << 20,
  /* The probe comes from one of the runtime's hooks, and its site has no line.
   */
  GPUINSTR_IS_HOOKED = 1 << 21,
  /* The flags from this one up hold a gpuinstr_collective. */
  GPUINSTR_COLLECTIVE_UNIT = 1 << 26
};

enum gpuinstr_collective {
  GPUINSTR_COLLECTIVE_NONE = 0,
  GPUINSTR_COLLECTIVE_BARRIER = 1,
  GPUINSTR_COLLECTIVE_BCAST = 2,
  GPUINSTR_COLLECTIVE_GATHER = 3,
  GPUINSTR_COLLECTIVE_GATHERV = 4,
  GPUINSTR_COLLECTIVE_SCATTER = 5,
  GPUINSTR_COLLECTIVE_SCATTERV = 6,
  GPUINSTR_COLLECTIVE_ALLGATHER = 7,
  GPUINSTR_COLLECTIVE_ALLGATHERV = 8,
  GPUINSTR_COLLECTIVE_ALLTOALL = 9,
  GPUINSTR_COLLECTIVE_ALLTOALLV = 10,
  GPUINSTR_COLLECTIVE_ALLTOALLW = 11,
  GPUINSTR_COLLECTIVE_ALLREDUCE = 12,
  GPUINSTR_COLLECTIVE_REDUCE = 13,
  GPUINSTR_COLLECTIVE_REDUCE_SCATTER = 14,
  GPUINSTR_COLLECTIVE_REDUCE_SCATTER_BLOCK = 15,
  GPUINSTR_COLLECTIVE_SCAN = 16,
  GPUINSTR_COLLECTIVE_EXSCAN = 17,
  /* Any collective among the neighbors in a communicator's topology. */
  GPUINSTR_COLLECTIVE_NEIGHBORS = 18
};

/* Describes the MPI library that a translation unit was compiled for, so that
 * the runtime does not have to link to any MPI. */
struct gpuinstr_mpi {
  unsigned size; /* of this struct */
  unsigned request_size;
  unsigned status_size;
  int no_process;             /* MPI_PROC_NULL */
  gpuinstr_u64 ignore_status; /* MPI_STATUS_IGNORE */
  /* Returns MPI_COMM_WORLD, or 0 before MPI_Init and after MPI_Finalize. */
  gpuinstr_u64 (*world)(int *rank, int *size);
  /* Returns the communicator's local or remote group, or 0 if there is none.
   * Release the result with `free_group`. */
  gpuinstr_u64 (*group)(gpuinstr_u64 communicator, int is_remote, int *rank,
                        int *size);
  void (*free_group)(gpuinstr_u64 group);
  /* Translates a rank in `group` to MPI_COMM_WORLD. The result is negative for
   * a process outside MPI_COMM_WORLD. */
  int (*world_rank)(gpuinstr_u64 group, int rank);
  /* Returns the number of bytes received. `source` is set to a negative number
   * if nothing was received. */
  gpuinstr_u64 (*read_status)(void *status, int may_be_cancelled, int *source,
                              int *tag);
  /* Returns the size of `count` elements of a datatype. */
  gpuinstr_u64 (*bytes)(gpuinstr_u64 count, gpuinstr_u64 type);
  /* Returns the bytes in a status that has no source, such as a file's. */
  gpuinstr_u64 (*status_bytes)(void *status);
};

/* The counts and datatypes of what a collective receives from its peers. A step
 * is the distance between two peers' entries, and 0 if they all share one. */
struct gpuinstr_shares {
  const void *counts;
  const void *types;
  unsigned count_size;
  unsigned count_step;
  unsigned type_step;
  int peers; /* not set for neighbors, which the runtime finds itself */
};

struct gpuinstr_incoming {
  gpuinstr_u64 bytes; /* the size of the buffer */
  int source;
  int tag;
};

/* Describes one MPI or NCCL call. The struct lives in the wrapper's stack
 * frame, and the wrapper zeroes the fields before `own`. Ranks are relative to
 * the communicator. */
struct gpuinstr_message {
  unsigned size; /* of this struct, as the wrapper knew it */
  unsigned flags;
  const char *site;
  void *frame;
  const struct gpuinstr_mpi *mpi; /* null for NCCL, and an unknown MPI */
  gpuinstr_u64 communicator;
  gpuinstr_u64 parent;     /* of a new one, if all its members make this call */
  gpuinstr_u64 buffers[2]; /* for a new NCCL communicator, its 128-byte id */
  gpuinstr_u64 bytes;      /* sent, or this rank's part of a collective */
  int peer;                /* the other end, or the root; NCCL's own rank */
  int tag;
  int request_count;
  int completed;      /* how many requests or receives */
  const int *indices; /* which requests; null for the first ones */
  const void *requests;
  void *statuses_argument; /* the runtime may replace what it addresses */
  gpuinstr_i64 status;     /* 0 is success */
  gpuinstr_u64 own[16];    /* the runtime's */
  /* Each of these is set only with its flag. */
  struct gpuinstr_shares shares;
  struct gpuinstr_incoming incoming;
};

__attribute__((visibility("default"))) void
gpuinstr_message_begin(struct gpuinstr_message *message);
__attribute__((visibility("default"))) void
gpuinstr_message_end(struct gpuinstr_message *message);

/* PASTE TO HERE */
/* NOLINTEND(modernize-*, readability-identifier-naming) */
#ifdef __cplusplus
}
#endif

#endif
