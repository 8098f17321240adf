package io.warpline.backend.cuda.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.foreign.Arena;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.Socket;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.TreeMap;

/** A child that tries what each line of its input says, and answers with the result or with "refused". */
final class ProbeMain {
    private static final int O_TRUNC = 0x200;

    private ProbeMain() {}

    public static void main(String[] arguments) throws IOException {
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        for (String line = in.readLine(); line != null; line = in.readLine()) {
            String[] words = line.split(" ", 2);
            try {
                System.out.println(attempt(words[0], words[words.length - 1]));
            } catch (Exception | OutOfMemoryError refusal) {
                System.out.println("refused");
            }
        }
    }

    private static Object attempt(String action, String target) throws Exception {
        switch (action) {
            case "read" -> {
                return Files.readString(Path.of(target)).lines().findFirst().orElse("");
            }
            case "environment" -> {
                return new TreeMap<>(System.getenv());
            }
            case "pid" -> {
                return Linux.call(Syscall.GETPID);
            }
            case "fork" -> {
                return new ProcessBuilder(target, "60").start().pid();
            }
            case "write" -> Files.writeString(Path.of(target), "written");
            case "fill" -> Files.write(Path.of("filled"), new byte[Integer.parseInt(target)]);
            case "delete" -> Files.delete(Path.of(target));
            case "chmod" ->
                Files.setPosixFilePermissions(Path.of(target), PosixFilePermissions.fromString("rwxrwxrwx"));
            case "truncate" -> Linux.call(Syscall.TRUNCATE, Linux.string(target), 0);
            case "openTruncating" -> Linux.call(Syscall.OPEN, Linux.string(target), O_TRUNC);
            case "tcp" -> new Socket(InetAddress.getLoopbackAddress(), Integer.parseInt(target)).close();
            case "udp" -> new DatagramSocket(0, InetAddress.getLoopbackAddress()).close();
            case "unixSocket" ->
                ServerSocketChannel.open(StandardProtocolFamily.UNIX).close();
            case "unixConnect" ->
                SocketChannel.open(UnixDomainSocketAddress.of(target)).close();
            case "signal" -> Linux.call(Syscall.KILL, Long.parseLong(target), 0); // Signal 0 only checks the right.
            case "leave" -> Linux.call(Syscall.SETPGID, 0, 0);
            case "sleep" -> Thread.sleep(60_000);
            case "allocate" -> Arena.global().allocate(Long.parseLong(target));
            default -> throw new AssertionError(action);
        }
        return "done";
    }
}
