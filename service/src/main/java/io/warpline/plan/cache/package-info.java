/** The cache that lets a job skip lowering and planning if one of the same form has come before. */
@NullMarked
package io.warpline.plan.cache;

import org.jspecify.annotations.NullMarked;
