#include "backend/workers.h"

#include "common/portable.h"

#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

/* How long a thread looks for work within a call: past the GPU's turn on a usual scan. */
#define PATIENCE_NANOSECONDS 150000
/* More parts than threads, so that a thread that wakes late still finds work. */
#define PARTS_PER_THREAD 2
/* Copying this much takes about as long as the call that wakes a thread. */
#define COPY_GRAIN ((size_t)64 << 10)

typedef struct gpcl_crew {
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
} gpcl_crew;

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

/* Passing through the lock waits out a thread that has looked and is about to sleep. */
static void wake(gpcl_crew *crew, pthread_cond_t *condition, size_t threads) {
  pthread_mutex_lock(&crew->lock);
  pthread_mutex_unlock(&crew->lock);
  if (threads >= (size_t)crew->size)
    pthread_cond_broadcast(condition);
  else
    while (threads-- > 0)
      pthread_cond_signal(condition);
}

static void do_part(gpcl_work *work, void *job, size_t items, size_t parts, size_t part) {
  work(job, part, items * part / parts, items * (part + 1) / parts);
}

static void work_while_unclaimed(gpcl_crew *crew) {
  size_t left = atomic_load(&crew->unclaimed);
  while (left > 0) {
    if (!atomic_compare_exchange_weak(&crew->unclaimed, &left, left - 1))
      continue;
    do_part(crew->work, crew->job, crew->items, crew->parts, crew->parts - left);
    if (atomic_fetch_sub(&crew->unfinished, 1) == 1)
      wake(crew, &crew->finished, 1);
    left = atomic_load(&crew->unclaimed);
  }
}

/* False when the crew is stopping. A waiting thread yields, since the core may be the caller's. */
static bool await_work(gpcl_crew *crew) {
  const int64_t end = now() + PATIENCE_NANOSECONDS;
  while (atomic_load(&crew->in_call) && now() < end) {
    if (atomic_load(&crew->unclaimed) > 0)
      return true;
    sched_yield();
  }
  pthread_mutex_lock(&crew->lock);
  if (!crew->stopping && atomic_load(&crew->unclaimed) == 0)
    pthread_cond_wait(&crew->has_work, &crew->lock);
  const bool stopping = crew->stopping;
  pthread_mutex_unlock(&crew->lock);
  return !stopping;
}

static void *run_worker(void *crew) {
  while (await_work(crew))
    work_while_unclaimed(crew);
  return NULL;
}

static void await_finish(gpcl_crew *crew) {
  for (const int64_t end = now() + PATIENCE_NANOSECONDS; now() < end;) {
    if (atomic_load(&crew->unfinished) == 0)
      return;
    pause_briefly();
  }
  pthread_mutex_lock(&crew->lock);
  while (atomic_load(&crew->unfinished) > 0)
    pthread_cond_wait(&crew->finished, &crew->lock);
  pthread_mutex_unlock(&crew->lock);
}

bool gpcl_start_thread(pthread_t *thread, void *(*run)(void *), void *argument) {
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  const bool started = pthread_create(thread, NULL, run, argument) == 0;
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  return started;
}

/* A child of fork has none of the threads, and their lock may be held for ever. */
static void forget_inherited_crew(gpcl_workers *workers) {
  if (workers->crew && workers->crew->process != getpid()) {
    free(workers->crew);
    workers->crew = NULL;
  }
}

static gpcl_crew *find_crew(gpcl_workers *workers) {
  forget_inherited_crew(workers);
  if (workers->crew)
    return workers->crew;
  gpcl_crew *crew = calloc(1, sizeof *crew);
  if (!crew)
    return NULL;
  pthread_mutex_init(&crew->lock, NULL);
  pthread_cond_init(&crew->has_work, NULL);
  pthread_cond_init(&crew->finished, NULL);
  crew->process = getpid();
  while (crew->size < workers->threads - 1 &&
         gpcl_start_thread(&crew->threads[crew->size], run_worker, crew))
    crew->size++;
  return workers->crew = crew;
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
  gpcl_crew *crew = find_crew(workers);
  if (!crew) {
    for (size_t part = 0; part < parts; part++)
      do_part(work, job, items, parts, part);
    return;
  }
  crew->work = work;
  crew->job = job;
  crew->items = items;
  crew->parts = parts;
  atomic_store(&crew->in_call, true);
  atomic_store(&crew->unfinished, parts);
  atomic_store(&crew->unclaimed, parts);
  wake(crew, &crew->has_work, parts - 1);
  work_while_unclaimed(crew);
  await_finish(crew);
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
  if (workers->crew)
    atomic_store(&workers->crew->in_call, false);
}

void gpcl_stop_workers(gpcl_workers *workers) {
  forget_inherited_crew(workers);
  gpcl_crew *crew = workers->crew;
  if (!crew)
    return;
  pthread_mutex_lock(&crew->lock);
  crew->stopping = true;
  pthread_mutex_unlock(&crew->lock);
  pthread_cond_broadcast(&crew->has_work);
  for (int thread = 0; thread < crew->size; thread++)
    pthread_join(crew->threads[thread], NULL);
  pthread_cond_destroy(&crew->finished);
  pthread_cond_destroy(&crew->has_work);
  pthread_mutex_destroy(&crew->lock);
  free(crew);
  workers->crew = NULL;
}

int gpcl_count_cores(void) {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}
