#include "backend/workers.h"

#include "common/portable.h"

#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

/* How long an idle thread polls for work within a call. This outlasts the GPU's share of a usual
 * scan, so the threads are still awake to copy the result. */
#define POLLING_NANOSECONDS 150000
/* More parts than threads, so that a thread that wakes late still finds work. */
#define PARTS_PER_THREAD 2
/* Copying this much takes about as long as the call that wakes a thread. */
#define COPY_GRAIN ((size_t)64 << 10)

typedef struct gpcl_thread_pool {
  /* The job. It cannot change while a part that has been claimed is unfinished. */
  gpcl_work *work;
  void *job;
  size_t items;
  size_t parts;
  atomic_size_t unclaimed;
  atomic_size_t unfinished;
  atomic_bool in_call;

  pthread_mutex_t lock;
  pthread_cond_t has_work;
  pthread_cond_t finished;
  bool stopping;

  pid_t process;
  int size;
  pthread_t threads[GPCL_MOST_THREADS];
} gpcl_thread_pool;

static void pause_briefly(void) {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  __asm__ volatile("isb");
#endif
}

static int64_t now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (int64_t)time.tv_sec * 1000000000 + time.tv_nsec;
}

/* A thread holds the lock between finding no work and sleeping. Taking it first ensures that such a
 * thread is asleep, and so does not miss the signal. */
static void wake(gpcl_thread_pool *pool, pthread_cond_t *condition, size_t threads) {
  pthread_mutex_lock(&pool->lock);
  pthread_mutex_unlock(&pool->lock);
  if (threads >= (size_t)pool->size)
    pthread_cond_broadcast(condition);
  else
    while (threads-- > 0)
      pthread_cond_signal(condition);
}

static void do_part(gpcl_work *work, void *job, size_t items, size_t parts, size_t part) {
  work(job, part, items * part / parts, items * (part + 1) / parts);
}

static void work_while_unclaimed(gpcl_thread_pool *pool) {
  size_t left = atomic_load(&pool->unclaimed);
  while (left > 0) {
    if (!atomic_compare_exchange_weak(&pool->unclaimed, &left, left - 1))
      continue;
    do_part(pool->work, pool->job, pool->items, pool->parts, pool->parts - left);
    if (atomic_fetch_sub(&pool->unfinished, 1) == 1)
      wake(pool, &pool->finished, 1);
    left = atomic_load(&pool->unclaimed);
  }
}

/* False when the pool is stopping. A polling thread yields, as it may share the caller's core. */
static bool await_work(gpcl_thread_pool *pool) {
  const int64_t end = now() + POLLING_NANOSECONDS;
  while (atomic_load(&pool->in_call) && now() < end) {
    if (atomic_load(&pool->unclaimed) > 0)
      return true;
    sched_yield();
  }
  pthread_mutex_lock(&pool->lock);
  if (!pool->stopping && atomic_load(&pool->unclaimed) == 0)
    pthread_cond_wait(&pool->has_work, &pool->lock);
  const bool stopping = pool->stopping;
  pthread_mutex_unlock(&pool->lock);
  return !stopping;
}

static void *run_worker(void *pool) {
  while (await_work(pool))
    work_while_unclaimed(pool);
  return NULL;
}

static void await_finish(gpcl_thread_pool *pool) {
  for (const int64_t end = now() + POLLING_NANOSECONDS; now() < end;) {
    if (atomic_load(&pool->unfinished) == 0)
      return;
    pause_briefly();
  }
  pthread_mutex_lock(&pool->lock);
  while (atomic_load(&pool->unfinished) > 0)
    pthread_cond_wait(&pool->finished, &pool->lock);
  pthread_mutex_unlock(&pool->lock);
}

bool gpcl_start_thread(pthread_t *thread, void *(*run)(void *), void *argument) {
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  const bool started = pthread_create(thread, NULL, run, argument) == 0;
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  return started;
}

/* A child of fork has none of the threads, and one of them may have held the lock. */
static void forget_inherited_pool(gpcl_workers *workers) {
  if (workers->pool && workers->pool->process != getpid()) {
    free(workers->pool);
    workers->pool = NULL;
  }
}

static gpcl_thread_pool *find_pool(gpcl_workers *workers) {
  forget_inherited_pool(workers);
  if (workers->pool)
    return workers->pool;
  gpcl_thread_pool *pool = calloc(1, sizeof *pool);
  if (!pool)
    return NULL;
  pthread_mutex_init(&pool->lock, NULL);
  pthread_cond_init(&pool->has_work, NULL);
  pthread_cond_init(&pool->finished, NULL);
  pool->process = getpid();
  while (pool->size < workers->threads - 1 &&
         gpcl_start_thread(&pool->threads[pool->size], run_worker, pool))
    pool->size++;
  return workers->pool = pool;
}

size_t gpcl_count_parts(const gpcl_workers *workers, size_t items, size_t grain) {
  if (workers->threads == 1 || items < 2 * grain)
    return 1;
  const size_t wanted = (size_t)workers->threads * PARTS_PER_THREAD;
  return GPCL_MIN(items / grain, GPCL_MIN(wanted, (size_t)GPCL_MOST_PARTS));
}

void gpcl_share(gpcl_workers *workers, size_t items, size_t parts, gpcl_work *work, void *job) {
  if (parts == 1) {
    work(job, 0, 0, items);
    return;
  }
  gpcl_thread_pool *pool = find_pool(workers);
  if (!pool) {
    for (size_t part = 0; part < parts; part++)
      do_part(work, job, items, parts, part);
    return;
  }
  pool->work = work;
  pool->job = job;
  pool->items = items;
  pool->parts = parts;
  atomic_store(&pool->in_call, true);
  atomic_store(&pool->unfinished, parts);
  atomic_store(&pool->unclaimed, parts);
  wake(pool, &pool->has_work, parts - 1);
  work_while_unclaimed(pool);
  await_finish(pool);
}

typedef struct copy_job {
  char *to;
  const char *from;
} copy_job;

static void copy_part(void *job, size_t part, size_t begin, size_t end) {
  (void)part;
  const copy_job *copy = job;
  memcpy(copy->to + begin, copy->from + begin, end - begin);
}

void gpcl_shared_copy(gpcl_workers *workers, void *to, const void *from, size_t bytes) {
  if (bytes > 0)
    gpcl_share(workers, bytes, gpcl_count_parts(workers, bytes, COPY_GRAIN), copy_part,
               &(copy_job){to, from});
}

void gpcl_rest_workers(gpcl_workers *workers) {
  if (workers->pool)
    atomic_store(&workers->pool->in_call, false);
}

void gpcl_stop_workers(gpcl_workers *workers) {
  forget_inherited_pool(workers);
  gpcl_thread_pool *pool = workers->pool;
  if (!pool)
    return;
  pthread_mutex_lock(&pool->lock);
  pool->stopping = true;
  pthread_mutex_unlock(&pool->lock);
  pthread_cond_broadcast(&pool->has_work);
  for (int thread = 0; thread < pool->size; thread++)
    pthread_join(pool->threads[thread], NULL);
  pthread_cond_destroy(&pool->finished);
  pthread_cond_destroy(&pool->has_work);
  pthread_mutex_destroy(&pool->lock);
  free(pool);
  workers->pool = NULL;
}

int gpcl_count_cores(void) {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}
