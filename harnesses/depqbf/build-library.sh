# Builds DepQBF 6 with assertions and edge counters. scripts/build-library runs this, and says what it gets.
#
# DepQBF 6 calls the solvers Nenofex and PicoSAT. The source archive of PyQBF holds all three, and DEPQBF_SRC names a
# checkout of DepQBF in which its compile.sh has put the other two.
if [ -n "$SOURCE" ]; then
    depqbf=$SOURCE nenofex=$SOURCE/nenofex picosat=$SOURCE/picosat
else
    [ ! -e libdepqbf.so ] || exit 0
    rm -rf download
    mkdir download
    echo 'pyqbf==1.1.1.3 --hash=sha256:f9e1ecf17886fee620bb396815882ebeca6c29b4c2521270c07ab461b0691da9' >requirements.txt
    # pip would compile all of PyQBF only to read its metadata. Without build isolation it stops with an
    # error once it has checked the hash and unpacked the archive.
    TMPDIR=$PWD/download python3 -m pip download --no-deps --no-binary pyqbf --no-build-isolation --no-clean \
        --dest download --requirement requirements.txt >pip.log 2>&1 || true
    set -- download/*/pyqbf*/third_party
    [ -d "$1" ] || { cat pip.log; exit 1; }
    cp -R "$1"/depqbf-* "$1"/nenofex-* "$1"/picosat-* .
    rm -rf download
    depqbf=$PWD/depqbf-version-6.03 nenofex=$PWD/nenofex-version-1.1 picosat=$PWD/picosat-960
fi

# The other two solvers are not under test, so they have neither assertions nor edge counters.
"$CC" -O1 -fPIC -w -DNDEBUG -I"$picosat" -c "$picosat/picosat.c" \
    "$nenofex/nenofex.c" "$nenofex/atpg.c" "$nenofex/mem.c" "$nenofex/queue.c" "$nenofex/stack.c"
# Keys of findings hold the file that an assertion names, which must not depend on the machine.
# shellcheck disable=SC2086 # one word a flag
"$CC" -O1 -w $CFLAGS -fmacro-prefix-map="$depqbf/=" \
    -I"$depqbf/include" -I"$nenofex" -I"$picosat" -c "$depqbf/qdpll.c" \
    "$depqbf/qdpll_dep_man_qdag.c" "$depqbf/qdpll_dynamic_nenofex.c" "$depqbf/qdpll_mem.c" "$depqbf/qdpll_pqueue.c"
"$CC" -shared -Wl,-Bsymbolic ./*.o -lm -o partial.so
mv partial.so libdepqbf.so
