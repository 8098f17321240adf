# The bundle (see bin/bundle) and CUDA's libraries on Debian, for linux/amd64.
# The driver comes from the host, through the NVIDIA container toolkit. .ci/container builds and runs this file.

FROM debian:13-slim AS cuda
RUN apt-get update && apt-get install --yes --no-install-recommends ca-certificates python3-pip
COPY deploy/cuda-libraries.txt /
# The wheels also hold libraries that Warpline never loads: NVBLAS, cuSOLVER for several GPUs, cuFFT's FFTW interface,
# the runtime and a second NVRTC. The headers are for users' kernels.
RUN pip install --no-cache-dir --no-deps --require-hashes --root-user-action=ignore --target /wheels \
        --requirement /cuda-libraries.txt \
    && mkdir --parents /opt/cuda/lib \
    && mv /wheels/nvidia/*/lib/*.so* /opt/cuda/lib \
    && cp --recursive /wheels/nvidia/cuda_runtime/include /wheels/nvidia/cuda_cccl/include \
        /wheels/nvidia/cuda_nvcc/include /opt/cuda \
    && mv /wheels/nvidia_cublas_*/licenses/License.txt /opt/cuda \
    && rm --recursive /wheels /opt/cuda/lib/libnvblas.* /opt/cuda/lib/libcusolverMg.* /opt/cuda/lib/libcufftw.* \
        /opt/cuda/lib/libcudart.* /opt/cuda/lib/*.alt.*

FROM debian:13-slim AS build
# The JDK's package fails to install without the folder for manual pages, which the slim image leaves out.
RUN mkdir --parents /usr/share/man/man1 \
    && apt-get update \
    && apt-get install --yes --no-install-recommends openjdk-25-jdk-headless maven unzip xz-utils zip
WORKDIR /source
COPY . .
RUN --mount=type=cache,target=/root/.m2 bin/bundle --folder /opt/warpline
# Spring needs the module java.desktop for its beans alone. Its libraries for graphics and sound would need X11 and ALSA.
RUN cd /opt/warpline/runtime/lib \
    && rm --force libawt*.so libjawt.so libfontmanager.so libjavajpeg.so libjsound.so liblcms.so libmlib_image.so \
        libsplashscreen.so
# The native libraries that the service unpacks from its jars, for the check of the last stage.
RUN for jar in /opt/warpline/lib/*.jar; do \
        if unzip -Z1 "$jar" | grep --quiet '\.so'; then unzip -q -j "$jar" '*.so*' -d /natives || exit; fi; \
    done

FROM debian:13-slim
RUN apt-get update \
    && apt-get install --yes --no-install-recommends curl \
    && rm --recursive /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --create-home warpline \
    && install --directory --mode 700 --owner warpline --group warpline /data
COPY --from=cuda /opt/cuda /opt/cuda
COPY --from=build /opt/warpline /opt/warpline
# Fails if anything links to a library that the image lacks, other than the driver's.
RUN --mount=type=bind,from=build,source=/natives,target=/natives \
    echo /opt/cuda/lib > /etc/ld.so.conf.d/cuda.conf \
    && ldconfig \
    && libraries=$(find /opt/cuda /opt/warpline/runtime /natives -name '*.so*') \
    && links=$(LD_LIBRARY_PATH=/natives:/opt/warpline/runtime/lib/server ldd $libraries) \
    && ! echo "$links" | grep 'not found' | grep --invert-match 'libcuda\.so\.1'

USER 10001
WORKDIR /home/warpline
VOLUME /data
# These ask the container toolkit for the driver's libcuda (compute) and NVML (utility).
ENV NVIDIA_VISIBLE_DEVICES=all \
    NVIDIA_DRIVER_CAPABILITIES=compute,utility
# Without it, Java reads a path as ASCII.
ENV LANG=C.UTF-8
# A published port reaches only a service that listens on every address. Warpline refuses to do that until it is
# told who may call: set WARPLINE_AUTH_KEYS_<TENANT>, or WARPLINE_AUTH_OPEN=true as the Compose files do.
ENV SERVER_ADDRESS=0.0.0.0 \
    WARPLINE_DATA_DIR=/data \
    WARPLINE_CUDA_LIBRARY_PATH=/opt/cuda/lib
EXPOSE 8080
HEALTHCHECK --interval=10s --timeout=3s --start-period=30s \
    CMD curl --fail --silent "http://localhost:${SERVER_PORT:-8080}/actuator/health/readiness" || exit 1
ENTRYPOINT ["/opt/warpline/bin/warpline"]
