// Crops and thins the scans on `points`, straight from their bytes, and publishes `filtered`.
#include <gpcl/chain.h>

#include <ros/ros.h>
#include <sensor_msgs/PointCloud2.h>

namespace {

class ScanFilter {
public:
  ScanFilter() {
    const ros::NodeHandle settings("~");
    const double reach = settings.param("reach", 30.0);
    chain_.cropBox({-reach, -reach, -reach}, {reach, reach, reach})
        .voxelGrid(settings.param("leaf", 0.2));
    publisher_ = node_.advertise<sensor_msgs::PointCloud2>("filtered", 1);
    subscriber_ = node_.subscribe("points", 1, &ScanFilter::filter, this);
  }

private:
  void filter(const sensor_msgs::PointCloud2 &scan) {
    if (chain_.filter(scan, filtered_))
      publisher_.publish(filtered_);
    else
      ROS_ERROR_THROTTLE(1, "scan dropped: %s", chain_.getLastError().c_str());
  }

  gpcl::Chain chain_;
  sensor_msgs::PointCloud2 filtered_; // keeps its memory from scan to scan
  ros::NodeHandle node_;
  ros::Publisher publisher_;
  ros::Subscriber subscriber_;
};

} // namespace

int main(int argc, char **argv) { // NOLINT(bugprone-exception-escape): ROS's own errors end it
  ros::init(argc, argv, "scan_filter");
  ScanFilter filter;
  ros::spin();
}
