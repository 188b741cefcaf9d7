/* A context's CPU threads. They start with the first job large enough to share, and sleep between
 * calls. The caller takes parts of each job too, so it never waits for a thread to wake. */
#ifndef GPCL_BACKEND_WORKERS_H
#define GPCL_BACKEND_WORKERS_H

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

#define GPCL_MOST_THREADS 256

typedef struct gpcl_workers {
  int threads; /* the caller's included */
  struct gpcl_thread_pool *pool;
} gpcl_workers;

/* The fewest points worth handing to another thread: some 20 microseconds of the cheapest pass. */
#define GPCL_CPU_GRAIN 12288

/* Does items [begin, end), which are part number `part` of a job. */
typedef void gpcl_work(void *job, size_t part, size_t begin, size_t end);

/* How many parts of at least `grain` items to make: from 1 to GPCL_MOST_PARTS. */
#define GPCL_MOST_PARTS 64
size_t gpcl_count_parts(const gpcl_workers *workers, size_t items, size_t grain);

/* Returns when all parts are done. If no thread can be started, the caller does them all. */
void gpcl_share(gpcl_workers *workers, size_t items, size_t parts, gpcl_work *work, void *job);

/* memcpy, shared if it is large. */
void gpcl_shared_copy(gpcl_workers *workers, void *to, const void *from, size_t bytes);

/* Ends a call. Within one, an idle thread polls briefly for the next job; now it sleeps at once. */
void gpcl_rest_workers(gpcl_workers *workers);

void gpcl_stop_workers(gpcl_workers *workers);

/* The cores that this process may run on. */
int gpcl_count_cores(void);

/* Starts a thread that takes none of the application's signals. */
bool gpcl_start_thread(pthread_t *thread, void *(*run)(void *), void *argument);

#endif
