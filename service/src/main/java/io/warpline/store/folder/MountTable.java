package io.warpline.store.folder;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Linux's list of mounts. {@link java.nio.file.FileStore#type} gives the first of the mounts at a path, which for an
 * automounted share is {@code autofs}; the one in use is the last.
 */
public record MountTable(String text) {
    /** File systems whose files live on other machines. Those that a virtual machine's host lends it are not among them. */
    private static final Set<String> NETWORK_TYPES = Set.of(
            "afs",
            "beegfs",
            "ceph",
            "cifs",
            "gfs2",
            "gpfs",
            "lustre",
            "nfs",
            "nfs4",
            "ocfs2",
            "panfs",
            "pvfs2",
            "smb3",
            "wekafs",
            "fuse.ceph-fuse",
            "fuse.daos",
            "fuse.gcsfuse",
            "fuse.glusterfs",
            "fuse.juicefs",
            "fuse.quobyte",
            "fuse.rclone",
            "fuse.s3fs",
            "fuse.seaweedfs",
            "fuse.sshfs");

    /** File systems whose type is just {@code fuse}, by the name that they give as their source. */
    private static final Set<String> NETWORK_SOURCES = Set.of("blobfuse", "blobfuse2", "mountpoint-s3");

    private static final Pattern OCTAL_ESCAPE = Pattern.compile("\\\\([0-7]{3})");

    public static MountTable ofThisProcess() throws IOException {
        return new MountTable(new String(Files.readAllBytes(Path.of("/proc/self/mounts")), UTF_8));
    }

    /** The name of the file system that holds a path with no links in it, if that is a network file system. */
    Optional<String> networkFileSystemAt(Path realPath) {
        Optional<String> found = Optional.empty();
        int longest = 0;
        for (String line : text.lines().toList()) {
            String[] fields = line.split(" ", -1);
            String source = fields[0];
            String folder = unescape(fields[1]).replaceFirst("/?$", "/");
            String type = fields[2];
            if ((realPath + "/").startsWith(folder) && folder.length() >= longest) {
                longest = folder.length();
                found = NETWORK_TYPES.contains(type)
                        ? Optional.of(type)
                        : Optional.of(source).filter(NETWORK_SOURCES::contains);
            }
        }
        return found;
    }

    private static String unescape(String field) {
        return OCTAL_ESCAPE
                .matcher(field)
                .replaceAll(
                        escape -> Matcher.quoteReplacement(Character.toString(Integer.parseInt(escape.group(1), 8))));
    }
}
