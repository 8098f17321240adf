package io.warpline.backend.cuda.usercode;

import io.warpline.backend.cuda.driver.CudaVersion;
import io.warpline.backend.cuda.driver.Libraries;
import io.warpline.backend.cuda.driver.Nvrtc;
import io.warpline.backend.cuda.usercode.Protocol.Outcome;
import io.warpline.backend.cuda.usercode.Protocol.Request;
import io.warpline.problem.Problem;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;

/** The program of a compiler's process, which answers requests from its standard input until it is killed. */
final class CompilerMain {
    private final SortedMap<String, String> headers = StandardHeaders.read();
    private final Demangler demangler = new Demangler();
    private final Map<Integer, Nvrtc> loaded = new HashMap<>();

    private CompilerMain() throws IOException {}

    public static void main(String[] arguments) throws IOException {
        DataInputStream in = new DataInputStream(System.in);
        DataOutputStream out = new DataOutputStream(new BufferedOutputStream(new FileOutputStream(FileDescriptor.out)));
        CompilerMain compiler = new CompilerMain();
        while (true) {
            Request request = Protocol.readRequest(in);
            Nvrtc nvrtc = compiler.load(request);
            out.write(Protocol.READY);
            out.flush();
            Protocol.write(out, compiler.compile(nvrtc, request));
        }
    }

    private Nvrtc load(Request request) {
        return loaded.computeIfAbsent(
                request.major(),
                major -> Nvrtc.open(new Libraries(List.of(request.nvrtc())), new CudaVersion(major, 0)));
    }

    private Outcome compile(Nvrtc nvrtc, Request request) {
        try {
            return new Protocol.Compiled(new Compilation(nvrtc, demangler, headers, request).run());
        } catch (Problem problem) {
            return new Protocol.Refused(problem);
        } catch (OutOfMemoryError _) {
            return new Protocol.Refused(Compilation.tooLarge());
        }
    }
}
