/** Text for models: Hugging Face's tokenizers, in processes of their own, and the pooling that makes embeddings. */
@NullMarked
package io.warpline.text;

import org.jspecify.annotations.NullMarked;
