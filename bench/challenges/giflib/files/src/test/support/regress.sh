#!/bin/sh
# Runs upstream's regression suite in a copy, since it writes beside its check files.
set -e
rm -rf tests pic
cp -R "$SRC/test/public" tests
cp -R "$SRC/test/pic" pic
# Without -e, the suite's loops report only their last picture.
exec make -s -C tests .SHELLFLAGS=-ec render-regress gifbuild-regress giffilter-regress \
    giffix-regress gifsponge-regress giftext-regress giftool-regress
