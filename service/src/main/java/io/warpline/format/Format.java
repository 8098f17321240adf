package io.warpline.format;

import io.warpline.format.binary.Npy;
import io.warpline.format.binary.Npz;
import io.warpline.format.binary.Safetensors;
import io.warpline.format.io.FileElements;
import io.warpline.format.io.Limits;
import io.warpline.format.json.Json;
import io.warpline.format.json.JsonTensorWriter;
import io.warpline.format.table.csv.CsvWriter;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import io.warpline.tensor.HostTensor;
import io.warpline.tensor.TensorType;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.SequencedMap;
import tools.jackson.core.JsonGenerator;

/** The formats that tensors travel in, and the writing of each. {@link Decoder} reads them. */
public enum Format {
    JSON("application/json"),
    NPY("application/x-npy"),
    NPZ("application/x-npz", "application/zip"),
    SAFETENSORS("application/x-safetensors"),
    RAW("application/octet-stream"),
    CSV("text/csv", "text/tab-separated-values", "application/csv"),
    ARROW("application/vnd.apache.arrow.file", "application/vnd.apache.arrow.stream"),
    PARQUET("application/vnd.apache.parquet", "application/x-parquet");

    /** The first is that of a reply. A request may have any. */
    @SuppressWarnings("ImmutableEnumChecker")
    private final List<String> mediaTypes;

    Format(String... mediaTypes) {
        this.mediaTypes = List.of(mediaTypes);
    }

    static Optional<Format> ofMediaType(String mediaType) {
        return Arrays.stream(values())
                .filter(format -> format.mediaTypes.contains(mediaType))
                .findFirst();
    }

    /** The formats that a reply can have. */
    public static List<Format> written() {
        return Arrays.stream(values())
                .filter(format -> format != ARROW && format != PARQUET)
                .toList();
    }

    public static SequencedMap<String, TensorType> typesOf(Map<String, HostTensor> tensors) {
        SequencedMap<String, TensorType> types = new LinkedHashMap<>();
        tensors.forEach((name, tensor) -> types.put(name, tensor.type()));
        return types;
    }

    public String mediaType() {
        return mediaTypes.getFirst();
    }

    /** Why this format can't carry these tensors, if it can't. */
    public Optional<Problem> refusal(Map<String, TensorType> types, Limits limits) {
        if (this == JSON) {
            return JsonTensorWriter.refusal(types.values(), limits);
        }
        if (!written().contains(this)) {
            return refuse(this + " is read and not written; use csv or npy.");
        }
        if ((this == NPY || this == RAW || this == CSV) && types.size() != 1) {
            return refuse("%s carries exactly one tensor and the reply has %d; use json, npz or safetensors."
                    .formatted(this, types.size()));
        }
        if ((this == NPY || this == NPZ) && types.values().stream().anyMatch(type -> type.dtype() == DType.BFLOAT16)) {
            return refuse(this + " has no bfloat16; use json, safetensors or raw, or convert with astype.");
        }
        if (this == CSV && only(types).dtype().isComplex()) {
            return refuse("csv has no %s; use json or npy, or take real and imag."
                    .formatted(only(types).dtype()));
        }
        if (this == CSV && only(types).shape().rank() > 2) {
            return refuse("csv carries up to 2 axes and the tensor is %s; reshape it, or use npy."
                    .formatted(only(types).shape()));
        }
        if (this == SAFETENSORS && types.containsKey(Safetensors.METADATA)) {
            return refuse("safetensors reserves the name " + Safetensors.METADATA + "; rename that output.");
        }
        return Optional.empty();
    }

    private static Optional<Problem> refuse(String detail) {
        return Optional.of(new Problem(Code.NOT_ACCEPTABLE, detail));
    }

    /** How many bytes {@link #write} will give, where that is known beforehand. */
    public OptionalLong length(Map<String, TensorType> types, Map<String, String> metadata) {
        long elements = types.values().stream().mapToLong(TensorType::bytes).sum();
        return switch (this) {
            case JSON, NPZ, CSV, ARROW, PARQUET -> OptionalLong.empty();
            case NPY -> OptionalLong.of(Npy.header(only(types)).length + elements);
            case SAFETENSORS -> OptionalLong.of(Safetensors.header(types, metadata).length + elements);
            case RAW -> OptionalLong.of(elements);
        };
    }

    /** Writes tensors for which there is no {@link #refusal}, and leaves {@code out} open. */
    public void write(Map<String, HostTensor> tensors, Map<String, String> metadata, OutputStream out)
            throws IOException {
        switch (this) {
            case JSON -> {
                try (JsonGenerator json = Json.generator(out)) {
                    JsonTensorWriter.writeAll(tensors, JsonTensorWriter.Encoding.NUMBERS, json);
                }
            }
            case NPY -> Npy.write(only(tensors), out);
            case NPZ -> Npz.write(tensors, out);
            case SAFETENSORS -> {
                out.write(Safetensors.header(typesOf(tensors), metadata));
                Safetensors.writeElements(tensors, out);
            }
            case RAW -> FileElements.write(only(tensors).data(), out);
            case CSV -> CsvWriter.write(only(tensors), List.of(), out);
            case ARROW, PARQUET -> throw new IllegalStateException(this + " is not written");
        }
    }

    private static <T> T only(Map<String, T> tensors) {
        return tensors.values().iterator().next();
    }

    /** The name that {@code format=} takes. */
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
