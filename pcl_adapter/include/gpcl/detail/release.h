// Lets plugins built on different releases of these headers share a process.
//
// The dynamic loader keeps one copy of each inline function, template instance and static variable
// that has the same name in two libraries. So the code follows three rules:
//
// 1. All internals, all process-wide state and every new class are in the inline namespace
//    GPCL_RELEASE. Their names differ between releases, and they may change freely.
// 2. The classes of release 0.1 are directly in namespace gpcl, where programs forward-declare
//    them. Their constructors and vtables are shared between releases, so their data members must
//    keep their layout and meaning. test/preload/release_plugin.cpp checks the layout.
// 3. Their members that use process-wide state are marked GPCL_PER_RELEASE, so that each plugin
//    runs its own.
//
// Inside a user's subclass, any member of its bases hides a global of the same name, even a private
// member. So a helper that is added to a released class or to its bases has a name that starts with
// "gpcl".
#pragma once

#include <gpcl/gpcl.h>

#define GPCL_JOIN_VERSION(major, minor, patch) v##major##_##minor##_##patch
#define GPCL_NAME_VERSION(major, minor, patch) GPCL_JOIN_VERSION(major, minor, patch)
#ifndef GPCL_RELEASE
#define GPCL_RELEASE GPCL_NAME_VERSION(GPCL_VERSION_MAJOR, GPCL_VERSION_MINOR, GPCL_VERSION_PATCH)
#endif

#define GPCL_QUOTE(name) #name
#define GPCL_ABI_TAG(name) __attribute__((abi_tag(GPCL_QUOTE(name))))
#define GPCL_PER_RELEASE GPCL_ABI_TAG(GPCL_RELEASE)
