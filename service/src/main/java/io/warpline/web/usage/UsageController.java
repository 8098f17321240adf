package io.warpline.web.usage;

import io.warpline.op.OptionType;
import io.warpline.plan.Fields;
import io.warpline.problem.Problem;
import io.warpline.store.Storage;
import io.warpline.store.tensor.Quota;
import io.warpline.usage.Usage;
import io.warpline.usage.UsageLedger;
import io.warpline.web.http.Replies;
import io.warpline.web.http.RequestDecoder;
import io.warpline.web.http.Tenants;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.core.JsonGenerator;

/** Reports a tenant's usage by day, or to the operator, every tenant's. */
@RestController
class UsageController {
    private static final int DEFAULT_DAYS = 30;
    private static final int MAX_DAYS = 366;
    private static final int DAY_HEAP_BYTES = 256;

    private static final OptionType<LocalDate> DATE = new OptionType<>("a date such as 2026-01-31", Map.of(), value -> {
        try {
            return Optional.of(LocalDate.parse(value.text())).filter(date -> Math.abs(date.getYear()) <= 9999);
        } catch (DateTimeParseException _) {
            return Optional.empty();
        }
    });

    private final UsageLedger ledger;
    private final Storage storage;
    private final RequestDecoder.Factory decoders;

    UsageController(UsageLedger ledger, Storage storage, RequestDecoder.Factory decoders) {
        this.ledger = ledger;
        this.storage = storage;
        this.decoders = decoders;
    }

    @GetMapping("/v1/usage")
    void usage(HttpServletRequest request, HttpServletResponse response) throws IOException {
        try (RequestDecoder decoder = decoders.open(request)) {
            Fields query = decoder.queryFields();
            LocalDate to = query.take("to", DATE).orElseGet(ledger::today);
            LocalDate from = query.take("from", DATE).orElse(to.minusDays(DEFAULT_DAYS - 1));
            String tenant = Tenants.takeVisible(request, query).orElse(null);
            query.requireNoOthers();
            requireSpan(from, to);

            Map<String, SortedMap<LocalDate, Usage>> used = ledger.read(tenant, from, to);
            long days = used.values().stream().mapToLong(Map::size).sum();
            decoder.memory().useHeap(DAY_HEAP_BYTES * days);
            Map<String, Long> stored = tenant == null ? storage.heldByEach() : Map.of(tenant, storage.heldBy(tenant));
            Replies.json(response, json -> {
                json.writeStringProperty("from", from.toString());
                json.writeStringProperty("to", to.toString());
                if (tenant == null) {
                    writeAll(used, stored, json);
                } else {
                    writeTenant(tenant, used, stored, json);
                }
            });
        }
    }

    private static void requireSpan(LocalDate from, LocalDate to) {
        long days = ChronoUnit.DAYS.between(from, to) + 1;
        if (days < 1) {
            throw Problem.invalid(
                    "from", "from is %s, which is after to, %s; give an earlier date.".formatted(from, to));
        }
        if (days > MAX_DAYS) {
            throw Problem.invalid(
                    "from", "%s to %s is %d days; ask for up to %d at a time.".formatted(from, to, days, MAX_DAYS));
        }
    }

    private void writeAll(Map<String, SortedMap<LocalDate, Usage>> used, Map<String, Long> stored, JsonGenerator json) {
        SortedMap<LocalDate, Usage> sums = new TreeMap<>();
        used.values().forEach(days -> days.forEach((date, usage) -> sums.merge(date, usage, Usage::plus)));
        writeDays(sums, json);
        json.writeNumberProperty(
                "storedBytes",
                stored.values().stream().mapToLong(Long::longValue).sum());

        SortedSet<String> tenants = new TreeSet<>(used.keySet());
        tenants.addAll(stored.keySet());
        json.writeArrayPropertyStart("tenants");
        for (String tenant : tenants) {
            json.writeStartObject();
            writeTenant(tenant, used, stored, json);
            json.writeEndObject();
        }
        json.writeEndArray();
    }

    private void writeTenant(
            String tenant,
            Map<String, SortedMap<LocalDate, Usage>> used,
            Map<String, Long> stored,
            JsonGenerator json) {
        json.writeStringProperty("tenant", tenant);
        writeDays(used.getOrDefault(tenant, Collections.emptySortedMap()), json);
        json.writeNumberProperty("storedBytes", stored.getOrDefault(tenant, 0L));
        if (!storage.quota().equals(Quota.NONE)) {
            json.writeNumberProperty("quotaBytes", storage.quota().bytes());
        }
    }

    private static void writeDays(SortedMap<LocalDate, Usage> days, JsonGenerator json) {
        json.writeArrayPropertyStart("days");
        days.forEach((date, usage) -> {
            json.writeStartObject();
            json.writeStringProperty("date", date.toString());
            json.writeNumberProperty("jobs", usage.jobs());
            json.writeName("deviceSeconds")
                    .writeNumber(BigDecimal.valueOf(usage.deviceNanos(), 9).toPlainString());
            json.writeNumberProperty("bytesIn", usage.bytesIn());
            json.writeNumberProperty("bytesOut", usage.bytesOut());
            json.writeEndObject();
        });
        json.writeEndArray();
    }
}
