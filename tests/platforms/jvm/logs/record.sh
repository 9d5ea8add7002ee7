#!/usr/bin/env bash
# record.sh JAZZER_JAR API_JAR: records Jazzer's report of each fault, in one JVM with no network.
set -euo pipefail
work=$(mktemp -d)
cp "$1" "$work/jazzer.jar"
cp "$2" "$work/api.jar"
cd "$(dirname "$0")"
javac -J-XX:TieredStopAtLevel=1 -g -cp "$work/api.jar" -d "$work" src/sample/*.java
# The time-out ends the JVM, and is the last in the source.
mapfile -t faults < <(grep -oP 'case "\K\w+' src/sample/Faults.java)
for fault in "${faults[@]}"; do printf %s "$fault" >"$work/$fault"; done
bwrap --unshare-net --ro-bind /usr /usr --ro-bind /etc /etc --symlink usr/lib /lib \
    --symlink usr/lib64 /lib64 --proc /proc --dev /dev --tmpfs /tmp --bind "$work" /work \
    --chdir /work java -Xmx256m -XX:TieredStopAtLevel=1 -XX:MaxJavaStackTraceDepth=60 \
    -cp jazzer.jar:api.jar:. com.code_intelligence.jazzer.Jazzer --target_class=sample.Faults \
    --keep_going=0 -timeout=15 "${faults[@]}" 2>&1 |
    awk '/^Running: / { file = $2 ".txt" } file && !/^INFO/ { print > file }' || true
rm -r "$work"
