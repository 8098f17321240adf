package io.warpline;

import java.util.Arrays;
import java.util.Optional;
import java.util.Set;

/** Checks the program's arguments, so that a mistyped command never starts the service. */
final class CommandLine {
    static final String USAGE = """
            Usage: warpline [SETTINGS]               starts the service
                   warpline backup DIR [SETTINGS]    copies the service's data into a new data folder
                   warpline import DIR [SETTINGS]    copies a data folder into a new cluster
                   warpline fork [SETTINGS]          gives a copy of a cluster's database objects of its own
                   warpline takeover [SETTINGS]      lets a restored database replace the original

            A setting is written --NAME=VALUE, such as --server.port=8080. docs/reference/settings.md lists them.""";

    /** The exit code for arguments that make no sense. */
    static final int MISUSED = 2;

    private static final Set<String> HELP = Set.of("--help", "-h");

    /** Spring Boot's options that take no value. */
    private static final Set<String> FLAGS = Set.of("--debug", "--trace");

    private CommandLine() {}

    static boolean asksForHelp(String[] arguments) {
        return Arrays.stream(arguments).anyMatch(HELP::contains)
                || (arguments.length > 0 && arguments[0].equals("help"));
    }

    /** Says what is wrong with the arguments, if anything is. A command checks its own operands. */
    static Optional<String> fault(String[] arguments) {
        for (String argument : arguments) {
            if (argument.startsWith("--") && !argument.contains("=") && !FLAGS.contains(argument)) {
                return Optional.of(argument + " has no value; write it as " + argument + "=VALUE.");
            }
        }
        if (CopyCommand.isAskedFor(arguments)) {
            return Optional.empty();
        }
        // A word such as -Dname=KEY is cut before its value, which may be a secret.
        return Arrays.stream(arguments)
                .filter(argument -> !argument.startsWith("--"))
                .findFirst()
                .map(word -> word.split("=", 2)[0] + " is neither a command nor a setting.");
    }
}
