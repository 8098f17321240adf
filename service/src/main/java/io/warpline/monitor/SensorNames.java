package io.warpline.monitor;

import io.warpline.backend.Readings.Sensor;

/**
 * The names of one of a GPU's sensors.
 *
 * @param field its name in {@code /actuator/devices}
 * @param metric dcgm-exporter's name for it, in the same unit
 */
record SensorNames(String field, String metric, String help) {
    static SensorNames of(Sensor sensor) {
        return switch (sensor) {
            case TEMPERATURE_CELSIUS ->
                new SensorNames("temperatureCelsius", "DCGM_FI_DEV_GPU_TEMP", "Temperature of the GPU, in Celsius");
            case MEMORY_TEMPERATURE_CELSIUS ->
                new SensorNames(
                        "memoryTemperatureCelsius", "DCGM_FI_DEV_MEMORY_TEMP", "Temperature of its memory, in Celsius");
            case POWER_WATTS -> new SensorNames("powerWatts", "DCGM_FI_DEV_POWER_USAGE", "Power drawn, in W");
            case ENERGY_MILLIJOULES ->
                new SensorNames(
                        "energyMillijoules",
                        "DCGM_FI_DEV_TOTAL_ENERGY_CONSUMPTION",
                        "Energy used since the driver was loaded, in mJ");
            case SM_CLOCK_MHZ -> new SensorNames("smClockMhz", "DCGM_FI_DEV_SM_CLOCK", "Clock of the SMs, in MHz");
            case MEMORY_CLOCK_MHZ ->
                new SensorNames("memoryClockMhz", "DCGM_FI_DEV_MEM_CLOCK", "Clock of the memory, in MHz");
            case UTILIZATION_PERCENT ->
                new SensorNames(
                        "utilizationPercent", "DCGM_FI_DEV_GPU_UTIL", "Time in which any kernel ran, in percent");
            case MEMORY_UTILIZATION_PERCENT ->
                new SensorNames(
                        "memoryUtilizationPercent",
                        "DCGM_FI_DEV_MEM_COPY_UTIL",
                        "Time in which memory was read or written, in percent");
            case MEMORY_USED_MIB ->
                new SensorNames("memoryUsedMib", "DCGM_FI_DEV_FB_USED", "Memory that all processes use, in MiB");
            case MEMORY_FREE_MIB -> new SensorNames("memoryFreeMib", "DCGM_FI_DEV_FB_FREE", "Free memory, in MiB");
            case MEMORY_RESERVED_MIB ->
                new SensorNames("memoryReservedMib", "DCGM_FI_DEV_FB_RESERVED", "Memory that the driver keeps, in MiB");
        };
    }
}
