/** What every kernel needs in order to be launched: the target GPU, grids, workspaces and the launcher. */
@NullMarked
package io.warpline.backend.cuda.launch;

import org.jspecify.annotations.NullMarked;
