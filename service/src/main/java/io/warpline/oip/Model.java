package io.warpline.oip;

import io.warpline.format.value.Value;
import io.warpline.op.Op;
import io.warpline.op.OperandField;
import io.warpline.plan.JobReader;
import io.warpline.plan.JobSpec;
import io.warpline.plan.Program;
import io.warpline.tensor.HostAllocator;
import io.warpline.web.http.NamedValues;
import java.util.LinkedHashMap;
import java.util.List;

/** What an inference calls: an op, or one version of a saved program. */
sealed interface Model {
    String name();

    String version();

    /** The route under {@code /v1} that calls the same thing. */
    String route();

    List<OperandField> inputs();

    List<String> outputs();

    default boolean takesText() {
        return false;
    }

    /** Reads a call from an inference's parameters and its inputs. */
    JobSpec readCall(JobReader reader, NamedValues parameters, NamedValues inputs, HostAllocator memory);

    record OfOp(Op op) implements Model {
        /** An op has this one version. */
        static final String VERSION = "1";

        @Override
        public String name() {
            return op.name();
        }

        @Override
        public String version() {
            return VERSION;
        }

        @Override
        public String route() {
            return "/v1/ops/" + name();
        }

        @Override
        public List<OperandField> inputs() {
            return op.operands();
        }

        @Override
        public List<String> outputs() {
            return op.outputs();
        }

        @Override
        public JobSpec readCall(JobReader reader, NamedValues parameters, NamedValues inputs, HostAllocator memory) {
            parameters.addAll(inputs.rest());
            return reader.readCall(op, parameters.rest(), null);
        }
    }

    record OfProgram(Program program) implements Model {
        @Override
        public String name() {
            return program.name();
        }

        @Override
        public String version() {
            return Long.toString(program.version());
        }

        @Override
        public String route() {
            return "/v1/programs/" + name();
        }

        @Override
        public boolean takesText() {
            return program.textModel().isPresent();
        }

        @Override
        public List<OperandField> inputs() {
            if (takesText()) {
                return List.of(OperandField.required(Program.TextModel.TEXT));
            }
            return program.parameters().keySet().stream()
                    .map(name -> new OperandField(name, !program.isOptional(name), false))
                    .toList();
        }

        @Override
        public List<String> outputs() {
            return program.outputs();
        }

        /** The inputs go under {@code inputs}, so that one may have the name of an option. */
        @Override
        public JobSpec readCall(JobReader reader, NamedValues parameters, NamedValues inputs, HostAllocator memory) {
            parameters.add("inputs", Value.of(new LinkedHashMap<>(inputs.rest())));
            return reader.readProgramCall(program, parameters.rest(), null, memory);
        }
    }
}
