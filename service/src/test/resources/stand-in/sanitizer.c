// A stand-in for compute-sanitizer, which needs the real driver. It runs the program, whose stand-in kernels write their
// findings to a pipe, and logs those between the real tool's opening and closing lines.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "kernels.h"

int main(int count, char **words) {
    const char *tool = "memcheck", *log_file = "/dev/stdout";
    for (words++; !strncmp(*words, "--", 2); words += 2) {
        if (!strcmp(*words, "--tool")) tool = words[1];
        if (!strcmp(*words, "--log-file")) log_file = words[1];
    }
    FILE *log = fopen(log_file, "w");
    int ends[2];
    if (!log || pipe(ends)) return 1;
    if (fork() == 0) {
        dup2(ends[1], FINDINGS);
        setenv("STAND_IN_TOOL", tool, 1);
        return execv(*words, words);
    }
    close(ends[1]);
    static char findings[4096];
    int found = fread(findings, 1, sizeof findings - 1, fdopen(ends[0], "r")) > 0;
    wait(NULL);
    const char *summary = strcmp(tool, "memcheck") ? "RACECHECK SUMMARY: %d hazards displayed" : "ERROR SUMMARY: %d errors";
    fprintf(log, "========= COMPUTE-SANITIZER\n%s========= ", findings);
    fprintf(log, summary, found);
    return fputs("\n", log) < 0;
}
