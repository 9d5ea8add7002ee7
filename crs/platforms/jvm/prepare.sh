# prepare JAR...: compiles the driver against the first Jazzer that exists, and names that one.
set -e
cd "$(dirname "$0")"
PATH=${JAVA_HOME:+$JAVA_HOME/bin:}$PATH
quick=(-J-XX:TieredStopAtLevel=1 -J-XX:+UseSerialGC)
for jazzer in "$@" ""; do
    if [ -f "$jazzer" ]; then break; fi
done
[ -n "$jazzer" ] || { echo "crs: no jazzer"; exit 1; }

# Each release of Jazzer has ASM under a name of its own. A jar holds its names uncompressed.
asm=$(grep -aoE '([a-z_]+/)*org/objectweb/asm/tree/ClassNode\.class' "$jazzer" | tail -1)
asm=${asm%/tree/*}
sed -i "s/org\.objectweb\.asm/${asm//\//.}/" ./*.java
mkdir classes
javac "${quick[@]}" -nowarn -proc:none -cp "$jazzer" -d classes ./*.java
grep -aq api/AutofuzzConstructionException.class "$jazzer" || echo "crs: no api"
echo "crs: jazzer $jazzer"
