#include "driver.h"

#include <boost/preprocessor/seq/for_each.hpp>
#include <boost/preprocessor/stringize.hpp>

#include <stdexcept>

namespace adapter_test {
namespace {

// The selecting filters share all that depends on the point type, so CropBox stands for them.
template <typename PointT>
Subject subjectOf(const char *name) {
  return {name,
          prototypeOf<PointT>(),
          false,
          {drive<pcl::VoxelGrid, gpcl::VoxelGrid, PointT>,
           drive<pcl::CropBox, gpcl::CropBox, PointT>, nullptr, nullptr}};
}

} // namespace

#define GPCL_SUBJECT_OF(unused, data, PointT) subjectOf<PointT>(BOOST_PP_STRINGIZE(PointT)),

const std::vector<Subject> &pclPointTypes() {
  static const std::vector<Subject> subjects{
      BOOST_PP_SEQ_FOR_EACH(GPCL_SUBJECT_OF, ~, PCL_XYZ_POINT_TYPES)};
  return subjects;
}

const Subject &pclPointType(const char *name) {
  for (const Subject &subject : pclPointTypes())
    if (subject.name == std::string("pcl::") + name)
      return subject;
  throw std::invalid_argument(std::string("PCL has no ") + name);
}

} // namespace adapter_test
