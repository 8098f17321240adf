/** The layers of neural networks: convolution, pooling, attention, layer norm and GELU. */
@NullMarked
package io.warpline.op.catalogue.network;

import org.jspecify.annotations.NullMarked;
