# shellcheck shell=bash
# Finds the JDK and builds the jar, for the scripts that run in a checkout. Source it with $root at the checkout.

: "${root:?}"
jar=$root/service/target/warpline.jar

# Prints the home of a JDK of version 25 or later: JAVA_HOME, else the one on the PATH, else one in a usual folder.
find_jdk() {
  local javac home version
  javac=$(readlink -f "$(command -v javac)" 2> /dev/null) || true
  for home in "${JAVA_HOME:-}" "${javac%/bin/javac}" /usr/lib/jvm/* /usr/java/* /opt/java/* /opt/*jdk* \
    "${HOME:-}"/.sdkman/candidates/java/* "${HOME:-}"/.jdks/*; do
    [[ -n $home && -x $home/bin/javac && -f $home/release ]] || continue
    version=$(sed -n 's/^JAVA_VERSION="\([0-9]*\).*/\1/p' "$home/release")
    if ((${version:-0} >= 25)); then
      echo "$home"
      return
    fi
  done
  echo "warpline: found no JDK 25 or later. Install one, or set JAVA_HOME to it." >&2
  return 1
}

# Folders are compared too, since a deleted file shows only in its folder's time.
jar_is_current() {
  [[ -f $jar && -z $(find "$root"/{pom.xml,service/pom.xml,service/src/main,kernels,examples/kernels,openapi} \
    -newer "$jar" -print -quit 2> /dev/null) ]]
}

# Builds $jar with the JDK in $1, unless it is current. Of several callers at once, one builds and the rest wait.
build_jar() {
  (
    flock 9
    jar_is_current && exit
    if ! command -v mvn > /dev/null; then
      echo "warpline: the jar must be built, and Maven (mvn) is not on the PATH." >&2
      exit 1
    fi
    echo "warpline: building $jar" >&2
    # Maven would pack the copies of resources that have since been deleted.
    rm -rf "$root/service/target/classes" "$jar"
    export JAVA_HOME=$1 MAVEN_OPTS="--sun-misc-unsafe-memory-access=allow ${MAVEN_OPTS:-}" # else Maven 3.8 warns
    if ! mvn -B -q -f "$root/pom.xml" -pl service -Dmaven.test.skip package >&2; then
      rm -f "$jar"
      exit 1
    fi
  ) 9< "$root"
}
