// gpcl's headers include PCL's implementations, so that a user's point type links with no more
// includes. GPCL_USE_PRECOMPILED(member) keeps them from compiling `member(PointT)` again for PCL's
// own types, which would be slow and would displace the copy in PCL's library. The swap does mean
// to displace that copy, so there it does nothing.
#pragma once

#include <pcl/point_types.h>

#include <boost/preprocessor/seq/for_each.hpp>

#if defined(PCL_NO_PRECOMPILE) || __has_include(<gpcl/swap.h>)
#define GPCL_USE_PRECOMPILED(member)
#else
#define GPCL_DECLARE_PRECOMPILED(unused, member, PointT) extern template void member(PointT);
#define GPCL_USE_PRECOMPILED(member)                                                               \
  BOOST_PP_SEQ_FOR_EACH(GPCL_DECLARE_PRECOMPILED, member, PCL_XYZ_POINT_TYPES)
#endif
