package io.warpline.oip;

import io.warpline.format.Decoder;
import io.warpline.format.FramedBody;
import io.warpline.format.value.Value;
import io.warpline.op.OperandField;
import io.warpline.op.OptionType;
import io.warpline.plan.Fields;
import io.warpline.plan.JobReader;
import io.warpline.plan.JobSpec;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import io.warpline.tensor.HostAllocator;
import io.warpline.tensor.TensorType;
import io.warpline.web.http.NamedValues;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Parses an inference request: its inputs and parameters become the arguments and options of a call. */
final class InferenceReader {
    /** What KServe's examples and MLServer's request codecs call inputs. They are operands by position. */
    private static final Pattern UNNAMED_INPUT = Pattern.compile("input-\\d+");

    /** MLServer's parameter for the codec that made an input. Its codecs write NaN as null. */
    private static final String CONTENT_TYPE = "content_type";

    /** What MLServer may put among the parameters of a request, an input or an output. None of it is for the model. */
    private static final List<String> MLSERVER_PARAMETERS = List.of(CONTENT_TYPE, "headers");

    private final Model model;
    private final NamedValues call;
    private final Decoder decoder;
    private final FramedBody body;
    private final NamedValues tensors = new NamedValues();
    private final Map<String, List<Value>> lists = new HashMap<>();
    private final List<Value> unnamed = new ArrayList<>();

    InferenceReader(Model model, NamedValues query, Decoder decoder, FramedBody body) {
        this.model = model;
        this.call = query;
        this.decoder = decoder;
        this.body = body;
    }

    Inference read(JobReader reader, HostAllocator memory) throws IOException {
        Fields document = new Fields(body.document().fields());
        String id = document.take("id", OptionType.TEXT).orElse(null);
        List<Value> inputs = document.take("inputs").map(Value::items).orElse(List.of());
        List<Value> outputs = document.take("outputs").map(Value::items).orElse(List.of());
        // KServe's client repeats these in the body. As on its own server, the URL decides.
        document.take("model_name");
        document.take("model_version");
        Map<String, Value> parameters = parameters(document);
        boolean fromCodec = hasContentType(parameters);
        parameters.forEach((name, value) -> call.add(name, Problem.blaming(name, () -> asInAQuery(value))));
        document.requireNoOthers();
        boolean binary = takeProtocolParameters();

        for (Value input : inputs) {
            addInput(new Fields(Problem.blaming("inputs", input::fields)), fromCodec, memory);
        }
        body.requireEnd();
        nameByPosition();
        lists.forEach((name, items) -> tensors.add(name, Value.of(items)));

        JobSpec spec = model.readCall(reader, call, tensors, memory);
        if (spec.options().dryRun()) {
            throw Problem.invalid("dryRun", "the protocol has no dry run; use POST " + model.route() + ".");
        }
        return outputs.isEmpty()
                ? new Inference(model, spec, id, binary ? spec.outputs().keySet() : Set.of())
                : withOutputs(spec, id, outputs, binary);
    }

    /** The protocol's parameters are strings, numbers and flags, so a list comes as text: {@code "0,2"}. */
    private Value asInAQuery(Value parameter) {
        return parameter.isText() ? decoder.text(parameter.text()) : parameter;
    }

    /** Takes those that are not the model's, and says whether outputs are binary by default. */
    private boolean takeProtocolParameters() {
        MLSERVER_PARAMETERS.forEach(call::take);
        call.take("priority"); // A hint, and the queue has one level.
        call.take("timeout")
                .map(value -> OptionType.INTEGER.read("timeout", value))
                .filter(microseconds -> microseconds != 0)
                .ifPresent(microseconds -> call.add("timeout", decoder.text(microseconds + "e-6")));
        return call.take("binary_data_output")
                .map(value -> OptionType.FLAG.read("binary_data_output", value))
                .orElse(false);
    }

    private void addInput(Fields input, boolean fromCodec, HostAllocator memory) throws IOException {
        String name = input.take("name", OptionType.TEXT).orElseThrow(() -> missing("inputs", "an input", "name"));
        Value tensor;
        try {
            tensor = tensor(name, input, fromCodec, memory);
        } catch (Problem problem) {
            throw problem.inField(name);
        }
        if (UNNAMED_INPUT.matcher(name).matches() && !model.inputs().contains(OperandField.required(name))) {
            unnamed.add(tensor);
            return;
        }
        for (OperandField field : model.inputs()) {
            if (field.list() && name.startsWith(field.name() + ".")) {
                List<Value> items = lists.computeIfAbsent(field.name(), _ -> new ArrayList<>());
                String due = field.name() + "." + items.size();
                if (!name.equals(due)) {
                    throw Problem.invalid(
                            name, "found %s where %s is due; send them in order.".formatted(Problem.quote(name), due));
                }
                items.add(tensor);
                return;
            }
        }
        tensors.add(name, tensor);
    }

    /** Gives the unnamed inputs, in order, to the operands that are not given otherwise. A list takes all the rest. */
    private void nameByPosition() {
        for (OperandField field : model.inputs()) {
            if (unnamed.isEmpty() || isGiven(field.name())) {
                continue;
            }
            if (field.list()) {
                lists.put(field.name(), List.copyOf(unnamed));
                unnamed.clear();
            } else {
                tensors.add(field.name(), unnamed.removeFirst());
            }
        }
        if (!unnamed.isEmpty()) {
            throw Problem.invalid(
                    "inputs",
                    "%s has no operand left for an input named by its position; drop it, or name each input for its operand."
                            .formatted(model.name()));
        }
    }

    private boolean isGiven(String input) {
        return call.rest().containsKey(input) || tensors.rest().containsKey(input) || lists.containsKey(input);
    }

    private Value tensor(String name, Fields input, boolean fromCodec, HostAllocator memory) throws IOException {
        String what = "the input " + Problem.quote(name);
        String datatype = input.take("datatype", OptionType.TEXT).orElseThrow(() -> missing(name, what, "datatype"));
        boolean isText = model.takesText() && datatype.equals(Datatypes.BYTES);
        TensorType type = body.type(
                isText ? DType.UINT8 : Datatypes.named(datatype),
                input.take("shape").orElseThrow(() -> missing(name, what, "shape")));
        Optional<Value> data = input.take("data");
        Map<String, Value> given = parameters(input);
        Fields parameters = new Fields(given);
        MLSERVER_PARAMETERS.forEach(parameters::take);
        Optional<Long> size = parameters.take("binary_data_size", OptionType.INTEGER);
        input.requireNoOthers();
        parameters.requireNoOthers();
        if (data.isPresent() == size.isPresent()) {
            throw Problem.invalid(
                    name, what + " needs either data or the parameter binary_data_size; give exactly one.");
        }
        if (isText) {
            return data.isPresent()
                    ? TextInputs.listed(data.get(), type.shape())
                    : TextInputs.read(body, size.get(), type.shape(), memory);
        }
        if (data.isPresent()) {
            return body.listed(type, data.get(), fromCodec || hasContentType(given));
        }
        if (size.get() != type.bytes()) {
            throw new Problem(
                    Code.SHAPE_MISMATCH,
                    "%s has a binary_data_size of %d but %s takes %d bytes; check datatype and shape."
                            .formatted(what, size.get(), type, type.bytes()));
        }
        return Value.of(body.next(type));
    }

    private Inference withOutputs(JobSpec spec, @Nullable String id, List<Value> wanted, boolean binaryByDefault) {
        SequencedMap<String, String> outputs = new LinkedHashMap<>();
        Set<String> binary = new HashSet<>();
        for (Value value : wanted) {
            Fields output = new Fields(Problem.blaming("outputs", value::fields));
            String name =
                    output.take("name", OptionType.TEXT).orElseThrow(() -> missing("outputs", "an output", "name"));
            if (!model.outputs().contains(name)) {
                throw new Problem(
                                Code.UNKNOWN_NAME,
                                "%s has no output %s; use %s."
                                        .formatted(
                                                model.name(), Problem.quote(name), String.join(", ", model.outputs())))
                        .inField("outputs");
            }
            outputs.put(name, spec.steps().getFirst().nameOf(name));
            Fields parameters = new Fields(parameters(output));
            MLSERVER_PARAMETERS.forEach(parameters::take);
            if (parameters.take("binary_data", OptionType.FLAG).orElse(binaryByDefault)) {
                binary.add(name);
            }
            output.requireNoOthers();
            parameters.requireNoOthers();
        }
        return new Inference(model, spec.withOutputs(outputs), id, binary);
    }

    private static Map<String, Value> parameters(Fields owner) {
        return owner.take("parameters")
                .<Map<String, Value>>map(value -> Problem.blaming("parameters", value::fields))
                .orElse(Map.of());
    }

    private static boolean hasContentType(Map<String, Value> parameters) {
        Value contentType = parameters.get(CONTENT_TYPE);
        return contentType != null && !contentType.isNull();
    }

    private static Problem missing(String field, String owner, String member) {
        return Problem.invalid(field, "%s has no %s; add it.".formatted(owner, member));
    }
}
