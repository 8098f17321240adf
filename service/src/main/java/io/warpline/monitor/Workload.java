package io.warpline.monitor;

import java.util.Comparator;

/** The jobs of one op or program on one device. {@link ProgramLabels} bounds how many there are. */
record Workload(String op, String device) {
    static final Comparator<Workload> ORDER = Comparator.comparing(Workload::op).thenComparing(Workload::device);
}
