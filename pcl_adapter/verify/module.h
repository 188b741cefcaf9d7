/* libgpcl_verify.so: the process's one record of what GPCL_VERIFY finds. */
#ifndef GPCL_VERIFY_MODULE_H
#define GPCL_VERIFY_MODULE_H

#include <gpcl/verify/call.h>

/* The members of gpcl_verify_module. */
bool is_running_pcl(void);
bool is_due(const char *subject);
bool enter_pcl(const gpcl_verify_call *given);
void leave_pcl(const gpcl_verify_call *given, bool finished);

#endif
