package io.warpline.text;

import static io.warpline.onnx.OnnxFiles.FLOAT;
import static io.warpline.onnx.OnnxFiles.INT64;
import static io.warpline.onnx.OnnxFiles.floats;
import static io.warpline.onnx.OnnxFiles.input;
import static io.warpline.onnx.OnnxFiles.model;
import static io.warpline.onnx.OnnxFiles.node;
import static io.warpline.onnx.OnnxFiles.output;

import io.warpline.web.Client;
import java.util.List;

/** An encoder and a tokenizer whose embeddings can be worked out by hand. */
public final class TextFiles {
    /** Splits at white space, and puts the ids 1 and 2 around a text. Its own truncation and padding must be ignored. */
    public static final String TOKENIZER = """
            {'version': '1.0', 'added_tokens': [], 'normalizer': null, 'decoder': null,
             'truncation': {'direction': 'Right', 'max_length': 3, 'strategy': 'LongestFirst', 'stride': 0},
             'padding': {'strategy': {'Fixed': 9}, 'direction': 'Right', 'pad_to_multiple_of': null,
                         'pad_id': 0, 'pad_type_id': 0, 'pad_token': '?'},
             'pre_tokenizer': {'type': 'WhitespaceSplit'},
             'post_processor': {'type': 'BertProcessing', 'cls': ['<', 1], 'sep': ['>', 2]},
             'model': {'type': 'WordLevel', 'unk_token': '?',
                       'vocab': {'?': 0, '<': 1, '>': 2, 'a': 3, 'b': 9, '\u00e9': 6, 'NaN': 12, '-Inf': 15}}}""";

    private TextFiles() {}

    public static byte[] tokenizer() {
        return Client.json(TOKENIZER);
    }

    /** Gives each token, the padding too, the vector [id, 1]. */
    public static byte[] encoder() {
        float[] table = new float[32];
        for (int id = 0; id < 16; id++) {
            table[2 * id] = id;
            table[2 * id + 1] = 1;
        }
        return model(
                17,
                input("input_ids", INT64, "batch", "sequence"),
                input("attention_mask", INT64, "batch", "sequence"),
                floats("words", List.of(16, 2), table),
                node("Gather", "words input_ids", "vectors"),
                output("vectors", FLOAT, "batch", "sequence", 2));
    }
}
