// gpcl's headers include PCL's implementations, so that a user's point type links with no more
// includes. GPCL_USE_PRECOMPILED(hook) keeps that from compiling `hook(PointT)` again for PCL's own
// types, which would be slow and would displace the copy in libpcl_filters.
#pragma once

#include <pcl/point_types.h>

#include <boost/preprocessor/seq/for_each.hpp>

#ifdef PCL_NO_PRECOMPILE
#define GPCL_USE_PRECOMPILED(hook)
#else
#define GPCL_DECLARE_PRECOMPILED(unused, hook, PointT) extern template void hook(PointT);
#define GPCL_USE_PRECOMPILED(hook)                                                                 \
  BOOST_PP_SEQ_FOR_EACH(GPCL_DECLARE_PRECOMPILED, hook, PCL_XYZ_POINT_TYPES)
#endif
