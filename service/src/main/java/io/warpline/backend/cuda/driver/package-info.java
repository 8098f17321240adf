/**
 * Bindings to the CUDA driver, cuBLAS, cuSOLVER, cuFFT, NVRTC and NVML. No JCuda type leaves this package.
 *
 * <ul>
 *   <li>Loading: Libraries, Library, JCudaNatives, CudaVersion and Unavailable.
 *   <li>The driver: Driver, Gpu, Context, GpuStream, Event and GpuGraph, with Status and Pointers.
 *   <li>Launches and copies: GpuFunction, KernelArguments, LaunchConfig, TensorMap and Staging.
 *   <li>cuBLAS: Blas runs a Gemm through a Binding, which is JCublasBinding or ForeignBlasBinding.
 *   <li>The other libraries: Cusolver, Cufft, Nvrtc and Nvml.
 * </ul>
 */
@NullMarked
package io.warpline.backend.cuda.driver;

import org.jspecify.annotations.NullMarked;
