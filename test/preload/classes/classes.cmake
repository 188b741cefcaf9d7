# Classes that are no pcl::Filter, with up to three template parameters and two arguments.
gpcl_class(KdTreeFLANN HEADER kdtree/kdtree_flann.h TEMPLATE PointT Dist
  INCLUDES pcl/kdtree/kdtree.h
  MEMBERS "setInputCloud(const PointCloudConstPtr &, const IndicesConstPtr &)")
gpcl_class(EuclideanClusterExtraction HEADER segmentation/extract_clusters.h TEMPLATE PointT
  INCLUDES pcl/search/pcl_search.h
  MEMBERS "extract(std::vector<pcl::PointIndices> &)")
gpcl_class(SACSegmentation HEADER segmentation/sac_segmentation.h TEMPLATE PointT
  INCLUDES pcl/sample_consensus/sac.h
  VIRTUAL MEMBERS "segment(pcl::PointIndices &, pcl::ModelCoefficients &)")
gpcl_class(NormalEstimation HEADER features/normal_3d.h TEMPLATE PointInT PointOutT
  INCLUDES pcl/features/feature.h
  MEMBERS "computeFeature(PointCloudOut &)")
gpcl_class(IterativeClosestPoint HEADER registration/icp.h TEMPLATE Source Target Scalar
  INCLUDES pcl/registration/registration.h
  MEMBERS "computeTransformation(PointCloudSource &, const Matrix4 &)")
