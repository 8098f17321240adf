/**
 * Compiles users' CUDA C++. {@link io.warpline.backend.cuda.usercode.ConfinedCompiler} runs in the service, and hands each source to
 * a sandboxed {@code CompilerMain}, where all that reads the user's text runs.
 */
@NullMarked
package io.warpline.backend.cuda.usercode;

import org.jspecify.annotations.NullMarked;
