package io.warpline.backend.cuda;

import io.warpline.backend.cuda.compile.Cubins;
import io.warpline.backend.cuda.driver.Blas;
import io.warpline.backend.cuda.driver.Cufft;
import io.warpline.backend.cuda.driver.Cusolver;
import io.warpline.backend.cuda.driver.Driver;
import io.warpline.backend.cuda.driver.Nvml;
import io.warpline.backend.cuda.driver.Nvrtc;
import io.warpline.backend.cuda.worker.WorkerSettings;
import java.util.List;
import java.util.Optional;

/** The driver and NVIDIA's libraries, which are loaded once and shared by all of a machine's GPUs. */
record Toolkit(
        Driver driver,
        List<Nvrtc> nvrtcs,
        Cubins cubins,
        Optional<Blas> blas,
        Optional<Cusolver> cusolver,
        Optional<Cufft> cufft,
        Optional<Nvml> nvml,
        WorkerSettings workers) {}
