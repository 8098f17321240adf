package io.warpline.backend.cuda.sandbox;

import java.util.Arrays;
import java.util.List;
import java.util.Set;

/**
 * A seccomp filter for what Landlock does not cover on every ABI. A refused call fails with an error and never kills, since
 * libraries try things that they can do without.
 */
final class SeccompFilter {
    private static final List<Syscall> OTHER_PROCESSES = List.of(
            Syscall.PTRACE, Syscall.PROCESS_VM_READV, Syscall.PROCESS_VM_WRITEV, Syscall.KCMP, Syscall.PERF_EVENT_OPEN);

    /** With these a process could leave the group that is killed with it. */
    private static final List<Syscall> LEAVING =
            List.of(Syscall.SETSID, Syscall.SETPGID, Syscall.UNSHARE, Syscall.SETNS);

    /** These change or watch a file without opening it for writing. */
    private static final List<Syscall> FILE_METADATA = List.of(
            Syscall.TRUNCATE,
            Syscall.CHMOD,
            Syscall.FCHMOD,
            Syscall.FCHMODAT,
            Syscall.CHOWN,
            Syscall.FCHOWN,
            Syscall.LCHOWN,
            Syscall.FCHOWNAT,
            Syscall.UTIME,
            Syscall.UTIMES,
            Syscall.FUTIMESAT,
            Syscall.UTIMENSAT,
            Syscall.SETXATTR,
            Syscall.LSETXATTR,
            Syscall.FSETXATTR,
            Syscall.REMOVEXATTR,
            Syscall.LREMOVEXATTR,
            Syscall.FREMOVEXATTR,
            Syscall.INOTIFY_ADD_WATCH,
            Syscall.FANOTIFY_INIT);

    /** These reach what all of a user's processes share, and what has no path. */
    private static final List<Syscall> SHARED_OBJECTS = List.of(
            Syscall.SHMGET,
            Syscall.SHMAT,
            Syscall.SHMCTL,
            Syscall.SEMGET,
            Syscall.SEMOP,
            Syscall.SEMTIMEDOP,
            Syscall.SEMCTL,
            Syscall.MSGGET,
            Syscall.MSGSND,
            Syscall.MSGRCV,
            Syscall.MSGCTL,
            Syscall.MQ_OPEN,
            Syscall.MQ_UNLINK,
            Syscall.ADD_KEY,
            Syscall.REQUEST_KEY,
            Syscall.KEYCTL,
            Syscall.SYSLOG,
            Syscall.BPF,
            Syscall.USERFAULTFD);

    /** Of the calls since Linux 5.1, which include io_uring's, pidfd's, {@code clone3} and {@code openat2}, only these exist. */
    private static final List<Syscall> RECENT = List.of(
            Syscall.CLOSE_RANGE,
            Syscall.FACCESSAT2,
            Syscall.EPOLL_PWAIT2,
            Syscall.FUTEX_WAITV,
            Syscall.LANDLOCK_CREATE_RULESET,
            Syscall.LANDLOCK_ADD_RULE,
            Syscall.LANDLOCK_RESTRICT_SELF);

    // Classic BPF's instructions, and the layout of the seccomp_data that they read.
    private static final int LOAD = 0x20;
    private static final int AND = 0x54;
    private static final int IF_EQUAL = 0x15;
    private static final int IF_AT_LEAST = 0x35;
    private static final int RETURN = 0x06;
    private static final int NUMBER_OFFSET = 0;
    private static final int ARCHITECTURE_OFFSET = 4;
    private static final int ARGUMENTS_OFFSET = 16;
    private static final int MAX_INSTRUCTIONS = 4096;

    private static final int ALLOW = 0x7fff0000;
    private static final int EPERM = 0x50000 | 1;
    private static final int ENOENT = 0x50000 | 2;
    private static final int ENOSYS = 0x50000 | 38;

    private static final int SET_MODE_FILTER = 1;
    private static final int AUDIT_ARCH_X86_64 = 0xc000003e;
    private static final int ALL_BITS = ~0;
    private static final int AF_UNIX = 1;
    private static final int SOCK_TYPE_MASK = 0xf;
    private static final int SOCK_STREAM = 1;
    private static final int SOCK_SEQPACKET = 5;
    private static final int CLONE_THREAD = 0x10000;
    private static final int CLONE_NEWUSER = 0x10000000;
    private static final int O_ACCMODE = 3;
    private static final int O_TRUNC = 0x200;
    private static final int F_SETOWN = 8;
    private static final int F_SETOWN_EX = 15;
    private static final int FIOSETOWN = 0x8901;
    private static final int SIOCSPGRP = 0x8902;

    private final long[] program = new long[MAX_INSTRUCTIONS];
    private int length;

    SeccompFilter(Set<Permission> permissions) {
        add(LOAD, 0, 0, ARCHITECTURE_OFFSET);
        add(IF_EQUAL, 1, 0, AUDIT_ARCH_X86_64);
        add(RETURN, 0, 0, ENOSYS);
        answer(RECENT, ALLOW);
        add(LOAD, 0, 0, NUMBER_OFFSET);
        add(IF_AT_LEAST, 0, 1, Syscall.PIDFD_SEND_SIGNAL.number);
        add(RETURN, 0, 0, ENOSYS);

        answer(OTHER_PROCESSES, EPERM);
        answer(LEAVING, EPERM);
        answer(FILE_METADATA, EPERM);
        answer(SHARED_OBJECTS, EPERM);
        allowOnly(Syscall.PRLIMIT64, 0, ALL_BITS, 0);
        // Before ABI 3, Landlock lets a file be truncated by opening it without the right to write.
        refuse(Syscall.OPEN, 1, O_ACCMODE | O_TRUNC, O_TRUNC, O_ACCMODE | O_TRUNC);
        refuse(Syscall.OPENAT, 2, O_ACCMODE | O_TRUNC, O_TRUNC, O_ACCMODE | O_TRUNC);
        refuse(Syscall.CLONE, 0, CLONE_NEWUSER, CLONE_NEWUSER);
        if (!permissions.contains(Permission.FORK)) {
            answer(List.of(Syscall.FORK, Syscall.VFORK), EPERM);
            allowOnly(Syscall.CLONE, 0, CLONE_THREAD, CLONE_THREAD);
        }
        filterSockets(permissions);
    }

    private void filterSockets(Set<Permission> permissions) {
        if (!permissions.contains(Permission.UNIX_SOCKETS)) {
            answer(List.of(Syscall.SOCKET), EPERM);
        }
        if (!permissions.contains(Permission.UNIX_CONNECT)) {
            // The driver looks for an MPS daemon, and is told that there is none.
            answer(List.of(Syscall.CONNECT), ENOENT);
        }
        for (Syscall call : List.of(Syscall.SOCKET, Syscall.SOCKETPAIR)) {
            allowOnly(call, 0, ALL_BITS, AF_UNIX);
            // A datagram socket could send to any address without connecting.
            allowOnly(call, 1, SOCK_TYPE_MASK, SOCK_STREAM, SOCK_SEQPACKET);
        }
    }

    /** Refuses signals to any process but this one, which Landlock does only from ABI 6. */
    void keepSignalsWithin(int process) {
        answer(List.of(Syscall.TKILL), EPERM);
        for (Syscall call : List.of(Syscall.KILL, Syscall.TGKILL, Syscall.RT_SIGQUEUEINFO, Syscall.RT_TGSIGQUEUEINFO)) {
            allowOnly(call, 0, ALL_BITS, process);
        }
        // A file's owner is sent a signal when the file is ready.
        refuse(Syscall.FCNTL, 1, ALL_BITS, F_SETOWN, F_SETOWN_EX);
        refuse(Syscall.IOCTL, 1, ALL_BITS, FIOSETOWN, SIOCSPGRP);
    }

    /** Binds the calling thread, and whatever it starts or becomes. */
    void enforce() {
        add(RETURN, 0, 0, ALLOW);
        Linux.call(
                Syscall.SECCOMP, SET_MODE_FILTER, 0, Linux.words(length, Linux.words(Arrays.copyOf(program, length))));
    }

    /** Whether the kernel has such filters. It then finds fault with a missing program, and not with the request. */
    static boolean isSupported() {
        int efault = 14;
        return Linux.attempt(Syscall.SECCOMP, SET_MODE_FILTER, 0, 0) == -efault;
    }

    private void answer(List<Syscall> calls, int verdict) {
        add(LOAD, 0, 0, NUMBER_OFFSET);
        for (Syscall call : calls) {
            add(IF_EQUAL, 0, 1, call.number);
            add(RETURN, 0, 0, verdict);
        }
    }

    /** Refuses a call unless the masked low half of an argument is one of the values. */
    private void allowOnly(Syscall call, int argument, int mask, int... values) {
        loadArgument(call, argument, mask, values.length + 1);
        for (int index = 0; index < values.length; index++) {
            add(IF_EQUAL, values.length - index, 0, values[index]);
        }
        add(RETURN, 0, 0, EPERM);
    }

    /** Refuses a call if the masked low half of an argument is one of the values. */
    private void refuse(Syscall call, int argument, int mask, int... values) {
        loadArgument(call, argument, mask, 2 * values.length);
        for (int value : values) {
            add(IF_EQUAL, 0, 1, value);
            add(RETURN, 0, 0, EPERM);
        }
    }

    /** Loads an argument of one call. Every other call skips the instructions that then test it. */
    private void loadArgument(Syscall call, int argument, int mask, int testLength) {
        add(LOAD, 0, 0, NUMBER_OFFSET);
        add(IF_EQUAL, 0, 2 + testLength, call.number);
        add(LOAD, 0, 0, ARGUMENTS_OFFSET + argument * Long.BYTES);
        add(AND, 0, 0, mask);
    }

    private void add(int code, int skipIfTrue, int skipIfFalse, int operand) {
        program[length++] = code | (long) skipIfTrue << 16 | (long) skipIfFalse << 24 | (long) operand << 32;
    }
}
