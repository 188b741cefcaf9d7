#include "c_calls.h"

#include "classes.h"

#include <algorithm>

namespace bench {

CFilter::CFilter(const Target &target, const Points &points, std::size_t averaged)
    : context_(openContext(target)), input_memory_(context_.get(), target.memory, points),
      output_memory_(context_.get(), target.memory, points.size() * sizeof(Point)),
      cloud_(input_memory_.cloud()), output_(output_memory_.array(sizeof(Point))) {
  cloud_.field_count = averaged;
}

std::size_t CFilter::run(const gpcl_box *box, float leaf) {
  gpcl_voxel_options voxel{};
  std::fill_n(voxel.grid.leaf, 3, leaf);
  gpcl_step steps[2] = {};
  steps[0].box = box;
  steps[1].voxel = &voxel;
  gpcl_outputs outputs{};
  outputs.points = &output_;
  gpcl_context *context = context_.get();
  require(context, box ? gpcl_run_chain(context, &cloud_, steps, 2, &outputs)
                       : gpcl_voxel_grid(context, &cloud_, &voxel, &outputs));
  return output_.count;
}

std::size_t CFilter::cropAndVoxelGrid(float leaf) {
  gpcl_box box{};
  std::copy_n(kBoxMin, 3, box.min);
  std::copy_n(kBoxMax, 3, box.max);
  return run(&box, leaf);
}

void CFilter::selectRange(std::size_t first, std::size_t count) {
  cloud_.data = static_cast<const Point *>(input_memory_.cloud().data) + first;
  cloud_.count = count;
}

} // namespace bench
