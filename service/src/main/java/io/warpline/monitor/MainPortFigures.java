package io.warpline.monitor;

import org.springframework.boot.actuate.autoconfigure.web.server.ConditionalOnManagementPort;
import org.springframework.boot.actuate.autoconfigure.web.server.ManagementPortType;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** Keeps the figures that the console shows on the main port, when the actuator has moved to a port of its own. */
@RestController
@ConditionalOnManagementPort(ManagementPortType.DIFFERENT)
class MainPortFigures {
    private final DevicesEndpoint devices;
    private final TimingsEndpoint timings;
    private final KernelsEndpoint kernels;

    MainPortFigures(DevicesEndpoint devices, TimingsEndpoint timings, KernelsEndpoint kernels) {
        this.devices = devices;
        this.timings = timings;
        this.kernels = kernels;
    }

    @GetMapping("/actuator/devices")
    DevicesEndpoint.Devices devices() {
        return devices.devices();
    }

    @GetMapping("/actuator/timings")
    TimingsEndpoint.Timings timings() {
        return timings.timings();
    }

    @GetMapping("/actuator/kernels")
    KernelsEndpoint.Kernels kernels() {
        return kernels.kernels();
    }
}
