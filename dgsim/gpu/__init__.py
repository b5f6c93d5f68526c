"""The device, the launch layer and the Warp kernels."""
