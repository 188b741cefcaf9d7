#include "backend/gpu/start.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

/* CUDA and OpenCL share this state, because one vendor's two drivers share their connection to the
 * GPU: a fork after either has started spoils both. */
static struct {
  pthread_mutex_t lock;
  pthread_cond_t settled;
  _Atomic pid_t process;
  atomic_bool exiting;
  int starting; /* how many devices are starting */
} drivers = {.lock = PTHREAD_MUTEX_INITIALIZER, .settled = PTHREAD_COND_INITIALIZER};

static const char *name_of(gpcl_backend id) {
  return id == GPCL_BACKEND_CUDA ? "CUDA" : "OpenCL";
}

gpcl_status gpcl_claim_driver(gpcl_backend id, gpcl_error *error) {
  pid_t owner = 0;
  const pid_t self = getpid();
  if (!atomic_compare_exchange_strong(&drivers.process, &owner, self) && owner != self)
    return GPCL_FAIL(error, GPCL_ERROR_UNAVAILABLE, "%s cannot be used after a fork", name_of(id));
  return GPCL_OK;
}

static void before_exit(void) {
  if (drivers.process != getpid())
    return;
  drivers.exiting = true;
  pthread_mutex_lock(&drivers.lock);
  while (drivers.starting > 0)
    pthread_cond_wait(&drivers.settled, &drivers.lock);
  pthread_mutex_unlock(&drivers.lock);
}

void gpcl_hold_up_exit(void) {
  (void)atexit(before_exit);
}

bool gpcl_is_exiting(void) {
  return drivers.exiting;
}

/* A driver's compiler registers exit handlers for its static objects at any moment, so one of its
 * handlers can be newer than ours, and run first. Thread-local destructors run before all exit
 * handlers, so the main thread is given one that waits for the start. */
extern int __cxa_thread_atexit_impl(void (*run)(void *), void *argument, void *library)
    __attribute__((weak));

static void end_main_thread(void *unused) {
  (void)unused;
  before_exit();
}

__attribute__((constructor)) static void watch_main_thread(void) {
  if (__cxa_thread_atexit_impl && syscall(SYS_gettid) == getpid())
    __cxa_thread_atexit_impl(end_main_thread, NULL, &drivers);
}

static void *run_start(void *argument) {
  gpcl_start *start = argument;
  const bool prepared = start->prepare(start->device, &start->why_failed) == GPCL_OK;
  pthread_mutex_lock(&drivers.lock);
  start->state = prepared ? GPCL_READY : GPCL_FAILED;
  drivers.starting--;
  pthread_cond_broadcast(&drivers.settled);
  pthread_mutex_unlock(&drivers.lock);
  return NULL;
}

/* True for the one caller that must run `prepare`. With `wait`, the others wait for it. */
static bool begin(gpcl_start *start, bool wait) {
  pthread_mutex_lock(&drivers.lock);
  const bool first = start->state == GPCL_ASLEEP;
  if (first) {
    start->state = GPCL_STARTING;
    drivers.starting++;
  }
  while (wait && !first && start->state == GPCL_STARTING)
    pthread_cond_wait(&drivers.settled, &drivers.lock);
  pthread_mutex_unlock(&drivers.lock);
  return first;
}

gpcl_status gpcl_start_device(gpcl_start *start, gpcl_backend id, int device,
                              gpcl_status (*prepare)(int device, gpcl_error *error),
                              gpcl_patience patience, gpcl_error *error) {
  const bool wait = patience == GPCL_WAKE_AND_WAIT;
  if (start->state == GPCL_ASLEEP && patience == GPCL_IF_AWAKE)
    return GPCL_FAIL(error, GPCL_ERROR_UNAVAILABLE, "the GPU has not been woken");
  GPCL_TRY(gpcl_claim_driver(id, error));
  if (start->state < GPCL_READY && begin(start, wait)) {
    start->device = device;
    start->prepare = prepare;
    pthread_t thread;
    gpcl_hold_up_exit();
    if (!wait && gpcl_start_thread(&thread, run_start, start))
      pthread_detach(thread);
    else
      run_start(start);
  }
  if (start->state == GPCL_STARTING)
    return GPCL_FAIL(error, GPCL_ERROR_UNAVAILABLE, "the %s driver is still starting", name_of(id));
  if (start->state == GPCL_FAILED)
    return GPCL_FAIL(error, GPCL_ERROR_UNAVAILABLE, "%s", start->why_failed.message);
  return GPCL_OK;
}
