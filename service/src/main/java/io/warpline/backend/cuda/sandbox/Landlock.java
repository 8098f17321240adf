package io.warpline.backend.cuda.sandbox;

import java.io.File;

/** A Landlock ruleset, which denies all that the kernel's ABI can, except at the paths that it is told to allow. */
final class Landlock {
    private static final long EXECUTE = 1;
    private static final long WRITE_FILE = 1 << 1;
    private static final long READ_FILE = 1 << 2;
    private static final long READ_DIR = 1 << 3;
    private static final long MAKE_CHAR = 1 << 6;
    private static final long MAKE_BLOCK = 1 << 11;
    private static final long TRUNCATE = 1 << 14;
    private static final long IOCTL_DEV = 1 << 15;
    private static final long RESOLVE_UNIX = 1 << 16;

    static final long READ = EXECUTE | READ_FILE | READ_DIR;
    static final long WRITE = ~(MAKE_CHAR | MAKE_BLOCK);

    /** The rights that a rule for a file may have. The others apply only to folders. */
    private static final long FILE_RIGHTS = EXECUTE | WRITE_FILE | READ_FILE | TRUNCATE | IOCTL_DEV | RESOLVE_UNIX;

    /** How many rights over files each ABI knows, from ABI 1. */
    private static final int[] RIGHTS_BY_ABI = {13, 14, 15, 15, 16, 16, 16, 16, 17};

    private static final long BIND_AND_CONNECT_TCP = 0b11;
    private static final long ABSTRACT_SOCKETS_AND_SIGNALS = 0b11;
    private static final int CREATE_RULESET_VERSION = 1;
    private static final int RULE_PATH_BENEATH = 1;
    private static final int O_PATH = 0x200000;
    private static final int O_CLOEXEC = 0x80000;

    private final long handled;
    private final long ruleset;

    /** With {@code scoped}, signals and abstract sockets reach only the processes that this ruleset binds. */
    Landlock(int abi, boolean scoped) {
        handled = (1L << RIGHTS_BY_ABI[Math.min(abi, RIGHTS_BY_ABI.length) - 1]) - 1;
        long attributes = Linux.words(
                handled, abi >= 4 ? BIND_AND_CONNECT_TCP : 0, abi >= 6 && scoped ? ABSTRACT_SOCKETS_AND_SIGNALS : 0);
        ruleset = Linux.call(Syscall.LANDLOCK_CREATE_RULESET, attributes, 3 * Long.BYTES, 0);
    }

    /** The kernel's ABI, or an error's number, negated. */
    static int abi() {
        return (int) Linux.attempt(Syscall.LANDLOCK_CREATE_RULESET, 0, 0, CREATE_RULESET_VERSION);
    }

    /** Grants rights at a path and under it, unless the path cannot be reached anyway. */
    void allow(String path, long rights) {
        // A rule belongs to an inode, and procfs makes a new one whenever it has forgotten a name, so those are kept
        // open.
        boolean keepOpen = path.startsWith("/proc/");
        long file = Linux.attempt(Syscall.OPEN, Linux.string(path), O_PATH | (keepOpen ? 0 : O_CLOEXEC));
        if (file >= 0) {
            long allowed = rights & handled & (new File(path).isDirectory() ? ~0 : FILE_RIGHTS);
            Linux.call(Syscall.LANDLOCK_ADD_RULE, ruleset, RULE_PATH_BENEATH, Linux.words(allowed, file), 0);
            if (!keepOpen) {
                Linux.call(Syscall.CLOSE, file);
            }
        }
    }

    /** Binds the calling thread, and whatever it starts or becomes. */
    void enforce() {
        Linux.call(Syscall.LANDLOCK_RESTRICT_SELF, ruleset, 0);
    }
}
