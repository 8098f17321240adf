/** OpenAI's route for embeddings. */
@NullMarked
package io.warpline.web.embeddings;

import org.jspecify.annotations.NullMarked;
